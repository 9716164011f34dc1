"""What a request gets in each case of a subject, in a time that is linear in a pipeline's steps."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from intentlang_ls.common.progress import Progress
from intentlang_ls.diff.differences import Answer
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RunResult
from intentlang_ls.simulation.standard_cases import CaseRunner, StandardCase

# Each agent of a pipeline has a few cases for each thing that it calls.
_EVENTS_PER_STEP = 2_000


class CaseAnswer(NamedTuple):
    """A scenario with at most one fault, and what its request gets."""

    scenario: Scenario
    answer: Answer


class SubjectCases(NamedTuple):
    """The standard cases of one subject, and the cases of each call that it makes."""

    standard: list[CaseAnswer]
    calls: list[CaseAnswer]


def case_answers(plan: Plan, scenario: Scenario, progress: Progress) -> dict[Subject, SubjectCases]:
    """Runs the cases of each of the plan's subjects. Raises `UserError` if they are too long."""
    standard, calls = _StepwiseRunner(plan, progress), _StepwiseRunner(plan, progress)
    found = {}
    for number, subject in enumerate(plan.subjects):
        standard.subjects_done = calls.subjects_done = number
        sent = scenario.sent_to(subject)
        found[subject] = SubjectCases(
            _answers(standard.cases(sent)), _answers(calls.call_cases(sent))
        )
    return found


def answer_of(run: RunResult | None) -> Answer:
    if run is None or run.last.outcome is not Outcome.SUCCESS:
        return Answer.NONE
    return Answer.DEGRADED if run.last.is_degraded else Answer.FULL


def _answers(cases: Iterable[StandardCase]) -> list[CaseAnswer]:
    return [CaseAnswer(scenario, answer_of(run)) for scenario, run in cases]


def _worst(runs: Iterable[RunResult | None]) -> RunResult | None:
    return max(runs, key=lambda each: answer_of(each).badness)


class _Steps(NamedTuple):
    """The agents of a pipeline's steps, when nothing fails."""

    agents: set[str]
    # The runs that give no full answer, by their agents, from the worst.
    ailing: dict[str, RunResult | None]
    # The worst run, with the events of them all.
    healthy: RunResult | None


class _StepwiseRunner(CaseRunner):
    """Runs a case of a pipeline only on the steps that its fault can hit, each alone.

    A pipeline answers as well as its worst step does, so the run of that step stands for the case.
    To run every step in the case of every step would take quadratic time.
    """

    def __init__(self, plan: Plan, progress: Progress) -> None:
        pipelines = (each for each in plan.subjects if each.kind == "pipeline")
        steps = sum(len(set(plan.entry_agents(each))) for each in pipelines)
        super().__init__(plan, progress, _EVENTS_PER_STEP * steps)
        self._steps: dict[str, _Steps] = {}

    def _run(self, scenario: Scenario) -> StandardCase:
        if not scenario.pipeline:
            return super()._run(scenario)
        if not scenario.faults:
            return StandardCase(scenario, self._steps_of(scenario).healthy)
        case = self._by_step(scenario, self._run)
        return case or StandardCase(scenario, self._steps_of(scenario).healthy)

    def _worst_case(self, outage: Scenario, target: Target) -> StandardCase | None:
        if not outage.pipeline:
            return super()._worst_case(outage, target)
        return self._by_step(outage, lambda step: self._worst_case(step, target))

    def _by_step(
        self, scenario: Scenario, run_step: Callable[[Scenario], StandardCase | None]
    ) -> StandardCase | None:
        """Returns the worst of the steps, or None where the fault fires in none."""
        steps = self._steps_of(scenario)
        agents = sorted(steps.agents & self._leading_to(scenario.faults[0].on))
        cases = {name: run_step(scenario.sent_to(Subject("agent", name))) for name in agents}
        hit = {name: case.run for name, case in cases.items() if case}
        if not hit:
            return None
        spared = (run for name, run in steps.ailing.items() if name not in hit)
        return StandardCase(scenario, _worst([*hit.values(), *islice(spared, 1)]))

    def _steps_of(self, scenario: Scenario) -> _Steps:
        if scenario.pipeline not in self._steps:
            faultless = replace(scenario, faults=())
            agents = dict.fromkeys(self._plan.pipelines[scenario.pipeline].agents)
            runs = {x: self._run(faultless.sent_to(Subject("agent", x))).run for x in agents}
            ailing = [each for each in runs.items() if answer_of(each[1]) is not Answer.FULL]
            ailing.sort(key=lambda each: -answer_of(each[1]).badness)
            worst = _worst(runs.values()) if runs else super()._run(faultless).run
            events = [event for run in runs.values() if run for event in run.events]
            healthy = worst and replace(worst, events=events)
            self._steps[scenario.pipeline] = _Steps(set(agents), dict(ailing), healthy)
        return self._steps[scenario.pipeline]
