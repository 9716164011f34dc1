"""The one decision on garbage collection. Each entry point makes it once, as it starts.

The three thresholds are the allocations before a pass over the young objects, those passes
before one over the middle generation, and those before a pass over everything.
"""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Python's default of 700 has the collector pass over a growing tree again and again, which
# doubles the time of a parse. This many leave a few megabytes of cycles waiting at most.
_ALLOCATIONS_BETWEEN_PASSES = 50_000
# A command that keeps all that it makes gains nothing from any pass.
_HARDLY_EVER = 10_000_000
# This many blocks hold the server and some 20,000 lines, which a pass visits in about 50 ms.
_SMALL_HEAP = 500_000


def collect_for_a_command(*, drops_cycles: bool) -> None:
    """Makes the garbage collector run rarely, for a command.

    A command keeps its trees to the end, so passes over older objects would free little.
    """
    allocations = _ALLOCATIONS_BETWEEN_PASSES if drops_cycles else _HARDLY_EVER
    gc.set_threshold(allocations, 100, 10_000)
    # Freeing every tree on the way out would take a quarter of a large check.
    atexit.register(gc.freeze)


@contextmanager
def collect_for_a_server() -> Iterator[None]:
    """Sets the garbage collector for a server, around the block that loads its modules.

    The modules stay for good, so no pass ever visits them.

    A server drops the trees of closed files, and only a pass over everything frees them.
    """
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_PASSES, 10, 2)
    gc.enable()


def collect_if_quick() -> None:
    """Runs a full collection if the heap is small.

    A server calls this now and then, since a small project takes hours to reach a full pass.
    """
    _, young_passes, middle_passes = gc.get_count()
    if (young_passes or middle_passes) and sys.getallocatedblocks() < _SMALL_HEAP:
        gc.collect()
