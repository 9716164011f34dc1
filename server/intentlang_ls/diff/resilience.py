"""Compares the weak points, standard cases and bounds of one subject in two plans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from intentlang_ls.common.graphs import reachable
from intentlang_ls.diff.attribute_edits import place_of
from intentlang_ls.diff.case_answers import SubjectCases
from intentlang_ls.diff.differences import Answer, Difference, Measure, Place
from intentlang_ls.diff.matching import maximum_matching, without
from intentlang_ls.reports.cases import case_title
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.analysis.bounds import Figure
from intentlang_ls.simulation.analysis.skill_calls import SkillCalls
from intentlang_ls.simulation.analysis.subjects import Analysis
from intentlang_ls.simulation.plan import Plan

# For each figure, its measure in all and for each item.
_BOUNDS = {
    Figure.ATTEMPTS: (Measure.MAX_ATTEMPTS, Measure.MAX_ATTEMPTS_PER_ITEM),
    Figure.ELAPSED_MS: (Measure.MAX_ELAPSED_MS, Measure.MAX_ELAPSED_MS_PER_ITEM),
}


class _Case(NamedTuple):
    title: str
    answer: Answer


@dataclass
class Resilience:
    """What one subject withstands in one revision."""

    plan: Plan
    subject: Subject
    # None under a runtime that cannot be calculated.
    analysis: Analysis | None
    cases: SubjectCases
    skill_calls: SkillCalls

    @property
    def place(self) -> Place:
        kind, name = self.subject
        declared = self.plan.pipelines[name] if kind == "pipeline" else self.plan.agents[name]
        return place_of(declared.location)

    @cached_property
    def users(self) -> Mapping[Target, set[str]]:
        """The agents in the subject's reach that call each target."""
        agents, users = self.plan.agents, defaultdict(set)
        starts = self.plan.entry_agents(self.subject)
        for name in reachable(starts, lambda name: agents[name].successors):
            for target in agents[name].targets():
                users[target].add(name)
        return dict(users)

    @cached_property
    def by_role(self) -> dict[str | Target, _Case]:
        """The cases, by what stays the same when a gateway or a new name changes their titles.

        That is the error for a fault of the first agent that calls a model, and else the target.
        """
        found: dict[str | Target, _Case] = {}
        for scenario, answer in self.cases.standard:
            role: str | Target = "healthy"
            for fault in scenario.faults:
                is_first = fault.on.kind is TargetKind.AGENT and fault.error not in found
                role = fault.error if is_first else fault.on
            found[role] = _Case(case_title(scenario), answer)
        return found

    @cached_property
    def calls_by_role(self) -> defaultdict[str, dict[Target, _Case]]:
        """The cases of each call, by the role of the standard case with the same fault."""
        found: defaultdict[str, dict[Target, _Case]] = defaultdict(dict)
        for scenario, answer in self.cases.calls:
            fault = scenario.faults[0]
            found[fault.error or "healthy"][fault.on] = _Case(case_title(scenario), answer)
        return found

    def answer(self, role: str | Target) -> Answer:
        """Returns the answer in the case of this role, or else the healthy one."""
        return self.by_role.get(role, self.by_role["healthy"]).answer


