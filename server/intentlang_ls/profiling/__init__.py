"""Drafts a profile from logs or a program. The entry point is `profiler.build_profile`.

`aggregation` sums the calls of logs up into `Measurements`. `draft` decides from those what the
profile says, `notes` words its warnings, and `toml_text` lays it out. A starter is a profile of
placeholders, drafted without a log.
"""
