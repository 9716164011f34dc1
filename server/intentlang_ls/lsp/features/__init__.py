"""Handles the messages that are about the workspace, or common to all kinds of document."""
