"""The dry run and the worst-case analysis."""
