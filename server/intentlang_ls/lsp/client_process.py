"""Tells whether the editor's process is still running."""

import sys

if sys.platform == "win32":
    import _winapi

    def is_running(process: int) -> bool:
        """Waits for the process for no time, since signal 0 would be Ctrl-C here."""
        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process)
        except OSError as error:
            return isinstance(error, PermissionError)
        try:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(handle)

else:
    import os

    def is_running(process: int) -> bool:
        try:
            os.kill(process, 0)
        except (OSError, OverflowError) as error:
            return isinstance(error, PermissionError)
        return True
