"""What a dry-run view can offer of a program even while that has errors."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.paths import relative
from intentlang_ls.model.agent import model_id, provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.reports.types.forms import Rename
from intentlang_ls.scenario.name_checks import known_names
from intentlang_ls.scenario.paths import PROFILE_SUFFIX
from intentlang_ls.workspace.file_system import FileSystem

_DECLARED_KINDS = "agent", "pipeline", "skill", "environment"


def names_by_kind(program: Program, environment: str) -> dict[str, list[str]]:
    models = known_names(program, "model", environment)
    return {kind: [each.name for each in program.all(kind)] for kind in _DECLARED_KINDS} | {
        "model": sorted(set(map(model_id, models))),
        "provider": sorted(set(map(provider_of, models))),
    }


def renames(
    before: Mapping[str, Sequence[str]], now: Mapping[str, Sequence[str]]
) -> Iterator[Rename]:
    """A name counts as renamed where it alone has gone, and one other of its kind has come."""
    for kind in before.keys() & now.keys():
        match [*{*before[kind]} - {*now[kind]}], [*{*now[kind]} - {*before[kind]}]:
            case [old], [new]:
                yield Rename(kind=kind, old=old, new=new)


def profiles_near(folder: Path, roots: Sequence[Path], file_system: FileSystem) -> list[str]:
    """Looks in `folder`, in its own folders, and above it as far as the workspace reaches."""
    below = [folder / name for name in _names_in(folder, file_system, are_folders=True)]
    above = [each for each in folder.parents if any(map(each.is_relative_to, roots))]
    return [
        relative(place / name, folder)
        for place in (folder, *below, *above)
        for name in _names_in(place, file_system, are_folders=False)
        if name.endswith(PROFILE_SUFFIX)
    ]


def _names_in(folder: Path, file_system: FileSystem, *, are_folders: bool) -> list[str]:
    with suppress(OSError):  # A folder that cannot be read offers nothing.
        entries = file_system.list_folder(folder)
        return sorted(each.name for each in entries if each.is_folder == are_folders)
    return []
