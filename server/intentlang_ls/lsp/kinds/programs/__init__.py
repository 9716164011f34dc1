"""Serves `.ias` files. Each module with `@serves` handlers registers them as it is imported."""
