"""Checks the names in a profile against one of the programs that it serves."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.config.origin import Mistake, Mistakes, Origin
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean, nearest
from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.agent import provider_of
from intentlang_ls.model.behaviour import normal_expression
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.name_checks import known_names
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
        match = nearest(target.name, names[target.kind])
        hint = f" Did you mean {quoted(match)}?" if match else ""
        notes.append(f"{place}: this program has no {target.kind} {quoted(target.name)}.{hint}")
    if len(unused) > _MOST_NOTES:
        notes.append(f"{len(unused) - _MOST_NOTES:,} more tables of the profile name nothing here.")
    applies = any(target in present and given_keys(x) for target, x in profile.tables.items())
    if must_apply and not applies:
        raise UserError(
            f"{profile.origin.input.name}: nothing in this profile applies to the program", *notes
        )
    routes = (wrong_weights(program, name, table.origin) for name, table in profile.agent.items())
    Mistakes(chain.from_iterable(routes)).refuse()
    for name, table in profile.agent.items():
        notes += _unused_counts(program, name, table.origin.child("items"))
    return notes


def _unused_counts(program: Program, name: str, items: Origin) -> Iterator[str]:
    """Yields a note for each count of a loop that the agent does not have, or no longer."""
    if agent := program.agent(name):
        known = [loop.collection for loop in agent.loops]
        for collection, count in items.entries():
            if normal_expression(collection) not in known:
                place, hint = items.input.place(count.path), did_you_mean(collection, known)
                yield f"{place}: {quoted(name)} has no loop over {code(collection)}. {hint}".strip()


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
