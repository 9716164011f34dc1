"""Measures a profile from logs, or drafts a starter from a program."""
