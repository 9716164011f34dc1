"""Compares what the programs of two revisions withstand. The entry point is `compare.compare`.

`scope` says what is compared, and `sides` loads both revisions. `pairing` finds what became of each
agent and pipeline, and `stored_scenarios` of each scenario. The comparisons of programs, plans and
scenarios then each add `Difference`s to one `DiffReport` (`differences`), with the `AttributeEdit`s
that cause them. `grouping` makes items of those, `wording` sentences, `layout` the parts for
readers, and `formats` the output for machines.

A regression fails the command. A warning is a change that weakens a check or escapes it. Harm is a
regression in the figures of a scenario, whatever its verdict.
"""
