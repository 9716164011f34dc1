"""Checks each `ias` block of a Markdown file as a program of its own."""

from dataclasses import replace
from pathlib import Path

from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.rules.engine import Diagnostic, diagnose
from intentlang_ls.rules.language.missing_attribute import NO_PACKAGE_LINE
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.language.unused_suppression import UNUSED_SUPPRESSION
from intentlang_ls.rules.rule import Finding, Level
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.syntax.fences import FencedBlock, Marker
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore

BLOCK_WITHOUT_PACKAGE = "This block has no `package` line"
# A sample may import what only its reader has, and is deployed on no runtime.
_NOT_FOR_SAMPLES = frozenset({"unresolved-import", "unresolved-package", "unnamed-runtime"})
_ONLY_SYNTAX = RuleSelection(select=frozenset({SYNTAX_ERROR.name}))


class BlockProgram:
    """A block as the root of a program, whose imports start from the Markdown file's folder."""

    def __init__(
        self, block: FencedBlock, path: Path, settings: SettingsFinder, selection: RuleSelection
    ) -> None:
        self.block = block
        if block.marker is Marker.FRAGMENT:
            selection = _ONLY_SYNTAX
        selection = replace(selection, ignore=selection.ignore | _NOT_FOR_SAMPLES)
        self._levels = selection.apply(settings.for_file(path).levels)
        self._sources = SourceStore(settings, selection)
        self.file = self._sources.add_buffer(path, block.text)
        # A byte-order mark belongs to the Markdown, which nobody deploys.
        self.file.has_bom = False

    @property
    def imported(self) -> list[SourceFile]:
        return [each for each in self._sources.loaded if each is not self.file]

    def diagnostics(self) -> list[Diagnostic]:
        """Returns the findings that count under the block's marker."""
        if self.block.marker is Marker.NOVALIDATE:
            return []
        if self.block.marker is Marker.INVALID:
            return self._if_valid()
        return [_for_block(each) for each in self._sources.diagnostics(self.file)]

    def _if_valid(self) -> list[Diagnostic]:
        """Returns a finding if the block shows no mistake, whichever rules are switched off."""
        programs = self._sources.project.programs_of(self.file)
        found = diagnose(self.file, programs, runtime_of=self._sources.runtime_of)
        level = self._levels[UNUSED_SUPPRESSION.name]
        if level is Level.OFF or any(each.level is not Level.INFO for each in found):
            return []
        chunk = self.file.document.chunks[0]
        finding = Finding(
            Span(self.file, chunk, *chunk.line_span(0)),
            "This block is marked `invalid`, but has no mistake",
            "Remove the marker, or put back the mistake that the block is to show.",
        )
        return [Diagnostic(UNUSED_SUPPRESSION, level, finding, programs[0], None)]


def _for_block(diagnostic: Diagnostic) -> Diagnostic:
    """Rewords the finding of a missing header, for which a block has a cure that no file has."""
    if diagnostic.finding.message != NO_PACKAGE_LINE:
        return diagnostic
    finding = diagnostic.finding._replace(
        message=BLOCK_WITHOUT_PACKAGE,
        help="Add one, or put `<!-- fragment -->` on the line before a block that is only a part.",
    )
    return diagnostic._replace(finding=finding)
