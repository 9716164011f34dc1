"""Reads other programs' logs as a stream of calls. The entry point is `reader`.

`inputs` finds and opens a log's files. `entries` splits each into entries, which are JSON objects
or the rows of a table. `parser` has the reader of an entry's format (`generic`, `litellm` or
`spans`) turn it into an `Observation`, which is one call, or into a `Skip`, which is the reason why
it is none. `diagnosis` says why a log was not understood.
"""
