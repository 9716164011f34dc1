"""Runs work on several cores, and leaves no process behind."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing import connection
from multiprocessing.context import BaseContext
from types import TracebackType
from typing import Any, Self, TypeAlias, TypeVar

from intentlang_ls.common.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")
_Connection: TypeAlias = "connection.Connection[Any, Any]"
_Thresholds = tuple[int, int, int]

_POLL_S = 0.1
_KILLED = "a worker process was killed, perhaps for lack of memory"


class Workers:
    """A pool of processes. They end at once when it is left, or when this process dies."""

    def __init__(self, count: int) -> None:
        context = _context()
        self.count = count
        self._stop_receiver, self._stop_sender = context.Pipe(duplex=False)
        setup = gc.get_threshold(), self._stop_receiver
        self._pool = ProcessPoolExecutor(count, context, _start_worker, setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if error:
            self._stop_sender.send(None)
        self._pool.shutdown(cancel_futures=True)
        self._stop_sender.close()
        self._stop_receiver.close()
        if isinstance(error, BrokenExecutor):
            raise UserError(_KILLED) from None

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], meanwhile: Callable[[], None]
    ) -> Iterator[Result]:
        """Yields the results in order. `meanwhile` is called often, and may raise to stop."""
        pending: deque[Future[Result]] = deque()

        def oldest() -> Result:
            meanwhile()
            while wait([pending[0]], _POLL_S).not_done:
                meanwhile()
            return pending.popleft().result()

        for item in items:
            pending.append(self._pool.submit(work, item))
            # Only unfinished work holds up the next item, so one long item idles no other core.
            while len(unfinished := [each for each in pending if not each.done()]) > 2 * self.count:
                meanwhile()
                wait(unfinished, _POLL_S, FIRST_COMPLETED)
            while pending and pending[0].done():
                yield oldest()
        while pending:
            yield oldest()


def in_background(produce: Callable[[], Iterable[Item]]) -> Generator[Item, None, None]:
    """Yields the items that another process produces meanwhile, and raises what that raises.

    The process is at most a pipe's length ahead. It ends when this generator is closed.
    """
    context = _context()
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(  # type: ignore[attr-defined]
        target=_send_all, args=(produce, sender, gc.get_threshold()), daemon=True
    )
    with receiver:
        with sender:
            process.start()
        try:
            while not isinstance(item := _received(receiver), StopIteration):
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            process.kill()
            process.join()


def _send_all(
    produce: Callable[[], Iterable[object]], sender: _Connection, thresholds: _Thresholds
) -> None:
    _start_worker(thresholds)
    try:
        for item in produce():
            sender.send(item)
        sender.send(StopIteration())
    except Exception as error:
        with suppress(OSError):  # The parent may have gone.
            sender.send(error)


def _received(receiver: _Connection) -> Any:
    try:
        return receiver.recv()
    except (EOFError, OSError):
        raise UserError(_KILLED) from None


def starts_quickly() -> bool:
    """Returns whether a new worker would be a fork, and so has nothing to import."""
    return _context().get_start_method() == "fork"


def _context() -> BaseContext:
    # A fork of a process with threads, such as the server, can inherit a lock that is held.
    return multiprocessing.get_context("spawn" if threading.active_count() > 1 else None)


def _start_worker(thresholds: _Thresholds, *stop: _Connection) -> None:
    # A worker that is no fork would collect garbage as often as Python does by default.
    gc.set_threshold(*thresholds)
    # The parent alone answers Ctrl-C, and then stops the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def end_when_due() -> None:
        connection.wait([*stop, parent.sentinel])
        os._exit(1)

    threading.Thread(target=end_when_due, daemon=True).start()
