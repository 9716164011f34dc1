"""A module for each subcommand, with a `run` that takes its arguments."""
