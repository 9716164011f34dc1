"""Files that another program holds open, which Windows then may not let us read or replace."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

# A virus scanner, an indexer or an editor that saves lets go of a file within moments.
_PAUSES_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4) if sys.platform == "win32" else ()

_GENERIC_READ = 0x80000000
_SHARE_NOTHING = 0
_OPEN_EXISTING = 3
_ERROR_SHARING_VIOLATION = 32


def retry_if_locked(action: Callable[[], Result]) -> Result:
    """Calls `action`, and again for up to a second while Windows refuses it."""
    for pause in _PAUSES_SECONDS:
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


if sys.platform == "win32":

    def is_locked(path: Path) -> bool:
        """Returns whether a file is held open. Python reports that as a missing permission."""
        import ctypes
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateFileW.restype = wintypes.HANDLE
        handle = kernel.CreateFileW(
            str(path), wintypes.DWORD(_GENERIC_READ), _SHARE_NOTHING, None, _OPEN_EXISTING, 0, None
        )
        if handle == wintypes.HANDLE(-1).value:
            return ctypes.get_last_error() == _ERROR_SHARING_VIOLATION
        kernel.CloseHandle(wintypes.HANDLE(handle))
        return False

else:

    def is_locked(path: Path) -> bool:
        """Returns False, since a lock here binds only the programs that ask for it."""
        return False
