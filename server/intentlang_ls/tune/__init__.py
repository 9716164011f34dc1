"""Looks for changes to a program under which all the scenarios of a file pass."""
