"""Makes our processes take turns in a folder. The system frees the lock however its holder ends."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PATIENCE_SECONDS = 10
_PAUSE_SECONDS = 0.005

if sys.platform == "win32":

    def _try_lock(folder: Path) -> int | None:
        """Creates a lock file, which Windows deletes when it is closed. It locks no folders."""
        try:
            return os.open(folder / ".intentlang.lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except (FileExistsError, PermissionError):  # The second means that it is being deleted.
            return None

else:
    import fcntl

    def _try_lock(folder: Path) -> int | None:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        except OSError:
            pass  # Some network file systems lock no folders, which is no reason not to write.
        return descriptor


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """Holds the folder's lock, or raises `TimeoutError` if another process keeps it too long."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (descriptor := _try_lock(folder)) is None:
        if time.monotonic() > deadline:
            raise TimeoutError(errno.ETIMEDOUT, "another process keeps its folder locked")
        time.sleep(_PAUSE_SECONDS)
    try:
        yield
    finally:
        os.close(descriptor)
