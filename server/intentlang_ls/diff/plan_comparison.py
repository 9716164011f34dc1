"""Compares the subjects of two programs, in the base program and under each environment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.diff.attribute_edits import edits_between
from intentlang_ls.diff.case_answers import SubjectCases, case_answers
from intentlang_ls.diff.differences import Difference, DiffReport, Edge
from intentlang_ls.diff.grouping import group
from intentlang_ls.diff.repeated_calls import call_changes
from intentlang_ls.diff.resilience import Resilience, ResilienceComparison, reach
from intentlang_ls.diff.sides import root_of
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.skill_calls import max_calls
from intentlang_ls.simulation.analysis.subjects import analyze
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.planner import build_plan


class PlanComparison:
    """Adds to a report what differs for some subjects, given as their old names by their new."""

    def __init__(
        self,
        old: Program,
        new: Program,
        subjects: Mapping[Subject, Subject],
        report: DiffReport,
        runtime: RuntimeName = DEFAULT_RUNTIME,
    ) -> None:
        self._old, self._new = old, new
        self._subjects = subjects
        self._report = report
        self._runtime = RUNTIMES[runtime]
        # What the base program has said already, an environment does not repeat.
        self._in_base: set[object] = set()

    def run(self, progress: Progress) -> None:
        """Compares the base program, and then each environment.

        An environment that one side lacks is compared with the base program there.
        """
        names = {*self._old.names("environment"), *self._new.names("environment")}
        applies_them = self._runtime.name is not RuntimeName.AGENTSPEC
        for environment in "", *sorted(names if applies_them else ()):
            old = build_plan(self._old, list(self._subjects.values()), environment)
            new = build_plan(self._new, list(self._subjects), environment)
            self._compare(old, new, environment, progress)

    def _compare(self, was: Plan, now: Plan, environment: str, progress: Progress) -> None:
        """Compares two written plans as the runtime follows them."""
        old, new = self._runtime.plan_from(was), self._runtime.plan_from(now)

        def leads_to(subject: Subject) -> list[Subject]:
            return [*reach(new, subject), *reach(old, subject)]

        edits = edits_between(old, new, self._subjects)
        callers = defaultdict(list)
        for subject in reachable(self._subjects, leads_to):
            for each in leads_to(subject):
                callers[each].append(subject)
        affected = set(reachable(edits, callers.__getitem__))
        subjects = tuple(each for each in self._subjects if each in affected)
        if not subjects:
            return
        before = self._measure(was, tuple(self._subjects[each] for each in subjects), progress)
        after = self._measure(now, subjects, progress)
        changes = [
            replace(change, environment=environment)
            for pair in zip(before, after, strict=True)
            for change in (*call_changes(*pair), *ResilienceComparison(*pair).changes())
            if self._is_unreported(_identity(change), environment)
        ]
        for section in (True, False), (False, True), (False, False):
            alike = [each for each in changes if (each.is_regression, each.is_warning) == section]
            self._report.items += group(alike, edits, leads_to)
        self._compare_edges(old, new, environment)

    def _compare_edges(self, old: Plan, new: Plan, environment: str) -> None:
        was, now = dict.fromkeys(self._edges(old)), dict.fromkeys(self._edges(new))
        for edges, others, found in (
            (was, now, self._report.removed_edges),
            (now, was, self._report.added_edges),
        ):
            found += [
                edge._replace(environment=environment)
                for edge in edges
                if edge not in others and self._is_unreported((edge, edge in now), environment)
            ]

    def _is_unreported(self, fact: object, environment: str) -> bool:
        if environment:
            return fact not in self._in_base
        self._in_base.add(fact)
        return True

    def _measure(
        self, plan: Plan, subjects: tuple[Subject, ...], progress: Progress
    ) -> list[Resilience]:
        plan = self._runtime.plan_from(replace(plan, subjects=subjects))
        scenario = Scenario(runtime=self._runtime.name)
        try:
            cases = case_answers(plan, scenario, progress)
        except UserError:
            cases = dict.fromkeys(subjects, SubjectCases([], []))
            name = relative(root_of(self._new))
            self._report.problems.append(f"{name}: the standard cases are too long to run")
        analyses = analyze(plan, scenario) if self._runtime.is_calculable else []
        calls = max_calls(plan, scenario) if self._runtime.is_calculable else {}
        by_subject = {each.subject: each for each in analyses}
        return [
            Resilience(plan, each, by_subject.get(each), cases[each], calls.get(each, {}))
            for each in subjects
        ]

    def _edges(self, plan: Plan) -> Iterator[Edge]:
        def edge(start: Subject, via: str, end: str) -> Edge:
            return Edge(root_of(self._new), "", start, via, Subject("agent", end))

        for name, pipeline in plan.pipelines.items():
            yield from (edge(Subject("pipeline", name), "step", each) for each in pipeline.agents)
        for name, agent in plan.agents.items():
            yield from (edge(Subject("agent", name), "delegate", x) for x in agent.hand_overs)
            if agent.falls_back_to:
                yield edge(Subject("agent", name), "fallback", agent.falls_back_to)


def _identity(change: Difference) -> object:
    """Returns what a difference is recognised by when an environment repeats it.

    A loss of the same targets, or of a bound, is the same whatever there was before.
    """
    if change.is_regression and not change.case:
        return change.subject, change.measure, change.targets, change.skill
    return change
