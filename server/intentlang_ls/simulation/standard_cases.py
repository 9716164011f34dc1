"""The outages that everybody should have tried."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.limits import MAX_EVENTS
from intentlang_ls.scenario.profile import median_profile
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.engine.simulator import simulate
from intentlang_ls.simulation.engine.state import TooManyEvents
from intentlang_ls.simulation.events import CallStarted
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RunResult
from intentlang_ls.simulation.steering import alternatives

# The cases of all agents together stay linear in their number, even along one long chain.
_EVENTS_TO_START_WITH = 10 * MAX_EVENTS
_EVENTS_PER_SUBJECT = 150


class StandardCase(NamedTuple):
    """A scenario with at most one fault, steered to where that fault fires, and its run."""

    scenario: Scenario
    # None where the run met the limit on events.
    run: RunResult | None


def standard_cases(plan: Plan, scenario: Scenario, progress: Progress) -> list[StandardCase]:
    """Returns the cases of each of the plan's subjects, without their events.

    A profile lends them its median latencies and its prices, so that only a case's fault fails.
    """
    plan = replace(plan, profile=plan.profile and median_profile(plan.profile))
    runner, cases = CaseRunner(plan, progress), []
    for number, subject in enumerate(plan.subjects):
        runner.subjects_done = number
        for steered, run in runner.cases(scenario.sent_to(subject)):
            cases.append(StandardCase(steered, run and replace(run, events=[])))
    return cases


class CaseRunner:
    """Finds and runs the cases of one plan, within a budget of events."""

    def __init__(self, plan: Plan, progress: Progress, extra_events: int = 0) -> None:
        self._plan = plan
        self._progress = progress
        self.subjects_done = 0
        self._budget = _EVENTS_TO_START_WITH + _EVENTS_PER_SUBJECT * len(plan.subjects)
        self._budget += extra_events
        # The agents that pass a request to each agent, and those that call each target.
        self._callers: defaultdict[str, list[str]] = defaultdict(list)
        self._users: defaultdict[Target, list[str]] = defaultdict(list)
        self._targets = {name: list(agent.targets()) for name, agent in plan.agents.items()}
        for name, agent in plan.agents.items():
            for successor in agent.successors:
                self._callers[successor].append(name)
            for target in self._targets[name]:
                self._users[target].append(name)
        self._upstream: dict[Target, set[str]] = {}

    def cases(self, scenario: Scenario) -> Iterator[StandardCase]:
        healthy = self._run(scenario)
        yield healthy
        if healthy.run is None:
            return
        for fault in _agent_faults(scenario, healthy.run):
            yield self._run(replace(scenario, faults=(fault,)))
        for target in self._dependencies(scenario):
            outage = replace(scenario, faults=(Fault(on=target, error="unavailable"),))
            if worst := self._worst_case(outage, target):
                yield worst

    def call_cases(self, scenario: Scenario) -> Iterator[StandardCase]:
        """Yields cases for each call that a subject or its delegates make, on any route or branch.

        The call is healthy, meets one transient error, or for an agent a lasting outage. The
        standard cases try those only on the route that a request takes by default.
        """
        agents = self._plan.agents

        def passes_on_to(name: str) -> Sequence[str]:
            """Returns whom to follow. Past a delegate that calls a model, its own cases do."""
            is_open = name == scenario.agent or agents[name].script is not None
            return agents[name].hand_overs if is_open else ()

        near = reachable(self._plan.entry_agents(scenario.require_subject()), passes_on_to)
        for target in dict.fromkeys(each for name in near for each in self._targets[name]):
            for fault in _call_faults(target):
                if worst := self._worst_case(replace(scenario, faults=(fault,)), target):
                    yield worst

    def _run(self, scenario: Scenario) -> StandardCase:
        self._progress(self.subjects_done, len(self._plan.subjects))
        try:
            run = simulate(self._plan, scenario)
        except TooManyEvents:
            run = None
        self._budget -= len(run.events) if run else MAX_EVENTS
        if self._budget < 0:
            raise UserError("the standard cases are too long to run; name an agent and a fault")
        return StandardCase(scenario, run)

    def _dependencies(self, scenario: Scenario) -> list[Target]:
        """Returns the providers, and then the skills, that some route or branch may call."""
        starts = self._plan.entry_agents(scenario.require_subject())
        reached = reachable(starts, lambda name: self._plan.agents[name].hand_overs)
        targets = dict.fromkeys(each for name in reached for each in self._targets[name])
        kinds = TargetKind.PROVIDER, TargetKind.SKILL
        return [each for kind in kinds for each in targets if each.kind is kind]

    def _worst_case(self, outage: Scenario, target: Target) -> StandardCase | None:
        """Finds a route on which the outage is fatal, else degrades the answer, else is met."""
        survived = degraded = None
        for case in self._each_route(outage, target):
            if case.run is None or (
                case.run.fired[0] and case.run.last.outcome is not Outcome.SUCCESS
            ):
                return case
            if case.run.fired[0]:
                survived = survived or case
                if case.run.last.is_degraded:
                    degraded = degraded or case
        return degraded or survived

    def _leading_to(self, target: Target) -> set[str]:
        """Returns the agents from which a request can come to a call of `target`."""
        if target not in self._upstream:
            self._upstream[target] = set(reachable(self._users[target], self._callers.__getitem__))
        return self._upstream[target]

    def _each_route(self, scenario: Scenario, target: Target) -> Iterator[StandardCase]:
        """Runs the scenario, and then once more for each route and branch towards `target`."""
        upstream = self._leading_to(target)
        tried: set[Hashable] = set()
        pending = deque([scenario])
        while pending:
            case = self._run(pending.popleft())
            yield case
            events = case.run.events if case.run else ()
            visited = {each.agent.name: each.agent for each in events if each.agent}
            for agent in (each for name, each in visited.items() if name in upstream):
                for alternative in alternatives(agent, case.scenario, upstream):
                    if alternative.id not in tried and alternative.scenario is not case.scenario:
                        pending.append(alternative.scenario)
                    tried.add(alternative.id)


def _agent_faults(scenario: Scenario, healthy: RunResult) -> Iterator[Fault]:
    """Yields faults for the agents whose models a healthy request calls.

    For a gateway, that is its delegate.
    """
    callers = list(
        dict.fromkeys(
            Target(TargetKind.AGENT, event.agent.name)
            for event in healthy.events
            if event.agent
            and isinstance(event.detail, CallStarted)
            and event.detail.target.kind is TargetKind.MODEL
        )
    )
    for first in callers[:1]:
        yield Fault(on=first, error="rate_limit", times=1)
        for error in "unavailable", "timeout", "auth", "prompt_too_long":
            yield Fault(on=first, error=error)
    if scenario.pipeline:
        yield from (Fault(on=other, error="unavailable") for other in callers[1:])


def _call_faults(target: Target) -> Iterator[Fault]:
    if target.kind in (TargetKind.AGENT, TargetKind.SKILL):
        # A fault without an effect still fires, and so steers a healthy request to the call.
        yield Fault(on=target)
        yield Fault(on=target, error="rate_limit", times=1)
    if target.kind is TargetKind.AGENT:  # A skill's outage is among the standard cases.
        yield Fault(on=target, error="unavailable")
