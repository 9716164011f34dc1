"""Rules about the rest of the language."""
