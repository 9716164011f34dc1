"""Keeps each file's diagnostics up to date, and tells the editor when to ask again."""

import asyncio
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from lsprotocol import types

from intentlang_ls.common.text import counted, listed
from intentlang_ls.history.hints import FailureHints
from intentlang_ls.ide.shown_findings import NEARBY_LINES, ShownFindings
from intentlang_ls.lsp.client import Client
from intentlang_ls.lsp.connection import Connection
from intentlang_ls.lsp.diagnostic_collection import DiagnosticCollection
from intentlang_ls.lsp.documents import Documents
from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.rules.engine import Diagnostic, FileDiagnostics, files_with_findings
from intentlang_ls.rules.rule import Level
from intentlang_ls.workspace.file_problems import FileProblem
from intentlang_ls.workspace.live import LiveWorkspace
from intentlang_ls.workspace.live_findings import LiveFindings

SEVERITIES = {
    Level.ERROR: types.DiagnosticSeverity.Error,
    Level.WARNING: types.DiagnosticSeverity.Warning,
    Level.INFO: types.DiagnosticSeverity.Information,
}
_TAGS = {"faded": [types.DiagnosticTag.Unnecessary], "deprecated": [types.DiagnosticTag.Deprecated]}
SOURCE = "intentlang"
# Background work gives way to the editor's messages this often.
_SLICE_S = 0.005
_NOUNS = {Level.ERROR: "error", Level.WARNING: "warning", Level.INFO: "note"}


class _Followed(NamedTuple):
    """What is kept of a file's findings from one edit to the next."""

    found: FileDiagnostics
    shown: ShownFindings
    is_reported: bool


def to_diagnostic(
    diagnostic: Diagnostic, locate: Callable[[Span], types.Location]
) -> types.Diagnostic:
    finding = diagnostic.finding
    related = [types.DiagnosticRelatedInformation(locate(s), text) for s, text in finding.related]
    return types.Diagnostic(
        range=locate(finding.span).range,
        message=finding.text,
        severity=SEVERITIES[diagnostic.level],
        code=diagnostic.rule.name,
        source=SOURCE,
        tags=_TAGS.get(diagnostic.rule.tag or ""),
        related_information=related or None,
    )


