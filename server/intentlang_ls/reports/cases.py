"""The standard cases in words."""

from dataclasses import replace

from intentlang_ls.common.config.keys import write_table
from intentlang_ls.common.text import shorten
from intentlang_ls.reports.types.runs import CaseReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.reports.verdicts import run_tone, run_verdict
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import TargetKind
from intentlang_ls.simulation.standard_cases import StandardCase

_AGENT_TITLES = {
    "rate_limit": "one transient error",
    "unavailable": "a lasting outage",
    "timeout": "a hang",
    "auth": "a bad key",
    "prompt_too_long": "a prompt that is too long",
}


def case_report(case: StandardCase, asked: Scenario) -> CaseReport:
    """Returns the report of a case. `asked` is the scenario that the cases were made from."""
    scenario, run = case
    subject = scenario.require_subject()
    unfinished = CaseReport(
        kind=subject.kind,
        name=subject.name,
        case=case_title(scenario),
        faults=list(map(write_table, scenario.faults)),
        route=dict(scenario.route),
        assume=dict(scenario.assume),
        via=_via(scenario, asked),
        verdict="Runs into the limit on events.",
        tone=Tone.BAD,
    )
    if run is None:
        return unfinished
    return replace(
        unfinished,
        outcome=run.last.outcome,
        error=run.last.error,
        served_by=run.last.served_by,
        attempts=run.attempts,
        model_calls=run.model_calls,
        elapsed_ms=run.elapsed_ms,
        endless=run.is_endless or None,
        degraded=run.last.is_degraded,
        verdict=run_verdict(run),
        tone=run_tone(run),
    )


def case_title(scenario: Scenario) -> str:
    if not scenario.faults:
        return "healthy"
    target, error = scenario.faults[0].on, scenario.faults[0].error
    name = shorten(f"{target.kind} {target.name}")
    if not error:
        return f"a healthy call of {name}"
    if target.kind is not TargetKind.AGENT:
        return f"{name} down" if error == "unavailable" else f"{_AGENT_TITLES[error]} in {name}"
    where = "" if target.name == scenario.agent else f" in {shorten(target.name)}"
    return _AGENT_TITLES[error] + where


def _via(steered: Scenario, asked: Scenario) -> str:
    """Words the routes and branches that a case takes in place of the scenario's own."""
    routes = [
        f"{shorten(agent)} → {shorten(delegate)}"
        for agent, delegate in steered.route.items()
        if asked.route.get(agent) != delegate
    ]
    branches = [
        f"{'if' if holds else 'unless'} {shorten(condition)}"
        for condition, holds in steered.assume.items()
        if asked.assume.get(condition) != holds
    ]
    return ", ".join(routes + branches)
