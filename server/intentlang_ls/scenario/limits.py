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
# A close call gets more runs, until it has this many requests on one path.
MAX_REQUESTS_TO_DECIDE = 100_000
# Past this many combinations of open routes and conditions, or this many more requests for the
# close calls on all of them, an objective is undecided.
MAX_PATHS = 64
MAX_EXTRA_REQUESTS = 1_000_000
