from typing import NamedTuple

MAX_EVENTS = 100_000
MAX_FAULTS = 1000
MAX_RUNS = 1_000_000
MAX_REQUESTS = 10_000


class BreakerLimits(NamedTuple):
    """How many in a row trip each breaker of the guarded runtime."""

    same_error: int = 5
    no_progress: int = 3
    test_only: int = 3
    failed_compactions: int = 3
