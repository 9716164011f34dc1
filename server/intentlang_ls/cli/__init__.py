"""The `intentlang` command."""
