"""Runs one scenario for its verdicts and its comparisons, which share the runs."""

from dataclasses import dataclass, replace

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.test import ScenarioTest
from intentlang_ls.common.progress import Progress
from intentlang_ls.reports.types.scenarios import ScenarioReport
from intentlang_ls.simulation.close_calls import with_runs
from intentlang_ls.simulation.judgement import Judgement
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import take_sample


@dataclass
class _Drawn:
    """The samples of one dry run, by their number of runs."""

    dry_run: DryRun
    samples: dict[int, Sample]


class Runner:
    """Keeps each sample that it takes. Its callers must not change one."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._drawn: list[_Drawn] = []

    def verdict(self, test: ScenarioTest, *, with_contrast: bool = False) -> ScenarioReport:
        """Runs a test. Only `with_contrast` is it repeated on AgentSpec."""

        def keep(judgement: Judgement) -> None:
            if sample := judgement.plain_sample(test.dry_run.simulator):
                self._samples_of(test.dry_run)[sample.runs] = sample

        return replace(test, has_contrast=with_contrast, on_judged=keep).run(self._progress)

    def sample(self, dry_run: DryRun, runs: int = 0) -> Sample:
        """Returns a sample of so many runs, and of no fewer than the scenario's own."""
        samples, own = self._samples_of(dry_run), dry_run.scenario.runs
        if own not in samples:
            samples[own] = take_sample(dry_run.simulator, self._progress)
        runs = max(runs, own)
        begun = samples[max(each for each in samples if each <= runs)]
        samples[runs] = with_runs(runs, begun, dry_run.simulator, self._progress)
        return samples[runs]

    def _samples_of(self, dry_run: DryRun) -> dict[int, Sample]:
        for each in self._drawn:
            if each.dry_run.scenario is dry_run.scenario and each.dry_run.plan == dry_run.plan:
                return each.samples
        self._drawn.append(_Drawn(dry_run, {}))
        return self._drawn[-1].samples
