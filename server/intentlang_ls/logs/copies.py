"""Recognises a call that was logged twice, in memory that does not grow with the logs."""

from collections.abc import Hashable

REMEMBERED_CALLS = 50_000


class RecentCalls:
    """The identities of at least the latest `REMEMBERED_CALLS` calls, and at most twice as many."""

    def __init__(self) -> None:
        self._newer: set[Hashable] = set()
        self._older: set[Hashable] = set()

    def __bool__(self) -> bool:
        return bool(self._newer)

    def __contains__(self, identity: Hashable) -> bool:
        return identity in self._newer or identity in self._older

    def add(self, identity: Hashable) -> None:
        if len(self._newer) >= REMEMBERED_CALLS:
            self._older, self._newer = self._newer, set()
        self._newer.add(identity)
