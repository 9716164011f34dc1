"""The outages that everybody should have tried."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import shorten
from intentlang_ls.model.agent import provider_of
from intentlang_ls.simulation.engine import simulate
from intentlang_ls.simulation.faults import Fault
from intentlang_ls.simulation.limits import MAX_EVENTS
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sampling import Progress
from intentlang_ls.simulation.scenario import Scenario
from intentlang_ls.simulation.state import TooManyEvents
from intentlang_ls.simulation.trace import Kind, Trace

# The cases of all agents together stay linear in their number, even along one long chain.
_EVENTS_TO_START_WITH = 10 * MAX_EVENTS
_EVENTS_PER_SUBJECT = 150


class Case(NamedTuple):
    kind: str
    name: str
    title: str
    # As a scenario spells them.
    faults: list[dict[str, Any]]
    # Without its events. None where it ran into the limit on those.
    trace: Trace | None


def standard_cases(plan: Plan, scenario: Scenario, progress: Progress) -> list[Case]:
    cases = []
    budget = _EVENTS_TO_START_WITH + _EVENTS_PER_SUBJECT * len(plan.subjects)
    for number, (kind, name) in enumerate(plan.subjects):
        subject = (
            replace(scenario, pipeline=name)
            if kind == "pipeline"
            else replace(scenario, agent=name)
        )
        healthy = _run(plan, subject, [])
        for title, faults in [("healthy", []), *(_outages(subject, healthy) if healthy else ())]:
            progress(number, len(plan.subjects))
            trace = _run(plan, subject, faults) if faults else healthy
            budget -= len(trace.events) if trace else MAX_EVENTS
            if budget < 0:
                raise UserError("the standard cases are too long to run; name an agent and a fault")
            cases.append(Case(kind, name, title, faults, trace and trace._replace(events=[])))
    return cases


def _run(plan: Plan, scenario: Scenario, faults: list[dict[str, Any]]) -> Trace | None:
    try:
        return simulate(plan, replace(scenario, faults=tuple(Fault(**each) for each in faults)))
    except TooManyEvents:
        return None


def _outages(scenario: Scenario, healthy: Trace) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """They hit what a healthy request calls, which for a gateway is its delegate."""
    calls = [each for each in healthy.events if each.kind is Kind.CALL_START]
    asked = [each for each in calls if each.target.startswith("model:")]
    callers = list(dict.fromkeys(each.agent for each in asked))
    for caller in callers[:1]:
        on, where = f"agent:{caller}", "" if caller == scenario.agent else f" in {shorten(caller)}"
        yield f"one transient error{where}", [{"on": on, "error": "rate_limit", "times": 1}]
        yield f"a lasting outage{where}", [{"on": on, "error": "unavailable"}]
        yield f"a hang{where}", [{"on": on, "error": "timeout"}]
        yield f"a bad key{where}", [{"on": on, "error": "auth"}]
    for caller in callers[1:] if scenario.pipeline else ():
        yield (
            f"a lasting outage in {shorten(caller)}",
            [{"on": f"agent:{caller}", "error": "unavailable"}],
        )
    providers = [f"provider:{provider_of(each.target.removeprefix('model:'))}" for each in asked]
    skills = [each.target for each in calls if each.target.startswith("skill:")]
    for target in dict.fromkeys(providers + skills):
        yield (
            f"{shorten(target.replace(':', ' ', 1))} down",
            [{"on": target, "error": "unavailable"}],
        )
