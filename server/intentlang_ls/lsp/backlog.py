"""The requests that an editor sends by itself after each edit.

They are answered in short slices between the other messages. So a hover or the next keystroke
goes first, and a request that is cancelled meanwhile costs nothing more.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Generator
from time import monotonic
from typing import NamedTuple, TypeVar

from lsprotocol import types

Result = TypeVar("Result")
# Work that yields wherever it can pause, and returns its result.
Pausable = Generator[None, None, Result]
MessageId = int | str

BACKGROUND_METHODS = frozenset(
    {
        types.TEXT_DOCUMENT_CODE_ACTION,
        types.TEXT_DOCUMENT_CODE_LENS,
        types.TEXT_DOCUMENT_DOCUMENT_LINK,
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
        types.TEXT_DOCUMENT_FOLDING_RANGE,
        types.TEXT_DOCUMENT_INLAY_HINT,
        types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
        types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA,
        types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE,
    }
)
_TEXT_CHANGES = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
)
_SLICE_S = 0.005
# Editors send in bursts. Work starts this much later, when the rest of the burst has been read.
_BURST_S = 0.002


class _Job(NamedTuple):
    id: MessageId
    uri: str
    # It ends by sending the response.
    work: Pausable[None]


class Backlog:
    """Holds requests until they are answered, and never past a change of their document."""

    def __init__(self, refuse: Callable[[MessageId, int, str], None]) -> None:
        self._refuse = refuse
        self._jobs: deque[_Job] = deque()
        self._open_uris: set[str] = set()
        self._next_slice: asyncio.TimerHandle | None = None
        # Whether the editor has said that an edit ends its interest in earlier requests.
        self.drops_stale_requests = False

    def add(self, id: MessageId, uri: str, work: Pausable[None]) -> None:
        if uri not in self._open_uris:
            # No message announces a change to a closed file, so the answer cannot wait.
            _complete(work)
            return
        if not self._jobs:
            self._schedule(_BURST_S)
        self._jobs.append(_Job(id, uri, work))

    def cancel(self, id: object) -> bool:
        """Drops a request, and returns whether it was waiting here."""
        cancelled = self._take(lambda job: job.id == id)
        for job in cancelled:
            self._refuse(job.id, types.LSPErrorCodes.RequestCancelled, "Cancelled.")
        return bool(cancelled)

    def make_way_for(self, method: str, uri: str) -> None:
        """Responds to the requests that could not be answered after this message."""
        if method in (types.SHUTDOWN, types.EXIT):
            self.finish()
        if method not in _TEXT_CHANGES:
            return
        for job in self._take(lambda job: job.uri == uri):
            if self.drops_stale_requests:
                self._refuse(job.id, types.LSPErrorCodes.ContentModified, "The text has changed.")
            else:
                _complete(job.work)
        if method == types.TEXT_DOCUMENT_DID_OPEN:
            self._open_uris.add(uri)
        elif method == types.TEXT_DOCUMENT_DID_CLOSE:
            self._open_uris.discard(uri)

    def finish(self) -> None:
        while self._jobs:
            _complete(self._jobs.popleft().work)

    def _take(self, is_wanted: Callable[[_Job], bool]) -> list[_Job]:
        taken = list(filter(is_wanted, self._jobs))
        for job in taken:
            self._jobs.remove(job)
        return taken

    def _schedule(self, delay: float) -> None:
        if self._next_slice:
            self._next_slice.cancel()
        self._next_slice = asyncio.get_running_loop().call_later(delay, self._run_slice)

    def _run_slice(self) -> None:
        """Runs the first job for one slice, and queues it again if it has not ended.

        The jobs take turns, so that a short one does not wait for a long one to end.
        """
        if not self._jobs:
            return
        self._schedule(0)
        job, pause_at = self._jobs.popleft(), monotonic() + _SLICE_S
        for _ in job.work:
            if monotonic() >= pause_at:
                self._jobs.append(job)
                return


def _complete(work: Pausable[None]) -> None:
    for _ in work:
        pass
