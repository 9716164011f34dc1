"""Computes the call hierarchy, which shows who falls back or delegates to whom."""

from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.common.text import listed, quoted
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.names import (
    Occurrence,
    all_occurrences,
    definitions,
    occurrence_at,
    occurrences_in,
)
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.project import Project
from intentlang_ls.model.source import Declaration, Span

_CALLING_NODES = ("fallback", "delegate", "agent", "override")


class Call(NamedTuple):
    """One place where an agent or pipeline names an agent to pass a request to."""

    # This is in the caller's file: the caller's own name stands for an override in another.
    span: Span
    # This says that the call is ignored, or made only in some environments. Else it is empty.
    remark: str


# This maps each caller or callee to the calls between the two.
Calls = dict[Declaration, list[Call]]


def callables_at(cursor: Cursor) -> list[Declaration]:
    target = occurrence_at(cursor)
    if target and target.kind in ("agent", "pipeline"):
        return [each.owner for each in definitions(cursor.project, target)]
    around = cursor.declaration if cursor.ancestry() else None
    return [around] if around and around.name and around.kind in ("agent", "pipeline") else []


def callers(project: Project, callee: Declaration) -> Calls:
    own = next(occurrences_in(callee), None)
    mentions = all_occurrences(project, own) if own and callee.kind == "agent" else ()
    candidates = dict.fromkeys(
        caller for each in mentions if _is_call(each) for caller in _makers_of(project, each)
    )
    found = {
        caller: [call for each, call in _calls(project, caller) if each.name == callee.name]
        for caller in candidates
    }
    return {caller: calls for caller, calls in found.items() if calls}


def callees(project: Project, caller: Declaration) -> Calls:
    calls: Calls = {}
    for occurrence, call in _calls(project, caller):
        for definition in definitions(project, occurrence):
            calls.setdefault(definition.owner, []).append(call)
    return calls


def remark_on(calls: list[Call]) -> str:
    """Returns what to say of the calls between two agents: nothing if one is always made."""
    remarks = dict.fromkeys(each.remark for each in calls)
    return "" if "" in remarks else "; ".join(remarks)


def _is_call(occurrence: Occurrence) -> bool:
    is_reference = occurrence.kind == "agent" and not occurrence.declares
    return is_reference and occurrence.node.kind in _CALLING_NODES


def _makers_of(project: Project, call: Occurrence) -> Iterator[Declaration]:
    """Yields who makes a call. An override's call is made by the agent that it applies to."""
    owner = call.owner
    if owner.kind != "environment":
        yield owner
        return
    for program in project.programs_of(owner.file):
        for name, overrides in program.overlays(owner).items():
            if call.node in overrides and (agent := program.resolve("agent", name)):
                yield agent


def _calls(project: Project, caller: Declaration) -> Iterator[tuple[Occurrence, Call]]:
    written = list(occurrences_in(caller))
    variants: dict[Declaration | None, Agent] = {}
    for program in project.programs_of(caller.file) if caller.kind == "agent" else ():
        variants[None] = program.agent_of(caller)
        if program.resolve("agent", caller.name) is not caller:
            continue
        for environment in program.environments_of(caller.name):
            if environment not in variants:
                variants[environment] = program.agent_of(caller, environment)
                overrides = program.overlays(environment)[caller.name]
                written += (each for each in occurrences_in(environment) if each.node in overrides)
    for each in filter(_is_call, written):
        span = each.span if each.span.file is caller.file else caller.name_span
        yield each, Call(span, _remark(each, variants) if variants else "")


def _remark(call: Occurrence, variants: dict[Declaration | None, Agent]) -> str:
    """Returns a note on a call that is ignored or only sometimes made, or else "".

    `variants` holds the caller in each environment, and under None as it is declared.
    """
    if call.node.kind == "delegate":
        agent = variants[None]
        is_rule = any(rule.node is call.node for rule in agent.delegates)
        return "ignored delegate" if is_rule and not agent.is_router else ""
    in_effect = [
        environment
        for environment, agent in variants.items()
        if agent.falls_back_to and agent.fallback.node is call.node
    ]
    if None in in_effect:
        return ""
    names = [quoted(environment.name) for environment in in_effect if environment]
    return f"fallback in {listed(names, 'and')}" if names else "ignored fallback"
