"""Circuit breakers. They count within one invocation of an agent, across its attempts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from intentlang_ls.scenario.breaker_limits import BreakerLimits, breaker_setting
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.engine.state import AttemptFailed
from intentlang_ls.simulation.events import BreakerOpened, Detail
from intentlang_ls.simulation.outcomes import Failure


class _Streak(NamedTuple):
    error: str = ""
    length: int = 0

    def after(self, error: str) -> "_Streak":
        return _Streak(error, self.length + 1 if error == self.error else 1)


class Breakers:
    """A breaker for each model and skill, and one for stalls."""

    def __init__(self, limits: BreakerLimits, emit: Callable[[Detail], None]) -> None:
        self._limits = limits
        self._emit = emit
        self._errors: dict[Target, _Streak] = {}
        self._stalls = _Streak()
        self._open: set[Target] = set()

    def is_open(self, target: Target) -> bool:
        return target in self._open

    def count_success(self, target: Target) -> None:
        self._errors.pop(target, None)

    def count_error(self, target: Target, error: str) -> None:
        streak = self._errors[target] = self._errors.get(target, _Streak()).after(error)
        if streak.length >= self._limits.same_error:
            self._open.add(target)
            self._emit(BreakerOpened(target, error, streak.length))

    def require_one_of(self, targets: Iterable[Target], latest: Target) -> None:
        """Ends the attempt where the breakers of all these targets are open."""
        if self._open.issuperset(targets):
            raise AttemptFailed(Failure("circuit_open", latest, breaker_setting("same_error")))

    def count_turn(self, target: Target, stall: str) -> None:
        """Counts a turn, and ends the attempt after too many stalls in a row.

        `stall` is empty for a turn that got further.
        """
        self._stalls = self._stalls.after(stall)
        if stall and self._stalls.length >= getattr(self._limits, stall):
            self._emit(BreakerOpened(target, stall, self._stalls.length))
            raise AttemptFailed(Failure("circuit_open", target, breaker_setting(stall)))
