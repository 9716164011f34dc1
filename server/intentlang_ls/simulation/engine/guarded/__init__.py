"""The guarded runtime: what production harnesses put around the documented attempt."""
