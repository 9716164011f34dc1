import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 20_000


@contextmanager
def bulk_allocation() -> Iterator[None]:
    """Pauses the garbage collector, whose passes over a growing tree double the time taken."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY_OBJECTS:
                # Moves them to the oldest generation at once, rather than by two long passes.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
