"""A check that fixes first: it fixes files in memory, delivers them, and reports what is left."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from intentlang_ls.commands.check import (
    CheckResult,
    check,
    collect_findings,
    with_findings_of,
    with_markdown,
)
from intentlang_ls.commands.fix import fix_until_settled
from intentlang_ls.common.errors import UserError
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.workspace.file_set import FileSet
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.linked_roots import roots_behind_links
from intentlang_ls.workspace.overlay import Overlay
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.writer import Rewrite


class PendingFixes:
    """The fixes of a set of files, applied in memory and not yet written."""

    def __init__(self, file_set: FileSet, selection: RuleSelection, *, unsafe: bool) -> None:
        self._file_set = file_set
        self._selection = selection
        # Only a fix that imports a file needs to know the whole project, and those are unsafe.
        if unsafe:
            context = file_set.project_files()
        else:
            context = file_set.importers().with_importers(file_set.program_paths)
        sources, files, self.problems = file_set.load(file_set.program_paths, context, selection)
        before = {path: _content(file) for path, file in files.items()}
        writable = [file for path, file in files.items() if path not in file_set.read_only]
        self.count, self.stopped_early = fix_until_settled(sources, writable, unsafe=unsafe)
        self.rewrites = [Rewrite(path, before[path], _content(files[path])) for path in files]
        self.rewrites += _unchanged_markdown(file_set)
        self._sources, self._files = sources, files

    def deliver(self, write: Callable[[list[Rewrite]], None]) -> tuple[CheckResult, int]:
        """Hands the rewrites to `write`. Returns what is left, and how many fixes were written."""
        try:
            write(self.rewrites)
        except UserError as error:
            # Nothing was written, so the findings are those of the files as they are now.
            unfixed = check(self._file_set, self._selection)
            return unfixed._replace(problems=[*unfixed.problems, str(error)]), 0
        findings = collect_findings(self._sources, self._files)
        result = CheckResult(list(self._files), findings, self.problems)
        file_set = self._file_set
        if roots := roots_behind_links(self._sources.project, self._files, file_set.other_names):
            # Standard input's fixed text is on no disk.
            fixed = Overlay(file_set.file_system, {each.path: each.after for each in self.rewrites})
            result = with_findings_of(roots, result, SettingsFinder(fixed), self._selection)
        return with_markdown(result, file_set, self._selection), self.count


def _unchanged_markdown(file_set: FileSet) -> Iterator[Rewrite]:
    """Yields each Markdown file as it is, since standard input must be given back."""
    for path in file_set.markdown_paths:
        # The check that follows reports a file that cannot be read.
        with suppress(UserError):
            content = file_set.file_system.read_file(path)
            yield Rewrite(path, content, content)


def _content(file: SourceFile) -> Content:
    return Content(file.document.text, file.has_bom)
