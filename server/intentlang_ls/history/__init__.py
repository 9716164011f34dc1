"""Stores a project's failures, and finds those that recur. The entry point is `store.History`.

A failure is stored as a record, or with many like it as a tally (`records`). The failures of one
class at one target make an `AntiPattern` (`patterns`). `hints` shows those in the editor, and
`report` on the command line.
"""
