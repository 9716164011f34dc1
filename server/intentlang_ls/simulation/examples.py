"""For each count of requests without a full answer, the first of them, so that it can be shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from intentlang_ls.common.distribution import round_up
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.outcomes import FirstFailure
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.results import RequestResult

K = TypeVar("K")
V = TypeVar("V")


class TimedRequest(NamedTuple):
    """A degraded or a failed request, and how long it took."""

    request: RequestId
    is_degraded: bool
    elapsed_ms: int


@dataclass
class Examples:
    """The first request of each kind. Parts, merged in order of seed, give the whole."""

    # By the target and the error of what first went wrong.
    by_cause: dict[tuple[Target | None, str], RequestId] = field(default_factory=dict)
    # The failed ones by the error that the caller gets, and the degraded ones by who answers.
    by_error: dict[str, RequestId] = field(default_factory=dict)
    by_stop_gap: dict[str, RequestId] = field(default_factory=dict)
    # By whether it is degraded, and by its time, which is rounded so that memory stays bounded.
    by_time: dict[tuple[bool, int], TimedRequest] = field(default_factory=dict)

    def add(self, result: RequestResult, cause: FirstFailure) -> None:
        request, is_degraded, ms = result.id, result.is_degraded, result.elapsed_ms
        self.by_cause.setdefault((cause.target, cause.error), request)
        if is_degraded and result.served_by:
            self.by_stop_gap.setdefault(result.served_by, request)
        elif result.error:
            self.by_error.setdefault(result.error, request)
        self.by_time.setdefault((is_degraded, round_up(ms)), TimedRequest(request, is_degraded, ms))

    def merge(self, later: "Examples") -> None:
        _add_missing(self.by_cause, later.by_cause)
        _add_missing(self.by_error, later.by_error)
        _add_missing(self.by_stop_gap, later.by_stop_gap)
        _add_missing(self.by_time, later.by_time)


def _add_missing(earlier: dict[K, V], later: Mapping[K, V]) -> None:
    for key, value in later.items():
        earlier.setdefault(key, value)
