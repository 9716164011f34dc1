"""Makes the report of a dry run from its result."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from intentlang_ls.common.text import quoted
from intentlang_ls.reports import forecast
from intentlang_ls.reports.assumptions import assumption_reports, without_cost
from intentlang_ls.reports.cases import case_report
from intentlang_ls.reports.histogram import histogram, percentiles
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.replays import Replays
from intentlang_ls.reports.trace import event_reports
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.reports.types.forecasts import AnswerCounts, SampleReport
from intentlang_ls.reports.types.runs import CasesReport, TraceReport
from intentlang_ls.reports.verdicts import (
    footing_of,
    run_tone,
    run_verdict,
    sample_tone,
    sample_verdict,
)
from intentlang_ls.reports.visits import Visits
from intentlang_ls.scenario.money import dollars
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.assumptions import Assumption, Footprint
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.gaps import assumptions_of
from intentlang_ls.simulation.gaps.figures import NO_LIMITS
from intentlang_ls.simulation.incident_intervals import rate_interval
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RunResult
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.standard_cases import StandardCase

_TYPICAL = (
    "These cases take the profile's median latencies, and none of its errors or limits. "
    "For a forecast, add `runs` or `traffic`."
)


class Reporter:
    """Reports on one scenario. Links start from `folder`, and every report carries `notes`.

    A scenario that `is_judged` is as a judgement has steered it, and not as the user gave it.
    """

    def __init__(
        self,
        plan: Plan,
        scenario: Scenario,
        folder: Path | None,
        notes: Sequence[str] = (),
        *,
        is_judged: bool = False,
    ) -> None:
        self._is_judged = is_judged
        self._plan = plan
        self._scenario = scenario
        self._linker = Linker(folder)
        endpoints = Endpoints(plan, scenario)
        self.has_prices = forecast.has_prices(plan, endpoints)
        self.notes = [*notes]
        if scenario.traffic and not any(each.limits for each in endpoints.dependencies()):
            self.notes.append(NO_LIMITS)
        if caveat := RUNTIMES[scenario.runtime].caveat:
            self.notes.append(caveat)

    def trace(self, run: RunResult) -> TraceReport:
        is_whole_run = not self._scenario.traffic and not self._scenario.trace
        fired = [number for number, count in enumerate(run.fired) if count]
        missed = self._missed(fired) if is_whole_run else []
        assumptions = self.assumptions(run.footprint)
        notes = self._notes_with(missed, assumptions)
        if run.events and (traced := run.events[-1].request) < run.last.number:
            notes.append(f"The trace ends after request {traced:,}. `trace` opens any later one.")
        counts = {str(outcome): count for outcome, count in run.outcomes.items()}
        visits = Visits(self._scenario.pipeline, run.events)
        return TraceReport(
            outcome=run.last.outcome,
            error=run.last.error,
            served_by=run.last.served_by,
            attempts=run.attempts,
            model_calls=run.model_calls,
            elapsed_ms=run.elapsed_ms,
            endless=run.is_endless or None,
            degraded=run.last.is_degraded,
            cost=dollars(sum(each.cost for each in run.requests)) if self.has_prices else None,
            verdict=run_verdict(run),
            tone=run_tone(run),
            outcomes=counts if is_whole_run and self._scenario.requests > 1 else None,
            runtime=self._scenario.runtime,
            missed_faults=missed,
            notes=notes,
            assumptions=assumptions,
            visits=visits.nodes(),
            edges_taken=visits.edges(),
            events=event_reports(run.events, self._linker),
        )

    def sample(self, sample: Sample) -> SampleReport:
        def shares(counts: Counter[Any]) -> dict[str, float]:
            return {str(key): count / sample.requests for key, count in counts.most_common()}

        missed, failing = self._missed(sample.fired), sample.first_unanswered
        used = self._assumptions_of(sample.footprint)
        answered, assumptions = sample.answered_times(), assumption_reports(used)
        replays = Replays(self._plan, self._scenario, sample, is_judged=self._is_judged)
        examples = replays.examples(sample.first_degraded, failing)
        by_error, by_stop_gap = sample.examples.by_error, sample.examples.by_stop_gap
        footing = footing_of(self._plan, used)
        return SampleReport(
            runs=sample.runs,
            requests=sample.requests,
            success_rate=sample.success_rate,
            success_interval=list(rate_interval(sample, "min_success_rate")),
            verdict=sample_verdict(sample, footing),
            tone=sample_tone(sample, footing),
            percentiles_ms=percentiles(sample.times()),
            outcomes=shares(sample.outcomes),
            errors=shares(sample.errors),
            served_by=shares(sample.served_by),
            histogram=histogram(sample, replays),
            failing_seed=failing.seed if failing else None,
            failing_request=failing.number if failing and sample.series else None,
            failing_route=examples.failed.route if examples.failed else None,
            full_rate=sample.full_rate,
            full_interval=list(rate_interval(sample, "min_full_rate")),
            degraded_rate=sample.degraded / sample.requests,
            counts=AnswerCounts(
                full=sample.full, degraded=sample.degraded, unanswered=sample.unanswered_times.count
            ),
            examples=examples,
            error_examples={str(error): replays.keys(each) for error, each in by_error.items()},
            stop_gap_examples={agent: replays.keys(each) for agent, each in by_stop_gap.items()},
            answered_percentiles_ms=percentiles(answered) if answered.count else None,
            calls=forecast.mean_calls(self._plan, sample),
            cost=forecast.cost_report(self._plan, sample) if self.has_prices else None,
            causes=forecast.cause_reports(sample, replays),
            series=forecast.slice_reports(sample.series, replays) if sample.series else None,
            outages=forecast.outage_reports(self._scenario) or None,
            runtime=self._scenario.runtime,
            missed_faults=missed,
            notes=self._notes_with(missed, assumptions),
            assumptions=assumptions,
        )

    def cases(self, cases: list[StandardCase]) -> CasesReport:
        # The cases choose their own faults, routes and branches, and so who answers.
        assumptions = [each for each in self.assumptions(None) if "answers" not in each.affects]
        notes = [*([_TYPICAL] if self._plan.profile else []), *self._notes_with([], assumptions)]
        if len(cases) == 1 and cases[0].run:
            notes.append("No route or branch calls anything, so nothing can break.")
        reports = [case_report(each, self._scenario) for each in cases]
        return CasesReport(
            cases=reports,
            runtime=self._scenario.runtime,
            missed_faults=[],
            notes=notes,
            assumptions=assumptions,
        )

    def assumptions(self, footprint: Footprint | None) -> list[AssumptionReport]:
        """Returns those that requests with this footprint have used, or that any may use."""
        return assumption_reports(self._assumptions_of(footprint))

    def _assumptions_of(self, footprint: Footprint | None) -> list[Assumption]:
        used = assumptions_of(self._plan, self._scenario, footprint)
        return used if self.has_prices else without_cost(used)

    def _missed(self, fired: Collection[int]) -> list[str]:
        faults = enumerate(self._scenario.faults)
        return [fault.label for number, fault in faults if number not in fired]

    def _notes_with(self, missed: list[str], assumptions: list[AssumptionReport]) -> list[str]:
        """Returns the notes. Under a profile, they hold the statement of each assumption too."""
        unfired = (f"The fault {quoted(label)} never fired." for label in missed)
        statements = (each.statement for each in assumptions if self._plan.profile)
        return list(dict.fromkeys([*unfired, *self.notes, *statements]))