class DiagnosticPublisher:
    """Checks edited files first, and then, in short slices, the files that an edit affects."""

    def __init__(
        self, connection: Connection, client: Client, workspace: LiveWorkspace, documents: Documents
    ) -> None:
        self._connection = connection
        self._client = client
        self._workspace = workspace
        self._documents = documents
        self.findings = LiveFindings(workspace)
        self.hints = FailureHints(workspace.sources)
        self.collection = DiagnosticCollection(connection, is_pushing=not client.pulls_diagnostics)
        # This grows whenever a program may have changed.
        self.revision = 0
        # These are called whenever all programs are up to date again.
        self.on_settled: list[Callable[[], None]] = []
        self._edited: set[SourceFile] = set()
        self._stale: set[SourceFile] = set()
        self._followed: dict[SourceFile, _Followed] = {}
        self._is_scheduled = False
        self._others_changed = False
        self._are_inlay_hints_stale = False
        self._file_problems: dict[Path, list[FileProblem]] = {}
        self._shown_warnings: set[str] = set()

    def convert(self, diagnostic: Diagnostic) -> types.Diagnostic:
        return to_diagnostic(diagnostic, self._documents.location)

    def edited(self, file: SourceFile) -> None:
        self._edited.add(file)
        self.revision += 1
        self.schedule()

    def look_at(self, file: SourceFile, line: int) -> None:
        """Notes where the cursor is, so that the findings around it are among those sent."""
        buffer, followed = self._documents.buffers.get(file), self._followed.get(file)
        if buffer and abs(line - buffer.line) > NEARBY_LINES // 2:
            buffer.line = line
            if followed and followed.shown.is_cut:
                self._stale.add(file)
                self.schedule()

    def shown(self, file: SourceFile) -> ShownFindings:
        """Returns a file's findings as they are now."""
        is_reported = self.findings.is_reported(file)
        # It is put back only at the end, so that a failure leaves nothing half updated.
        followed = self._followed.pop(file, None)
        if followed is None or followed.is_reported != is_reported:
            followed = _Followed(FileDiagnostics(file), ShownFindings(file), is_reported)
        found, reported = followed.found, self.findings.reported
        stale = self.findings.update(found)
        followed.shown.replace({c: reported(file, found.by_chunk.get(c, [])) for c in stale})
        if file in self._workspace.project and (found.by_chunk or file.directives):
            self._followed[file] = followed
        return followed.shown

    def recheck_all(self) -> None:
        self._workspace.project.touch_all()
        self.schedule()

    def bring_up_to_date(self, file: SourceFile) -> None:
        """Checks one file at once if it needs that, for a pull."""
        self._update_edited()
        self._notice_changes()
        if file in self._stale:
            self._update(file)
        self.schedule()

    def schedule(self) -> None:
        """Follows the workspace's changes soon. Those that pile up are checked together."""
        if not self._is_scheduled:
            self._is_scheduled = True
            asyncio.get_running_loop().call_soon(self._work)

    def _work(self) -> None:
        self._is_scheduled = False
        if self._connection.is_shut_down:
            return
        workspace = self._workspace
        self._update_edited()
        self._notice_changes()
        pause_at = monotonic() + _SLICE_S
        while (workspace.indexer.is_running or self._stale) and monotonic() < pause_at:
            if workspace.indexer.is_running:
                workspace.indexer.advance()
            else:
                self._update(self._stale.pop())
            self._notice_changes()
        if workspace.indexer.is_running or self._stale:
            self.schedule()
        else:
            self._finish_round()

    def _notice_changes(self) -> None:
        workspace = self._workspace
        if workspace.indexer.is_running:
            return
        affected = workspace.take_affected()
        self._stale |= affected
        self.revision += len(affected)
        self._are_inlay_hints_stale |= not affected.isdisjoint(workspace.membership.buffers)
        # A file that has gone goes first, since a new one may have its path.
        for file in affected:
            if file not in workspace.project:
                self._update(file)

    def _update_edited(self) -> None:
        buffers = self._workspace.membership.buffers
        edited, self._edited = self._edited, set()
        if edited:
            self._notice_changes()
        for file in edited:
            self._update(file, is_edited=True)
            for program in self._workspace.project.programs_of(file):
                runtime = self._workspace.sources.runtime_of(program)
                self._stale.update(
                    each for each in files_with_findings(program, runtime) if each is not file
                )
                if others := [each for each in program.files if each is not file]:
                    self._stale.update(
                        f for f in others if self.collection.shows(f) or f.directives
                    )
                    self._stale.update(self.hints.files_in(program) - {file})
                    self._are_inlay_hints_stale |= not buffers.isdisjoint(others)

    def _update(self, file: SourceFile, *, is_edited: bool = False) -> None:
        self._stale.discard(file)
        try:
            items = list(self._compute(file))
        except Exception as error:
            self._connection.report_internal_error(error)
            items = []
        if items or is_edited or self.collection.shows(file):
            uri, version = self._documents.uri(file), self._documents.version(file)
            has_changed = self.collection.post(file, uri, items, version, is_awaited=is_edited)
            self._others_changed |= has_changed and not is_edited

    def _compute(self, file: SourceFile) -> Iterator[types.Diagnostic]:
        workspace = self._workspace
        buffer = self._documents.buffers.get(file)
        line = buffer.line if buffer else 0
        sent, left = self.shown(file).select(line)
        # Some findings may be there only because the file's importer has not been found yet.
        if workspace.indexer.is_running and any(each.rule.depends_on_importers for each in sent):
            workspace.indexer.load_importers(file)
            sent, left = self.shown(file).select(line)
        if left:
            yield _notice_of(left)
        yield from map(self.convert, sent)
        for span, message in self.hints.of(file) if self.findings.is_reported(file) else ():
            # Editors draw the severity `Hint` so faintly that nobody sees it.
            place, severity = self._documents.location(span).range, SEVERITIES[Level.INFO]
            yield types.Diagnostic(place, message, severity, "recurring-failure", source=SOURCE)

    def _update_file_problems(self) -> None:
        before, self._file_problems = self._file_problems, self.findings.file_problems()
        for path in before | self._file_problems:
            if (problems := self._file_problems.get(path, [])) != before.get(path):
                items = list(map(_whole_line, problems))
                self._others_changed |= self.collection.post(path, path.as_uri(), items)

    def _finish_round(self) -> None:
        client = self._client
        self._update_file_problems()
        if self._others_changed and client.pulls_diagnostics and client.refreshes_diagnostics:
            self._connection.request(types.WORKSPACE_DIAGNOSTIC_REFRESH)
        if self._are_inlay_hints_stale and client.refreshes_hints:
            self._connection.request(types.WORKSPACE_INLAY_HINT_REFRESH)
        self._others_changed = self._are_inlay_hints_stale = False
        warnings = self.findings.warnings()
        for warning in warnings:
            if warning not in self._shown_warnings:
                self._connection.show(warning)
        self._shown_warnings = set(warnings)
        for callback in self.on_settled:
            callback()

    async def settled(self) -> None:
        """Waits until every file's diagnostics are up to date."""
        self.schedule()
        await asyncio.sleep(0)
        while self._is_scheduled:
            await asyncio.sleep(_SLICE_S)


def _notice_of(left: dict[Level, int]) -> types.Diagnostic:
    """Tells how many findings are not sent. It is as serious as the worst of them."""
    counts = listed(
        [counted(count, f"more {_NOUNS[level]}") for level, count in left.items()], "and"
    )
    message = (
        f"This file has {counts} than the editor shows. "
        "Those near the cursor are shown, and `intentlang check` lists all."
    )
    place = types.Range(types.Position(0, 0), types.Position(0, 0))
    severity = min(SEVERITIES[level] for level in left)
    return types.Diagnostic(place, message, severity, "more-findings", source=SOURCE)


def _whole_line(problem: FileProblem) -> types.Diagnostic:
    place = types.Range(types.Position(problem.line - 1, 0), types.Position(problem.line, 0))
    severity = types.DiagnosticSeverity.Error
    return types.Diagnostic(place, problem.message, severity, problem.code, source=SOURCE)
