"""Serves scenario files and profiles."""
