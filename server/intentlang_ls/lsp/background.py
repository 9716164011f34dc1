"""Long work in a thread, with progress and cancellation, so that it never holds up typing."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast
from uuid import uuid4

from lsprotocol import types

from intentlang_ls.common.progress import Progress
from intentlang_ls.lsp.connection import RequestRefusedError
from intentlang_ls.lsp.session import Session

T = TypeVar("T")
_REPORT_INTERVAL_S = 0.3


class _Cancelled(Exception):
    """Unwinds the work in its thread once nobody waits for the result."""


async def in_background(
    session: Session, work: Callable[[Progress], T], token: types.ProgressToken | None
) -> T:
    """Runs `work` in a thread. `token` is the client's progress token, if it sent one."""
    percent, is_over = 0, False

    def progress(done: int, total: int) -> None:
        nonlocal percent
        if is_over:
            raise _Cancelled
        percent = 100 * done // total

    def run() -> T | None:
        with suppress(_Cancelled):
            return work(progress)
        return None

    result = asyncio.ensure_future(asyncio.to_thread(run))
    reporter = asyncio.create_task(_report_progress(session, token, lambda: percent, result.cancel))
    try:
        return cast(T, await result)
    finally:
        is_over = True
        reporter.cancel()


async def _report_progress(
    session: Session,
    token: types.ProgressToken | None,
    percent: Callable[[], int],
    cancel: Callable[[], object],
) -> None:
    """Shows a progress bar until this task is cancelled. Quick work never gets one."""
    bars = session.connection.progress
    await asyncio.sleep(_REPORT_INTERVAL_S)
    if token is None:
        if not session.client.shows_progress:
            return
        try:
            await bars.create_async(token := uuid4().hex)
        except RequestRefusedError:
            return
    bars.begin(
        token, types.WorkDoneProgressBegin("Dry run", cancellable=True, percentage=percent())
    )
    # pygls cancels the token's future when the user cancels the bar.
    bars.tokens[token].add_done_callback(lambda _: cancel())
    try:
        while True:
            await asyncio.sleep(_REPORT_INTERVAL_S)
            bars.report(token, types.WorkDoneProgressReport(percentage=percent()))
    finally:
        bars.end(token, types.WorkDoneProgressEnd())
