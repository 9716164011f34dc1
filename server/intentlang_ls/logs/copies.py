"""Recognises a call that was logged twice, in memory that does not grow with the logs."""

REMEMBERED_CALLS = 50_000


class RecentCalls:
    """A hash of each of the latest `REMEMBERED_CALLS` calls, and of up to as many before."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    @property
    def is_empty(self) -> bool:
        return not self._newer

    def __contains__(self, identity: int) -> bool:
        return identity in self._newer or identity in self._older

    def add(self, identity: int) -> None:
        if len(self._newer) >= REMEMBERED_CALLS:
            self._older, self._newer = self._newer, set()
        self._newer.add(identity)
