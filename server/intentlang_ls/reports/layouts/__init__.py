"""Lays reports out as parts. A column, a chart or a sentence added here shows everywhere."""
