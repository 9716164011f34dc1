"""Decides which revision and which paths the words after `diff` mean."""

from collections.abc import Callable
from glob import glob
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.git import Git
from intentlang_ls.workspace.settings import repository_root


class Scope(NamedTuple):
    """What is compared: some paths of the working tree, with a commit."""

    git: Git
    # The revision as the user named it, and its merge base with HEAD.
    revision: str
    commit: str
    paths: list[Path]

    @property
    def base_name(self) -> str:
        """The commit as a report names it."""
        short = self.commit[:7]
        is_hash = self.commit.startswith(self.revision)
        return short if is_hash else f"{shorten(self.revision)} ({short})"


def find_scope(words: list[str], base: str | None, note: Callable[[str], None]) -> Scope:
    """Reads the arguments as a revision and paths, and tells `note` where that is ambiguous.

    Without `base`, the first word is the revision, unless it is none and names a path, even a
    deleted one.
    """
    last = absolute(words[-1] if words else "")
    git = Git.around(last if repository_root(last) else absolute(""))
    revision, names = "HEAD" if base is None else base, words
    if words and base is None and not words[0].startswith(("./", "../")):
        first = absolute(words[0])
        if not words[0]:  # An unset variable must not pass for the working directory.
            revision, *names = words
        elif git.commit(words[0]):
            revision, *names = words
            if DISK.exists(first):
                note(f"note: {quoted(revision)} is read as a revision. The path is ./{revision}")
        elif not _expand(words[0])[0].exists() and not _was_committed(git, first):
            revision, *names = words
    paths = [path for name in names or ["."] for path in _expand(name)]
    for path in paths:
        if not path.is_relative_to(git.root):
            raise UserError(f"{relative(path)}: outside the repository at {git.root}")
    return Scope(git, revision, git.merge_base(revision), paths)


def _expand(name: str) -> list[Path]:
    """Expands a pattern, as the shells of Windows do not."""
    if DISK.exists(path := absolute(name)):
        return [path]
    return sorted(map(absolute, glob(name, recursive=True))) or [path]  # noqa: PTH207


def _was_committed(git: Git, path: Path) -> bool:
    head = git.commit("HEAD")
    return head is not None and any(
        (git.root / entry.name).is_relative_to(path) for entry in git.tree(head)
    )
