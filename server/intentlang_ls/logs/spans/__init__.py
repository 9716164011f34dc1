"""Reads traces, in any of their formats, through one model of a span.

`formats` turns an entry into `SpanRecord`s, with a module for each format. `conventions` reads a
record's attributes into a `TraceSpan`, with the names that `subjects` finds. `buffer` gathers those
into a `Trace`, which knows the parent and the agent of each. `calls` tells which of them are calls.
"""
