"""Measures each speed target beside its baseline, in one run."""
