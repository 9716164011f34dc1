"""Finds the mistakes of a profile, and its tables that apply to no program."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from intentlang_ls.common.config.origin import KeyPath, Mistake, Mistakes
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import listed, quoted
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.needs import NeedKind
from intentlang_ls.ide.scenario_files.scenario_checks import ProgramChecks
from intentlang_ls.ide.scenario_files.section import Section
from intentlang_ls.ide.scenario_files.surroundings import Surroundings, environments
from intentlang_ls.model.agent import provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.name_checks import is_among
from intentlang_ls.scenario.profile import Profile, profile_at
from intentlang_ls.scenario.profile_fit import table_names, unused_names, wrong_weights
from intentlang_ls.scenario.targets import Target, TargetKind


def profile_mistakes(section: Section, programs: list[Program]) -> list[Mistake]:
    """Returns the mistakes of a profile.

    Routes are wrong if they fit none of the programs that have their agent.
    """
    mistakes = Mistakes()
    with mistakes.collected():
        profile_at(section.top)
    for name, table in section.top.child("agent").entries():
        holders = (each for each in programs if each.declares("agent", name))
        verdicts = (list(wrong_weights(each, name, table)) for each in holders)
        fewest = min(verdicts, key=len, default=None)
        mistakes += fewest or []
    return mistakes


def unused_entries(section: Section, programs: list[Program]) -> Iterator[Mistake]:
    """Yields the names inside tables that no program uses, of those that the table applies to."""
    findings = [
        (program, {each.origin.path: each for each in unused_names(program, section.top, name)})
        for program in programs
        for name in environments(section, (), program)
    ]
    for path, mistake in {path: x for _, found in findings for path, x in found.items()}.items():
        if all(
            path in found
            for program, found in findings
            if path[0] != "agent" or program.declares("agent", str(path[1]))
        ):
            yield mistake


def unused_tables(section: Section, programs: list[Program]) -> Iterator[Mistake]:
    for kind, name, origin, *_ in section.mentions() if programs else ():
        is_backtest = origin.path[0] == "backtest"
        if len(origin.path) != 2 and not is_backtest:
            continue  # It is a name inside a table.
        known: set[str] = set()
        for program in programs:
            for environment in environments(section, origin.path, program):
                known.update(table_names(program, kind, environment))
            if is_among(kind, name, known):
                break
        else:
            problem = f"There is no {kind} {quoted(name)} in {_named(programs)}, so this is unused."
            yield Mistake(origin, f"{problem} {did_you_mean(name, known)}")
            continue
        agents = (each.agent(name) for each in programs if kind == "agent")
        has_items = section.top.child(kind).child(name).has("items")
        if (
            origin.path[0] == "agent"
            and not has_items
            and all(each.script is not None for each in agents if each)
        ):
            yield Mistake(origin, f"{quoted(name)} calls no model, so its table is unused.")


def _named(programs: list[Program]) -> str:
    roots = [relative(each.root.path) for each in programs if each.root.path]
    return listed(roots) if 0 < len(roots) <= 3 else "the programs of this profile"


def missing_prices(section: Section, around: Surroundings) -> Iterator[Mistake]:
    """Yields the prices that a `max_mean_cost` needs, at the tables that should have them."""
    try:
        profile = replace(profile_at(section.top), path=section.path)
    except UserError:
        return
    for user in around.users_of(section.path) if section.draft.error is None else ():
        by_table = defaultdict(list)
        for target in _unpriced(user, around, section.path, profile):
            by_table[_table_of(profile, target)].append(quoted(target))
        for table, targets in by_table.items():
            message = (
                f"There is no `price` with `tokens` for {listed(targets, 'and')}, so "
                f"`max_mean_cost` in {relative(user.path)} may be undecided."
            )
            yield Mistake(section.at(table), message)


def _unpriced(
    user: ScenarioDocument, around: Surroundings, path: Path, profile: Profile
) -> list[str]:
    try:
        checks = ProgramChecks(user.head, around)
    except UserError:
        return []
    needs = (each for each in user.needs if each.kind is NeedKind.PRICES)
    gaps = (checks.price_gap(each, profile) for each in needs if path in user.profiles_of([each]))
    return sorted({target for gap in gaps if gap for target in gap.targets})


def _table_of(profile: Profile, written: str) -> KeyPath:
    """Returns the narrowest table that covers a target, or else the top of the profile."""
    target = Target.parse(written)
    covering = [target] if target else []
    if target and target.kind is TargetKind.MODEL:
        covering.append(Target(TargetKind.PROVIDER, provider_of(target.name)))
    tables = (profile.tables[each].origin.path for each in covering if each in profile.tables)
    return next(tables, ())
