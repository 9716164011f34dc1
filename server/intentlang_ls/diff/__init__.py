"""Compares what the programs of two revisions withstand. The entry point is `compare.compare`.

`scope` says what is compared, `sides` loads both revisions, and `pairing` finds what became of each
agent and pipeline. The comparisons of programs, plans and scenarios then each add `Difference`s to
one `DiffReport` (`differences`), with the `AttributeEdit`s that cause them. `grouping` makes items
of those, `wording` sentences, and `formats` the output.
"""
