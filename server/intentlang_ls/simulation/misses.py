"""Which requests missed something, kept so that two samples can be compared pair by pair."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from intentlang_ls.simulation.request_id import RequestId

# Past this many, requests share a group, so memory stays bounded. A prime spreads them evenly.
_GROUPS = 4093
# This keeps the requests of neighbouring runs in different groups.
_STRIDE = 1543


@dataclass
class Misses:
    """Counts requests in groups. A request is in the same group in each sample of its scenario."""

    by_run: Counter[int] = field(default_factory=Counter)
    by_request: Counter[int] = field(default_factory=Counter)

    def add(self, request: RequestId) -> None:
        self.by_run[request.seed % _GROUPS] += 1
        self.by_request[(request.seed * _STRIDE + request.number) % _GROUPS] += 1

    @property
    def count(self) -> int:
        return self.by_run.total()

    def seeds_among(self, seeds: Iterable[int]) -> list[int]:
        """Returns the seeds of the runs with a miss, and of the others in their groups."""
        return [each for each in seeds if each % _GROUPS in self.by_run]

    def merge(self, other: "Misses") -> None:
        self.by_run.update(other.by_run)
        self.by_request.update(other.by_request)
