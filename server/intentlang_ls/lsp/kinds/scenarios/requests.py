"""Completion, hover, definitions, fixes and lenses in scenario files and profiles."""

from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from intentlang_ls.common.config.toml_layout import Extent, Replacement
from intentlang_ls.common.text import code
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.scenario_files.completion import complete
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.findings import ScenarioFinding, findings
from intentlang_ls.ide.scenario_files.hover import hover
from intentlang_ls.ide.scenario_files.navigation import declared_name_at, definitions
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.lsp.code_actions import QUICK_FIX, as_commands, is_wanted
from intentlang_ls.lsp.completion_list import completion_list
from intentlang_ls.lsp.diagnostics import SEVERITIES, SOURCE
from intentlang_ls.lsp.kinds.programs.refactoring import rename_at
from intentlang_ls.lsp.markup import markup
from intentlang_ls.lsp.positions import Positions
from intentlang_ls.lsp.session import Session

# The clients that show dry runs themselves have this command too.
OPEN_SCENARIO = "intentlang.openScenario"


def range_in(positions: Positions, document: ScenarioDocument, start: int, end: int) -> types.Range:
    """Converts an extent, which lies within one section, without counting the lines before that."""
    index = document.index_at(start)
    offset, lines = document.starts[index], document.first_lines[index] - 1
    place = positions.range_in_text(document.texts[index], start - offset, end - offset)
    return types.Range(
        *(types.Position(x.line + lines, x.character) for x in (place.start, place.end))
    )


def to_diagnostic(
    positions: Positions, document: ScenarioDocument, finding: ScenarioFinding
) -> types.Diagnostic:
    place, severity = range_in(positions, document, *finding.extent), SEVERITIES[finding.kind.level]
    return types.Diagnostic(place, finding.message, severity, finding.kind.value, source=SOURCE)


def _title(fix: Replacement) -> str:
    text = fix.text.strip()
    if "\n" in text:
        return "Mend these lines"
    return f"Write {code(text)}" if text else "Remove it"


@dataclass(frozen=True)
class ScenarioRequests:
    """Answers the requests about one version of a document."""

    session: Session
    document: ScenarioDocument
    surroundings: Surroundings

    def completion(self, params: types.CompletionParams) -> types.CompletionList:
        offset = self._offset(params.position)
        replaced, suggestions = complete(self.document, self.surroundings, offset)
        place = self._range(*replaced)
        return completion_list(self.session.client, params, place, suggestions, is_partial=False)

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        found = hover(self.document, self.surroundings, self._offset(params.position))
        if found is None:
            return None
        extent, text = found
        contents = markup(text, self.session.client.supports_markdown_hovers)
        return types.Hover(contents, self._range(*extent))

    def definition(self, params: types.DefinitionParams) -> list[types.Location] | None:
        found = definitions(self.document, self.surroundings, self._offset(params.position))
        if isinstance(found, Path):
            return [types.Location(found.as_uri(), self._range(0, 0))]
        return list(map(self.session.documents.location, found)) or None

    def quick_fixes(
        self, params: types.CodeActionParams
    ) -> list[types.CodeAction] | list[types.Command] | None:
        if not is_wanted(QUICK_FIX, params):
            return None
        session, uri = self.session, params.text_document.uri
        actions = []
        ends = params.range.start.line, params.range.end.line + 1
        start, end = (self._offset(types.Position(line, 0)) for line in ends)
        for finding in findings(self.document, self.surroundings, Extent(start, end)):
            if start <= finding.extent.start < end and (fix := finding.fix):
                edit = types.TextEdit(self._range(fix.start, fix.end), fix.text)
                action = types.CodeAction(
                    title=_title(fix),
                    kind=QUICK_FIX,
                    diagnostics=[to_diagnostic(session.positions, self.document, finding)],
                    edit=session.workspace_edit([], {uri: [edit]}),
                )
                actions.append(action)
        if session.client.supports_action_literals:
            return actions
        return as_commands(session.client, uri, actions)

    def lenses(self, params: types.CodeLensParams) -> list[dict[str, object]]:
        """Returns plain JSON, since lsprotocol's types would take most of the time."""
        uri, client = params.text_document.uri, self.session.client
        if not (client.dry_run_command and client.settings["codeLens.enable"]):
            return []
        lenses: list[dict[str, object]] = []
        for name, line in self.document.scenario_lines.items():
            place, arguments = {"line": line - 1, "character": 0}, [{"uri": uri, "name": name}]
            command = {"title": "Dry run", "command": OPEN_SCENARIO, "arguments": arguments}
            lenses.append({"range": {"start": place, "end": place}, "command": command})
        return lenses

    def prepare_rename(
        self, params: types.PrepareRenameParams
    ) -> types.PrepareRenamePlaceholder | None:
        found = declared_name_at(self.document, self.surroundings, self._offset(params.position))
        if found is None:
            return None
        extent, declaration = found
        return types.PrepareRenamePlaceholder(self._range(*extent), declaration.name)

    def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        """Renames the declaration that the name stands for, as a rename in the program would."""

        def cursor_on_declaration() -> Cursor | None:
            offset = self._offset(params.position)
            if found := declared_name_at(self.document, self.surroundings, offset):
                span = found[1].name_span
                return Cursor(self.session.project, span.file, span.range.start)
            return None

        return rename_at(self.session, params, cursor_on_declaration)

    def _offset(self, position: types.Position) -> int:
        return self.session.positions.offset_in_text(self.document.text, position)

    def _range(self, start: int, end: int) -> types.Range:
        return range_in(self.session.positions, self.document, start, end)
