"""Reads other programs' logs as a stream of calls. `reader.read_log` is the entry point."""
