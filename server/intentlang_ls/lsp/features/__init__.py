"""The handlers. Each module registers its own with `handles`."""
