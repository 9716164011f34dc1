"""What git ignores.

Git itself is never run. CI images often lack it, it refuses a checkout that another user owns, and
a repository's configuration can make it run programs.
"""

import configparser
import os
import unicodedata
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.git_index import indexed_paths
from intentlang_ls.workspace.patterns import Patterns


class Repository:
    """A clone, a linked work tree or a submodule."""

    def __init__(self, file_system: FileSystem, root: Path) -> None:
        self._file_system = file_system
        self.root = root
        # In a linked work tree or a submodule, `.git` is a file that names the real folder.
        git_folder = _text(file_system, root / ".git").removeprefix("gitdir:").strip()
        self._own = root / (git_folder or ".git")
        self._shared = self._own / _text(file_system, self._own / "commondir").strip()
        # Git follows HOME on Windows too, where Python does not.
        home = Path(os.environ.get("HOME") or os.path.expanduser("~"))  # noqa: PTH111
        personal = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "git"
        config_files = [personal / "config", home / ".gitconfig", self._shared / "config"]
        config = _config(file_system, config_files)
        self.ignores_case = config.get("core.ignorecase", "").lower() in ("true", "yes", "on", "1")
        self._hash_bytes = 32 if config.get("extensions.objectformat") == "sha256" else 20
        excludes_file = config.get("core.excludesfile", str(personal / "ignore"))
        if excludes_file.startswith("~/"):
            excludes_file = str(home / excludes_file.removeprefix("~/"))
        self._excludes_file = root / os.path.expanduser(excludes_file)  # noqa: PTH111

    def excludes(self) -> tuple[Patterns, ...]:
        """Returns the user's own patterns, and then those of `.git/info/exclude`."""
        files = self._excludes_file, self._shared / "info" / "exclude"
        return tuple(
            _patterns(self.root, _text(self._file_system, file), self.ignores_case)
            for file in files
        )

    def tracks(self, path: Path) -> bool:
        """Returns whether the index holds this path, or anything under it."""
        return self._key(path.relative_to(self.root).as_posix()) in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        tracked = set()
        for path in indexed_paths(self._file_system, self._own / "index", self._hash_bytes):
            key = self._key(path.decode(errors="surrogateescape"))
            while key and key not in tracked:
                tracked.add(key)
                key = key.rpartition("/")[0]
        return tracked

    def _key(self, name: str) -> str:
        """Normalizes a name, since on macOS the index and the disk may compose accents apart."""
        return unicodedata.normalize("NFC", name.lower() if self.ignores_case else name)


class Ignores(NamedTuple):
    """The ignore patterns that hold inside one folder."""

    file_system: FileSystem
    repository: Repository | None = None
    # A later file overrides an earlier one.
    files: tuple[Patterns, ...] = ()
    # No `!` line takes anything back from an ignored folder. Only tracked files count there.
    is_ignored_folder: bool = False

    @classmethod
    def above(cls, file_system: FileSystem, top: Path, root: Path | None) -> "Ignores":
        """Returns what a search of `top` starts with, in the repository at `root`.

        Whoever names a folder wants it searched, even where a pattern further up ignores it.
        """
        if root is None or root == top:
            return cls(file_system)
        ignores = cls(file_system)
        for folder in reversed(top.parents):
            if folder.is_relative_to(root):
                ignores = ignores.inside(folder, is_root=folder == root, has_gitignore=True)
        kept = ignores.files
        if ignores._matches(top, is_folder=True):
            kept = tuple(each for each in kept if not each.excludes(top, is_folder=True))
        return cls(
            file_system, ignores.repository, tuple(each for each in kept if not each.empties(top))
        )

    def inside(self, folder: Path, *, is_root: bool, has_gitignore: bool) -> "Ignores":
        """Returns what holds in a subfolder. A nested repository starts afresh with its own."""
        repository, files, is_ignored = self.repository, self.files, False
        if is_root:
            repository = Repository(self.file_system, folder)
            files = repository.excludes()
        else:
            is_ignored = self._matches(folder, is_folder=True)
        # Git does not follow a `.gitignore` that is a symbolic link.
        if has_gitignore and not self.file_system.is_link(file := folder / ".gitignore"):
            ignore_case = repository is not None and repository.ignores_case
            files = (*files, _patterns(folder, _text(self.file_system, file), ignore_case))
        return Ignores(self.file_system, repository, files, is_ignored)

    def hides(self, path: Path, is_folder: bool) -> bool:
        """Returns whether git ignores the path. Patterns do not apply to what it tracks."""
        if not self._matches(path, is_folder):
            return False
        return not (self.repository and self.repository.tracks(path))

    def _matches(self, path: Path, is_folder: bool) -> bool:
        verdicts = (each.verdict(path, is_folder) for each in reversed(self.files))
        return self.is_ignored_folder or next((v for v in verdicts if v is not None), False)


def _text(file_system: FileSystem, path: Path) -> str:
    """Returns a file's text. As in git, a file that cannot be read counts as empty."""
    with suppress(UserError, ValueError):
        text = file_system.read_bytes(path).decode("utf-8-sig", "surrogateescape")
        return text.replace("\r\n", "\n")
    return ""


def _patterns(folder: Path, text: str, ignore_case: bool) -> Patterns:
    return Patterns(folder, text.removesuffix("\r").split("\n"), ignore_case=ignore_case)


def _config(file_system: FileSystem, files: list[Path]) -> dict[str, str]:
    """Returns values by their lower-case dotted name. Later files win; includes are not read."""
    values = {}
    for file in files:
        parser = configparser.RawConfigParser(
            strict=False, allow_no_value=True, delimiters=["="], inline_comment_prefixes=["#", ";"]
        )
        with suppress(configparser.Error):
            parser.read_file(line.strip() for line in _text(file_system, file).split("\n"))
            for section in parser.sections():
                for key, value in parser.items(section):
                    text = "true" if value is None else value.strip('"')
                    values[f"{section.lower()}.{key}"] = text
    return values
