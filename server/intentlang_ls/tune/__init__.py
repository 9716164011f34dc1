"""Searches for changes under which a file's scenarios pass. The entry point is `tuner.Tuner`.

A candidate is a set of `AttributeChange`s. They come from `--vary` (`variations`), or from the
moves that the failures suggest (`moves`). `workbench` writes them into a copy of the program. A
trial runs one scenario on that copy, and gives a `Score` (`trials`). `search` chooses what to try
next, `candidates` ranks what was tried, and `report` words it.

"Today" is the program without changes. The yardstick is the scenario by whose cost and p95
candidates are compared.
"""
