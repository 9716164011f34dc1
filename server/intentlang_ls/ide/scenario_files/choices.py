"""The keys and values that may stand at a place, as their types and the program say."""

from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from intentlang_ls.common.config.key_paths import table_at, type_at
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import KeyPath
from intentlang_ls.common.config.value_types import FilePath, MapOf, Name, OneOf, ValueType
from intentlang_ls.common.paths import absolute
from intentlang_ls.ide.completion_item import CompletionKind
from intentlang_ls.ide.scenario_files.descriptions import describe_error, describe_key
from intentlang_ls.ide.scenario_files.section import Section, text_of
from intentlang_ls.ide.scenario_files.surroundings import Surroundings, environments
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.faults import errors_for
from intentlang_ls.scenario.name_checks import known_names
from intentlang_ls.scenario.profile_fit import agent_names, table_names
from intentlang_ls.scenario.targets import Target, TargetKind, TargetType

# A profile may serve many programs, and the names of so many of the nearest are offered.
_MOST_PROGRAMS = 20


class Choice(NamedTuple):
    """A key or a string, without the quotes that TOML may need."""

    text: str
    kind: CompletionKind
    detail: str = ""
    doc: str = ""


def key_choices(section: Section, around: Surroundings, table: KeyPath) -> list[Choice]:
    found = table_at(section.schema, table)
    if isinstance(found, TableOf):
        keys = sorted(found.keys.values(), key=lambda each: not each.is_required)
        return [Choice(k.name, CompletionKind.ATTRIBUTE, doc=describe_key(k)) for k in keys]
    if isinstance(found, MapOf):
        return _choices(found.key, section, around, table)
    return []


def value_choices(section: Section, around: Surroundings, path: KeyPath) -> list[Choice]:
    found = type_at(section.schema, path)
    return _choices(found, section, around, path) if found else []


def _choices(
    wanted: ValueType[Any], section: Section, around: Surroundings, path: KeyPath
) -> list[Choice]:
    if isinstance(wanted, OneOf):
        allowed = _errors_at(section, path) or wanted.choices
        return [Choice(each, CompletionKind.VALUE, doc=describe_error(each)) for each in allowed]
    if isinstance(wanted, FilePath):
        return _files(section, around, text_of(section.at(path)) or "", wanted.suffix)
    if not isinstance(wanted, Name | TargetType):
        return []
    programs = around.programs(section, path)[:_MOST_PROGRAMS]

    def names(kind: str) -> list[str]:
        found = (sorted(_names(section, each, kind, path)) for each in programs)
        return list(dict.fromkeys(name for each in found for name in each if name))

    if isinstance(wanted, Name):
        return [Choice(name, CompletionKind.NAME, wanted.kind) for name in names(wanted.kind)]
    return [
        Choice(str(Target(kind, name)), CompletionKind.NAME)
        for kind in wanted.kinds
        for name in names(kind.names)
    ]


def _errors_at(section: Section, path: KeyPath) -> list[str]:
    """Returns the errors that suit the target, where the path leads to those of one."""
    match path:
        case ["scenario", int(), "fault", int(), "error"]:
            target = Target.parse(text_of(section.at(path[:-1]).child("on")) or "")
            return errors_for(target.kind) if target else []
        case ["skill", _, "errors"]:
            return errors_for(TargetKind.SKILL)
    return []


def _names(section: Section, program: Program, kind: str, path: KeyPath) -> set[str]:
    match path:
        case ["scenario", int(), "route"]:
            agents = map(program.agent_of, program.all("agent"))
            return {each.name for each in agents if each.is_router}
        case ["scenario", int(), "route", str(router)] | ["agent", str(router), "routes"]:
            agent = program.agent(router)
            return set(agent.hand_overs if agent else ())
        case ["agent", str(name), str(key)] if section.is_profile:
            by_key = (agent_names(program, name, x) for x in environments(section, path, program))
            return {known for each in by_key if key in each for known in each[key].known}
    known = table_names if kind == "provider" else known_names
    return {n for each in environments(section, path, program) for n in known(program, kind, each)}


def _files(section: Section, around: Surroundings, written: str, suffix: str) -> list[Choice]:
    """Returns the files and folders in the folder that `written` has reached."""
    prefix = written[: written.rfind("/") + 1]
    entries = []
    with suppress(OSError, ValueError):
        folder = absolute(section.path.parent / PurePosixPath(prefix))
        entries = sorted(
            around.file_system.list_folder(folder), key=lambda e: (e.is_folder, e.name)
        )
    return [
        Choice(f"{prefix}{each.name}/", CompletionKind.FOLDER)
        if each.is_folder
        else Choice(prefix + each.name, CompletionKind.FILE)
        for each in entries
        if each.name.isprintable()
        and not each.name.startswith(".")
        and (each.is_folder or each.name.endswith(suffix))
    ]
