"""Writes a new profile to the file that the user names, and never over an input."""

from collections.abc import Sequence
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import identity, relative
from intentlang_ls.common.text import counted
from intentlang_ls.profiling.draft import ProfileDraft
from intentlang_ls.profiling.toml_text import profile_toml
from intentlang_ls.workspace.files import Content, read_file
from intentlang_ls.workspace.output_guard import UserFile, guard_output
from intentlang_ls.workspace.writer import Rewrite, write_all


class OutputFile:
    """The file that a profile will be written to.

    Making one raises `UserError` if the file may not be replaced, so that a refusal comes before
    the long work.
    """

    def __init__(self, path: Path, inputs: Sequence[Path], *, force: bool) -> None:
        name = relative(path)
        if identity(path) in map(identity, inputs):
            raise UserError(f"{name}: is read by this command, so it cannot be the --output")
        guard_output(path, "--output", UserFile.PROFILE)
        if path.is_file() and not force:
            raise UserError(f"{name}: exists already; add --force to replace it")
        self._path = path
        self._replaced = read_file(path) if path.exists() else None

    def write(self, draft: ProfileDraft) -> str:
        """Writes the profile, and returns the sentence that says so."""
        write_all([Rewrite(self._path, self._replaced, Content(profile_toml(draft)))])
        return f"Wrote {counted(len(draft.tables), 'table')} to {relative(self._path)}."