class ResilienceComparison:
    """Finds the differences in what one subject withstands."""

    def __init__(self, old: Resilience, new: Resilience) -> None:
        self._old, self._new = old, new
        self._change = Difference(new.place, new.subject, Measure.CASE, None, None)

    def changes(self) -> Iterator[Difference]:
        old, new = self._old.analysis, self._new.analysis
        if old and new:
            yield from self._weak_point_changes(old, new)
        if self._old.cases.standard and self._new.cases.standard:
            changes = list(self._cases())
            yield from changes
            said = {each.case for each in changes}
            for role in self._new.calls_by_role:
                yield from (each for each in self._call_losses(role) if each.case not in said)
        if old and new:
            yield from self._bound_changes(old, new)

    def _weak_point_changes(self, old: Analysis, new: Analysis) -> Iterator[Difference]:
        fatal = old.single_points_of_failure
        yield from self._weak_points(
            Measure.SINGLE_POINTS_OF_FAILURE, fatal, new.single_points_of_failure
        )
        yield from self._weak_points(Measure.FATAL_HANGS, old.fatal_hangs, new.fatal_hangs)
        no_longer_fatal = without(fatal, new.single_points_of_failure)
        # An outage that has become fatal must not also read as one that no longer degrades.
        now_fatal = set(old.degrading_outages) & set(new.single_points_of_failure)
        if set(old.degrading_outages) - now_fatal != set(new.degrading_outages):
            yield from self._weak_points(
                Measure.DEGRADING_OUTAGES,
                old.degrading_outages,
                new.degrading_outages,
                no_longer_fatal,
            )

    def _bound_changes(self, old: Analysis, new: Analysis) -> Iterator[Difference]:
        for figure, (in_all, per_item) in _BOUNDS.items():
            before, after = (x.bounds and x.bounds.in_all(figure) for x in (old, new))
            if before != after:
                change = replace(self._change, measure=in_all, before=before, after=after)
                yield replace(change, is_regression=after is None)
            before, after = (x.bounds and x.bounds.for_each_item(figure) for x in (old, new))
            # Where a bound in all is lost or won, that says it all.
            if before != after and not any(
                x.bounds and figure not in x.bounds.per_item for x in (old, new)
            ):
                change = replace(self._change, measure=per_item, before=before, after=after)
                yield replace(change, is_regression=new.bounds is None)

    def _weak_points(
        self, measure: Measure, old: list[Target], new: list[Target], worse: Iterable[Target] = ()
    ) -> Iterator[Difference]:
        """Yields the difference in one kind of weak point, if there is one.

        `worse` are those that were a worse kind of weak point, and so are no loss.
        """
        if set(old) == set(new):
            return
        known = [*old, *worse]
        gained = without(new, known)
        replacing = maximum_matching(gained, without(known, new), self._replaces)
        targets = tuple(str(each) for each in gained if each not in replacing)
        yield replace(
            self._change,
            measure=measure,
            before=tuple(map(str, old)),
            after=tuple(map(str, new)),
            is_regression=bool(targets),
            targets=targets,
        )

    def _replaces(self, gained: Target, lost: Target) -> bool:
        """Returns whether a gained weak point only takes the place of a lost one.

        One weak point that is mended does not pay for another in a different agent.
        """
        old, new = self._old.users, self._new.users
        if gained.kind is not lost.kind:
            return False
        is_same_agent = bool(old.get(lost, set()) & new.get(gained, set()))
        is_renamed = lost not in new and gained not in old
        # The agent that called it may have been renamed too.
        has_new_agent = not old.get(lost, set()) <= self._new.plan.agents.keys()
        return is_same_agent or is_renamed or has_new_agent

    def _cases(self) -> Iterator[Difference]:
        old, new = self._old, self._new
        cases = old.by_role | new.by_role
        roles = [each for each in cases if old.answer(each) is not new.answer(each)]
        targets = [each for each in roles if isinstance(each, Target)]
        worse = [each for each in targets if new.answer(each).is_worse_than(old.answer(each))]

        def replaces(gained: Target, lost: Target) -> bool:
            is_no_worse = not new.answer(gained).is_worse_than(old.answer(lost))
            return is_no_worse and self._replaces(gained, lost)

        replacing = maximum_matching(worse, without(targets, worse), replaces)
        replaced_roles = set(replacing.values())
        for role in roles:
            replaced = replacing.get(role) if isinstance(role, Target) else None
            before, after = old.answer(replaced or role), new.answer(role)
            if before is after or role in replaced_roles:
                continue
            is_outage = isinstance(role, Target) and role.kind is not TargetKind.AGENT
            yield replace(
                self._change,
                before=before,
                after=after,
                is_regression=after.is_worse_than(before),
                case=cases[role].title,
                targets=(str(role),) if is_outage else (),
            )

    def _call_losses(self, role: str) -> Iterator[Difference]:
        """Yields each call whose fault of this role now gives a worse answer.

        A new call is compared with one that is gone. One that is only added is no loss.
        """
        old, new = self._old.calls_by_role[role], self._new.calls_by_role[role]
        gained, lost = without(new, old), without(old, new)

        def is_alike(now: Target, was: Target) -> bool:
            return now.kind is was.kind

        def is_no_worse(now: Target, was: Target) -> bool:
            return is_alike(now, was) and not new[now].answer.is_worse_than(old[was].answer)

        harmless = maximum_matching(gained, lost, is_no_worse)
        pairs = {each: each for each in new if each in old} | maximum_matching(
            without(gained, harmless), without(lost, harmless.values()), is_alike
        )
        said_already = self._old.answer(role), self._new.answer(role)
        for now, was in pairs.items():
            before, (title, after) = old[was].answer, new[now]
            if after.is_worse_than(before) and (before, after) != said_already:
                yield replace(
                    self._change, before=before, after=after, is_regression=True, case=title
                )


def reach(plan: Plan, subject: Subject) -> list[Subject]:
    """Returns what a subject leads to directly: agents, and the skills that it calls."""
    if subject.kind == "pipeline" and subject.name in plan.pipelines:
        return [Subject("agent", name) for name in plan.pipelines[subject.name].agents]
    if subject.kind == "agent" and (agent := plan.agents.get(subject.name)):
        skills = [Subject("skill", name) for name in agent.called_skills]
        return [*(Subject("agent", name) for name in agent.successors), *skills]
    return []
