"""Checks the names in a profile against one of the programs that it serves."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.config.origin import Mistake, Mistakes, Origin
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean, nearest
from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.agent import provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.name_checks import is_among, known_names
from intentlang_ls.scenario.profile import Profile
from intentlang_ls.scenario.targets import DEPENDENCIES, Target, TargetKind

_MOST_NOTES = 10
_KINDS = (*DEPENDENCIES, TargetKind.AGENT)


def table_names(program: Program, kind: str, environment: str) -> Collection[str]:
    """Returns the names for which a table of this kind may apply to the program."""
    if kind == TargetKind.PROVIDER:
        return set(map(provider_of, known_names(program, "model", environment)))
    return known_names(program, kind, environment)


def unused_table_notes(
    program: Program, profile: Profile, environment: str, *, must_apply: bool = True
) -> list[str]:
    """Returns a note for each table of the profile that names nothing in the program.

    Raises `UserError` where `routes` names no delegate, or with `must_apply` no table applies.
    """
    names = {kind: table_names(program, kind, environment) for kind in _KINDS}
    present = {Target(kind, name) for kind, known in names.items() for name in known}
    # An agent's table covers its model calls, and an `on input` block has only loops.
    scripted = {
        Target(TargetKind.AGENT, name)
        for name, table in profile.agent.items()
        if (agent := program.agent(name)) and agent.script is not None and not table.items
    }
    present -= scripted
    unused = [target for target in profile.tables if target not in present]
    notes = []
    for target in unused[:_MOST_NOTES]:
        place = profile.origin.input.place(profile.tables[target].origin.path)
        if target in scripted:
            notes.append(f"{place}: {quoted(target.name)} calls no model, so its table is unused.")
            continue
        hint = _renaming_hint(target, names[target.kind], profile)
        notes.append(f"{place}: this program has no {target.kind} {quoted(target.name)}.{hint}")
    if len(unused) > _MOST_NOTES:
        notes.append(f"{len(unused) - _MOST_NOTES:,} more tables of the profile name nothing here.")
    notes += (
        f"{profile.origin.input.place(each.origin.path)}: {each.message}"
        for each in islice(unused_names(program, profile.origin, environment), _MOST_NOTES)
    )
    described = (target for target, table in profile.tables.items() if given_keys(table))
    if must_apply and present.isdisjoint(chain(described, *(x.on for x in profile.incidents))):
        raise UserError(
            f"{profile.origin.input.name}: nothing in this profile applies to the program", *notes
        )
    routes = (wrong_weights(program, name, table.origin) for name, table in profile.agent.items())
    Mistakes(chain.from_iterable(routes)).refuse()
    return notes


def _renaming_hint(unused: Target, names: Collection[str], profile: Profile) -> str:
    """Names what an unused table may be meant for, among the names that have none."""
    lacking = (name for name in names if Target(unused.kind, name) not in profile.tables)
    match = nearest(unused.name, lacking)
    if match is None:
        return ""
    # Different models have similar names, and a renamed table would lend one the other's figures.
    if unused.kind is TargetKind.MODEL:
        return f" Rename the table only if {quoted(match)} is the same model."
    return f" Did you mean {quoted(match)}?"


def unused_names(program: Program, top: Origin, environment: str) -> Iterator[Mistake]:
    """Finds the names inside a profile's tables that have no effect on this program."""
    names = {kind: table_names(program, kind, environment) for kind in DEPENDENCIES}
    for incident in top.child("incident").items():
        for text, entry in incident.child("on").entries():
            target = Target.parse(text)
            if target and target.kind in names:
                kind, known = target.kind, names[target.kind]
                if not is_among(kind, target.name, known):
                    problem = f"The program has no {kind} {quoted(target.name)} for this incident."
                    hint = did_you_mean(target.name, known)
                    yield Mistake(replace(entry, value=text), f"{problem} {hint}".strip())
    for name, table in top.child("agent").entries():
        for key, names_of_key in agent_names(program, name, environment).items():
            yield from _not_among(names_of_key, name, table.child(key))


class Names(NamedTuple):
    """The names of one kind that an agent has."""

    kind: str
    known: Collection[str]


def agent_names(program: Program, name: str, environment: str) -> dict[str, Names]:
    """Returns the names that may stand under each key of an agent's table."""
    declaration = program.resolve("agent", name)
    if declaration is None:
        return {}
    agent = program.agent_of(declaration, program.resolve("environment", environment))
    skills = Names("skill", agent.called_skills)
    return {
        "items": Names("collection", [loop.collection for loop in agent.loops]),
        "latency_on": Names("model", agent.models.value),
        "skills": skills,
        "most_calls": skills,
    }


def _not_among(names: Names, agent: str, table: Origin) -> Iterator[Mistake]:
    kind, known = names
    for text, entry in table.entries():
        if not is_among(kind, text, known):
            lacks = f"loop over {code(text)}" if kind == "collection" else f"{kind} {quoted(text)}"
            message = f"{quoted(agent)} has no {lacks}. {did_you_mean(text, known)}"
            yield Mistake(replace(entry, value=text), message.strip())


def wrong_weights(program: Program, name: str, table: Origin) -> Iterator[Mistake]:
    """Checks the `routes` in the table of the agent with this name."""
    agent, routes = program.agent(name), table.child("routes")
    if agent is None or routes.value is None:
        return
    if not agent.is_router:
        yield routes.mistake(
            f"cannot steer {quoted(name)}, which does not hand over by `delegate` rules"
        )
        return
    for delegate, weight in routes.entries():
        if delegate not in agent.hand_overs:
            hint = did_you_mean(delegate, agent.hand_overs)
            key = replace(weight, value=delegate)
            yield key.mistake(f"names no delegate of {quoted(name)}. {hint}")
