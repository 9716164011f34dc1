"""Defines the errors that end a command without a traceback."""

import errno
import sys

from intentlang_ls.common.text import printable


class UserError(Exception):
    """Reports input that we cannot work with. Each argument names one cause."""

    def __str__(self) -> str:
        return "\n".join(map(printable, self.messages))

    @property
    def messages(self) -> list[str]:
        return [str(each) for each in self.args]


def is_closed_pipe(error: object) -> bool:
    """Returns whether a write failed because its reader has gone, which is no error to show."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # Windows gives the same number for a bad name.
    return isinstance(error, BrokenPipeError)
