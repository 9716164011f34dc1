"""Says beside a documented result what AgentSpec would do otherwise, if no runtime is named."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from intentlang_ls.common.errors import UserError
from intentlang_ls.reports.agentspec import agentspec_report, subject_effects, subject_report
from intentlang_ls.reports.contrasts import contrast_report
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.reports.types.analysis import AnalysisReport
from intentlang_ls.reports.types.runs import CasesReport
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.profile import median_profile
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.probability import Chances, Inexact
from intentlang_ls.simulation.analysis.subjects import analyze
from intentlang_ls.simulation.contrast import contrast_run, contrast_sample, limits_kept
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.judgement import Judgement, PathResult
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RunResult
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.standard_cases import StandardCase

_NO_LIMITS = Expectations()
# So many paths of a forecast are drawn again. One request is tried on all of them.
_MOST_SAMPLED_PATHS = 4
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Contrast:
    """Repeats results on AgentSpec. An answer of None means that they would end alike."""

    written_plan: Plan
    linker: Linker

    @cached_property
    def _plan(self) -> Plan:
        return RUNTIMES[RuntimeName.AGENTSPEC].plan_from(self.written_plan)

    def of_run(self, scenario: Scenario, run: RunResult) -> AgentSpecReport | None:
        with suppress(UserError):  # Its limit on events must not cost the user their result.
            return contrast_report(contrast_run(self._plan, scenario, run, _NO_LIMITS), self.linker)
        return None

    def of_sample(self, scenario: Scenario, sample: Sample) -> AgentSpecReport | None:
        with suppress(UserError):
            found = contrast_sample(self._plan, scenario, sample, _NO_LIMITS)
            return contrast_report(found, self.linker)
        return None

    def of_judgement(self, judgement: Judgement) -> AgentSpecReport | None:
        """Returns the line of the first path that ends otherwise, starting with the worst."""
        limits, worst = limits_kept(judgement.expected, judgement.mismatches), judgement.worst
        paths = [worst, *(each for each in judgement.results if each is not worst)]
        tried = paths[:_MOST_SAMPLED_PATHS] if worst.is_forecast else paths
        return next(filter(None, (self._of_path(each, limits) for each in tried)), None)

    def _of_path(self, path: PathResult, limits: Expectations) -> AgentSpecReport | None:
        simulator, scenario = path.simulator, path.simulator.scenario
        plan = replace(self._plan, profile=simulator.plan.profile)
        with suppress(UserError):
            if path.is_forecast:
                shares = contrast_sample(plan, scenario, path.sample, limits)
                return contrast_report(shares, self.linker)
            run = simulator.trace(scenario.seed, scenario.trace)
            return contrast_report(contrast_run(plan, scenario, run, limits), self.linker)
        return None

    def with_cases(self, cases: list[StandardCase], report: CasesReport) -> CasesReport:
        profile = self.written_plan.profile
        typical = Contrast(
            replace(self.written_plan, profile=profile and median_profile(profile)), self.linker
        )
        reports = [
            replace(each, on_agentspec=typical.of_run(scenario, run) if run else None)
            for (scenario, run), each in zip(cases, report.cases, strict=True)
        ]
        return replace(report, cases=reports)

    def with_analyses(
        self, scenario: Scenario, reports: list[AnalysisReport]
    ) -> list[AnalysisReport]:
        """Gives each report its line: the other chance if there is one, or else the departure."""
        chances: dict[Subject, Chances | Inexact] = {}
        if scenario.faults or self._plan.profile:
            analyses = analyze(self._plan, replace(scenario, runtime=RuntimeName.AGENTSPEC))
            chances = {each.subject: each.chances for each in analyses}
        return [
            replace(
                each,
                on_agentspec=self._of_analysis(each, chances.get(Subject(each.kind, each.name))),
            )
            for each in reports
        ]

    def _of_analysis(
        self, report: AnalysisReport, chances: Chances | Inexact | None
    ) -> AgentSpecReport | None:
        subject, full = Subject(report.kind, report.name), report.full_probability
        if (
            full is None
            or not isinstance(chances, Chances)
            or abs(chances.full - full) < _ROUNDING_ERROR
        ):
            return subject_report(self._plan, subject, self.linker)
        causes = [departure for _, departure in subject_effects(self._plan, subject)]
        what = f"the chance of a full answer is {percent(chances.full)}"
        return agentspec_report(what, causes[:1] if chances.full < full else [], self.linker)
