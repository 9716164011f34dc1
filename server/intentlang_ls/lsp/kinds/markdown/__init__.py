"""Markdown files, in which the fenced `ias` blocks are served."""
