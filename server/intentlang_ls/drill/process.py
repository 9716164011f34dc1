"""The user's command as a process: the end of its output, and an end to it and all its children."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any
from uuid import uuid4

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.signals import deferred_signals
from intentlang_ls.common.text import quoted
from intentlang_ls.drill import watchdog, windows

_SHOWN_CHARACTERS = 8192
# More is kept than shown, so that a secret is masked before a cut can part it from its label.
_KEPT_BYTES = 8 * _SHOWN_CHARACTERS


class CommandProcess:
    """A running command, which does not outlive the drill. It has no shell, and no input."""

    def __init__(
        self, words: Sequence[str], environment: Mapping[str, str], mask: Callable[[str], str]
    ) -> None:
        self._mask = mask
        self._tail = b""
        self._written = 0
        try:
            with ExitStack() as ending:
                self._process = _start(words, environment, ending)
                self._ending = ending.pop_all()
        except (OSError, ValueError) as error:
            problem = error.strerror if isinstance(error, OSError) else error
            raise UserError(f"cannot start {quoted(words[0])}: {problem}") from None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def status(self) -> int | None:
        """The exit status, below 0 for a signal, or None while it runs."""
        return self._process.poll()

    def take_output(self) -> str:
        """Returns the end of what it has written since this was last asked, without secrets."""
        tail, written, self._tail, self._written = self._tail, self._written, b"", 0
        text = self._mask(tail.decode(errors="replace"))
        if written == len(tail) and len(text) <= _SHOWN_CHARACTERS:
            return text
        return (
            f"[It wrote {written:,} bytes, and only the end is kept.]\n{text[-_SHOWN_CHARACTERS:]}"
        )

    def end(self) -> None:
        with deferred_signals():
            self._ending.close()
            self._process.wait()
            self._reader.join(watchdog.TIME_TO_END_S)

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            while data := stream.read(2**16):
                self._written += len(data)
                self._tail = (self._tail + data)[-_KEPT_BYTES:]


def _open(command: str | Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    streams: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    return subprocess.Popen(command, bufsize=0, **(streams | options))


if sys.platform == "win32":

    def _start(
        words: Sequence[str], environment: Mapping[str, str], ending: ExitStack
    ) -> subprocess.Popen[bytes]:
        """Starts a command in a job, and leaves on `ending` what ends it."""
        # Windows itself tries only `.exe`, and `npm` is `npm.cmd`.
        program = shutil.which(words[0]) or words[0]
        command: str | list[str] = [program, *words[1:]]
        if windows.is_batch_file(program):
            interpreter = os.environ.get("COMSPEC", "cmd.exe")
            command = windows.batch_command_line(
                interpreter, [os.path.normpath(program), *words[1:]]
            )
        job = windows.Job()
        ending.callback(job.close)
        process = _open(command, env=environment, creationflags=windows.CREATE_SUSPENDED)
        ending.callback(process.kill)
        job.adopt(process.pid)
        return process

else:

    def _start(
        words: Sequence[str], environment: Mapping[str, str], ending: ExitStack
    ) -> subprocess.Popen[bytes]:
        """Starts a command under a watchdog, and leaves on `ending` what ends both."""
        mark = uuid4().hex
        # In a session of its own, the watchdog survives a signal to the drill's whole group.
        guard = _open(
            [sys.executable, "-I", "-S", watchdog.__file__, mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        ending.enter_context(guard)
        ending.callback(guard.kill)
        process = _open(words, env={**environment, watchdog.MARK: mark}, start_new_session=True)
        ending.callback(_end_all, process, mark)
        assert guard.stdin
        guard.stdin.write(str(process.pid).encode())
        return process

    def _end_all(process: subprocess.Popen[bytes], mark: str) -> None:
        watchdog.signal_all(process.pid, mark, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(watchdog.TIME_TO_END_S)
        watchdog.signal_all(process.pid, mark, signal.SIGKILL)
