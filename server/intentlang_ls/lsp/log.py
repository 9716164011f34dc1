"""The server's log, which a user can attach to the report of a fault.

It names methods, documents and places in our code, and never holds a document's text.
"""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, TextIO

from intentlang_ls import __version__

logger = logging.getLogger("intentlang")


class _Formatter(logging.Formatter):
    """Leaves out the message of an exception, which may quote a document."""

    def formatException(self, info: Any) -> str:
        return "\n\nThat led to:\n\n".join(map(_describe, _causes(info[1])))


def _causes(error: BaseException | None) -> list[BaseException]:
    """Returns an exception after those that led to it."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.insert(0, error)
        error = error.__cause__ or error.__context__
    return chain


def _describe(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}"


def start_log(file: TextIO | None, *, is_verbose: bool) -> None:
    """Sends the log to a file, or else to standard error. By default it has only problems."""
    handler = logging.StreamHandler(file or sys.stderr)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    # pygls logs whole messages, and every error response, such as a refused rename, as a crash.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    logger.setLevel(logging.DEBUG if is_verbose else logging.INFO if file else logging.WARNING)
    python = sys.version.split()[0]
    logger.info("intentlang-ls %s, Python %s, %s", __version__, python, sys.platform)


@contextmanager
def timed(method: str) -> Iterator[None]:
    """Logs how the handling of a message ends, and how long it took."""
    start, ending = monotonic(), "Handled"
    try:
        yield
    except BaseException as error:
        ending = f"{type(error).__name__} ended"
        raise
    finally:
        logger.debug("%s %s after %.0f ms", ending, method, 1000 * (monotonic() - start))
