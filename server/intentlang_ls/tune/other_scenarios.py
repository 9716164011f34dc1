"""The program's other scenarios, which a change must not harm."""

from contextlib import suppress
from dataclasses import fields

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.sampling import Cores
from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.scores import Score
from intentlang_ls.tune.suite import ScenarioId, Suite
from intentlang_ls.tune.trials import Depth, Today, Trial, measure, score

# These choose which requests of a situation are run, and how they are counted.
_SAMPLING_KEYS = "seed", "runs", "trace", "route", "degraded"


class OtherScenarios:
    """Runs the scenarios of other files. Today's program is run only once a change reaches it."""

    def __init__(self, suite: Suite, progress: Progress, cores: Cores) -> None:
        self._suite = suite
        self._progress = progress
        self._cores = cores
        self._today: dict[ScenarioId, Today] = {}
        # Whether a check that did not settle has left a scenario out, or open.
        self.has_put_off = False

    def check(self, changes: ChangeSet, *, settles: bool) -> list[str]:
        """Runs them on `changes`, which are in effect. Only if it `settles`, the large ones too.

        Raises `UserError` if they break one, or lose answers in one. A saved copy of the unsaved
        scenario that is tuned expects the very failure that the user wants gone. It may break, and
        is returned.
        """
        outdated = []
        for each in self._suite.others:
            today = Trial.of(self._suite.today[each])
            if changes.agents.isdisjoint(today.plan.agents):
                continue
            if today.is_large and not settles:
                self.has_put_off = True
                continue
            may_break = not self._suite.is_saved and _is_same_situation(today, self._tuned)
            if each not in self._today:
                self._today[each] = measure(today, self._progress, self._cores, may_fail=True)
            before, baseline = self._today[each]
            may_fail = may_break or not before.passes
            after = Score(passes=False)
            with suppress(UserError):
                depth = Depth.SETTLED if settles else Depth.OWN_RUNS
                trial = Trial.of(self._suite.dry_run(each))._replace(baseline=baseline, depth=depth)
                after = score(trial, self._progress, self._cores, may_fail=may_fail)
            if after.is_open:
                self.has_put_off = True
                continue
            if (before.passes and not after.passes) or (before.undecided and after.mismatches):
                if not may_break:
                    verb = "leave undecided" if after.undecided else "fail"
                    raise UserError(f"it would {verb} {each}")
                outdated.append(str(each))
            for loss in after.losses:
                raise UserError(f"it would give fewer {loss.noun} in {each}")
        return outdated

    @property
    def _tuned(self) -> Trial:
        return Trial.of(self._suite.today[self._suite.tuned[0]])


def _is_same_situation(first: Trial, second: Trial) -> bool:
    """Returns whether two scenarios send the same requests into the same faults and profile."""
    # Two files may spell the path of one profile differently.
    keys = {each.name for each in fields(Scenario) if each.compare} - {*_SAMPLING_KEYS, "profile"}
    ours, theirs = (each.plan.profile and each.plan.profile.path for each in (first, second))
    return ours == theirs and all(
        getattr(first.scenario, key) == getattr(second.scenario, key) for key in keys
    )
