"""Gives a tree its meaning. The entry point is `project.Project`.

A project groups `SourceFile`s into programs, and a `Program` answers questions about the names and
agents that they declare. `schema` says what may be written in each declaration.
"""
