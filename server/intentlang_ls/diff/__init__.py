"""Compares what the programs of two revisions can withstand."""
