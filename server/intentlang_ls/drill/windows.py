"""What a command needs on Windows: a command line for a batch file, and a job to end with."""

import ctypes
import re
import sys
from collections.abc import Sequence

CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_EXTENDED_LIMIT_INFORMATION = 9
_PROCESS_ALL_ACCESS = 0x1FFFFF
_PLAIN_WORD = re.compile(r"[\w#$*+./:?@\\-]*[\w#$*+./:?@-]")


def is_batch_file(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def batch_command_line(interpreter: str, words: Sequence[str]) -> str:
    """Returns a line on which `cmd.exe` runs a batch file, and takes no argument for a command.

    Raises `ValueError` for an argument that it cannot pass.
    """
    if any(character in word for word in words for character in "\r\n"):
        raise ValueError("a batch file cannot take an argument with a line break")
    return f'"{interpreter}" /d /e:on /v:off /s /c "{" ".join(map(_quoted, words))}"'


def _quoted(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    # Backslashes count double before a quote. A doubled quote keeps `cmd.exe` inside the string.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    # `%cd:~,%` expands to nothing, and keeps `%NAME%` from being read as a variable.
    return '"' + escaped.replace("%", "%%cd:~,%") + '"'


class _BasicLimits(ctypes.Structure):
    """`JOBOBJECT_BASIC_LIMIT_INFORMATION`."""

    _fields_ = (
        ("user_time_limits", ctypes.c_int64 * 2),
        ("limit_flags", ctypes.c_uint32),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_process_limit", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("classes", ctypes.c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    """`JOBOBJECT_EXTENDED_LIMIT_INFORMATION`."""

    _fields_ = (
        ("basic", _BasicLimits),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_sizes", ctypes.c_size_t * 4),
    )


if sys.platform == "win32":
    from ctypes.wintypes import HANDLE

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    class Job:
        """A job object. Windows ends its processes when it is closed, or when the drill dies."""

        def __init__(self) -> None:
            self._handle = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
            limits = _ExtendedLimits(_BasicLimits(limit_flags=_KILL_ON_JOB_CLOSE))
            _checked(
                _kernel.SetInformationJobObject(
                    self._handle,
                    _EXTENDED_LIMIT_INFORMATION,
                    ctypes.byref(limits),
                    ctypes.sizeof(limits),
                )
            )

        def adopt(self, pid: int) -> None:
            """Takes in a process that was started suspended, and lets it run."""
            process = HANDLE(_checked(_kernel.OpenProcess(_PROCESS_ALL_ACCESS, False, pid)))
            try:
                _checked(_kernel.AssignProcessToJobObject(self._handle, process))
                ctypes.WinDLL("ntdll").NtResumeProcess(process)
            finally:
                _kernel.CloseHandle(process)

        def close(self) -> None:
            _kernel.CloseHandle(self._handle)
