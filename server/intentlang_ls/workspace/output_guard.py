"""Keeps a command's output out of the user's programs, scenarios, profiles and settings.

Whatever writes to a path that it has not read as its input asks `guard_output` before it starts.
"""

import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import real_path, relative
from intentlang_ls.scenario.paths import PROFILE_SUFFIX, SCENARIO_SUFFIX
from intentlang_ls.workspace.files import open_regular_file
from intentlang_ls.workspace.settings import FILE_NAMES


class UserFile(StrEnum):
    """A kind of file that the user writes, and that only an output of that kind may change."""

    PROGRAM = "a program"
    SCENARIOS = "a scenario file"
    PROFILE = "a profile"
    SETTINGS = "a settings file"


_SUFFIXES = {
    ".ias": UserFile.PROGRAM,
    SCENARIO_SUFFIX: UserFile.SCENARIOS,
    PROFILE_SUFFIX: UserFile.PROFILE,
}
_OPENING_BYTES = 2**16
# What each kind opens with, after its comments and its keys of one line.
_PREAMBLE = r"(?:\s|(?:#|//|(?:version|source|profile)\s*=).*)*+"
_OPENINGS = {
    UserFile.PROGRAM: r'(?:package|import|agent|prompt|skill|pipeline)\s+"',
    UserFile.SCENARIOS: r"\[\[\s*scenario\s*\]\]|scenario\s*=",
    UserFile.PROFILE: r"\[?\s*(?:provider|model|skill|agent)\s*[.\]=]",
    UserFile.SETTINGS: r"\[?\s*(?:exclude|rules|breakers|diff|tool|project|build-system)\s*[.\]=]",
}


def guard_output(path: Path, writer: str, made_for: UserFile | None = None) -> None:
    """Raises `UserError` if `path` is one of the user's files, of another kind than `made_for`.

    `writer` is the option or the command, as the message names it. A name counts even if the file
    is new, in any letter case and behind a symbolic link. Content counts too, since a hard link
    or a profile can have any name.
    """
    target = real_path(path)
    for kind, how in (
        (_kind_by_name(path), "is the name of"),
        (_kind_by_name(target), f"leads to {relative(target)}, which is"),
        (_kind_by_content(path), "holds the text of"),
    ):
        if kind not in (None, made_for):
            raise UserError(f"{relative(path)}: {how} {kind}, so {writer} will not write to it")


def _kind_by_name(path: Path) -> UserFile | None:
    name = path.name.lower()
    if name in FILE_NAMES:
        return UserFile.SETTINGS
    return next((kind for suffix, kind in _SUFFIXES.items() if name.endswith(suffix)), None)


def _kind_by_content(path: Path) -> UserFile | None:
    with suppress(OSError), open_regular_file(path) as file:
        text = file.read(_OPENING_BYTES).decode("utf-8-sig", errors="replace")
        for kind, opening in _OPENINGS.items():
            if re.match(f"{_PREAMBLE}(?:{opening})", text):
                return kind
    return None
