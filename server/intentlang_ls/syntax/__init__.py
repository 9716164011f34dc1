"""Text to tree. Knows nothing of files, names or meaning."""
