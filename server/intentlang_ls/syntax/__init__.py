"""Turns text into a tree. The entry point is `document.Document`.

This package knows nothing of files, names or meaning.
"""
