"""The sizes past which a dry run is refused."""

# In one request.
MAX_EVENTS = 100_000
# Of all the loops in one pass through an `on input` block.
MAX_ITEMS = 10_000
MAX_FAULTS = 1000
MAX_RUNS = 1_000_000
MAX_REQUESTS = 10_000
# The requests that traffic sends on average, in all runs together.
MAX_TRAFFIC = 1_000_000
