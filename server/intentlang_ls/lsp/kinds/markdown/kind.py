"""Markdown files as a kind of document."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lsprotocol import types

from intentlang_ls.ide.actions import is_fixable_at
from intentlang_ls.ide.markdown_fixes import markdown_fixes
from intentlang_ls.lsp.code_actions import QUICK_FIX, as_commands, is_wanted
from intentlang_ls.lsp.diagnostics import to_diagnostic
from intentlang_ls.lsp.kinds.markdown.places import range_in_markdown, semantic_tokens
from intentlang_ls.lsp.kinds.text_buffers import TextBuffer
from intentlang_ls.lsp.kinds.text_kind import TextKind
from intentlang_ls.lsp.session import Session
from intentlang_ls.lsp.text_edits import replacing_edits
from intentlang_ls.model.source import Span
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.syntax.document import Position, Range
from intentlang_ls.syntax.fences import FencedBlock, fenced_blocks, may_have_blocks
from intentlang_ls.workspace.markdown_blocks import BlockProgram

# Each fix is tried on the whole Markdown before it is offered.
_MOST_FINDINGS_WITH_ACTIONS = 5


class MarkdownKind(TextKind):
    """Checks, colours and fixes the `ias` blocks of Markdown, and leaves the rest to others."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # What the blocks of each buffer imported at its last check, by its URI.
        self._imported: dict[str, set[Path]] = {}
        self.requests = {
            types.TEXT_DOCUMENT_CODE_ACTION: self._quick_fixes,
            types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: self._tokens,
            types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA: self._tokens,
            types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: self._tokens,
        }

    def is_ours(self, buffer: TextBuffer) -> bool:
        return may_have_blocks(buffer.text)

    def diagnose(self, buffer: TextBuffer) -> Iterator[types.Diagnostic]:
        imported = self._imported[buffer.uri] = set()
        for block in fenced_blocks(buffer.text):
            program = self._program(buffer, block)
            yield from (self._convert(buffer, program, each) for each in program.diagnostics())
            imported.update(each.path for each in program.imported if each.path)

    def files_read_by(self, buffer: TextBuffer) -> set[Path]:
        # A workspace may have no program, whose new findings would tell of new settings.
        settings = self.session.workspace.sources.settings.for_file(buffer.path).path
        return self._imported.get(buffer.uri, set()) | ({settings} if settings else set())

    def close(self, uri: str) -> None:
        self._imported.pop(uri, None)
        super().close(uri)

    def _program(self, buffer: TextBuffer, block: FencedBlock) -> BlockProgram:
        settings = self.session.workspace.sources.settings
        return BlockProgram(block, buffer.path, settings, RuleSelection())

    def _convert(
        self, buffer: TextBuffer, program: BlockProgram, diagnostic: Diagnostic
    ) -> types.Diagnostic:
        def locate(span: Span) -> types.Location:
            if span.file is not program.file:
                return self.session.documents.location(span)
            place = range_in_markdown(self.session.positions, program.block, span.range)
            return types.Location(buffer.uri, place)

        return to_diagnostic(diagnostic, locate)

    def _served(self, uri: str) -> TextBuffer | None:
        buffer = self.buffers.by_uri.get(uri)
        return buffer if buffer and buffer.is_served else None

    def _tokens(self, params: types.SemanticTokensParams) -> types.SemanticTokens | None:
        """Gives all tokens, which the protocol allows in place of a range or a difference."""
        if buffer := self._served(params.text_document.uri):
            return semantic_tokens(self.session.positions, fenced_blocks(buffer.text))
        return None

    def _quick_fixes(
        self, params: types.CodeActionParams
    ) -> list[types.CodeAction] | list[types.Command] | None:
        session, buffer = self.session, self._served(params.text_document.uri)
        if buffer is None or not is_wanted(QUICK_FIX, params):
            return None
        if session.workspace.sources.settings.is_excluded(buffer.path):
            return None
        actions = []
        nearby = islice(self._fixable(buffer, params.range), _MOST_FINDINGS_WITH_ACTIONS)
        for program, found in nearby:
            for fix in markdown_fixes(buffer.text, program.block, found):
                edits = replacing_edits(session.positions, buffer.text, fix.markdown)
                action = types.CodeAction(
                    title=fix.title,
                    kind=QUICK_FIX,
                    diagnostics=[self._convert(buffer, program, found)],
                    is_preferred=fix.safe or None,
                    edit=session.workspace_edit([], {buffer.uri: edits}),
                )
                actions.append(action)
        if session.client.supports_action_literals:
            return actions
        return as_commands(session.client, buffer.uri, actions)

    def _fixable(
        self, buffer: TextBuffer, place: types.Range
    ) -> Iterator[tuple[BlockProgram, Diagnostic]]:
        """Yields the findings on the lines of `place`."""
        for block in fenced_blocks(buffer.text):
            first, last = (each.line - block.first_line for each in (place.start, place.end))
            if last >= 0 and first < len(block.written):
                program = self._program(buffer, block)
                lines = Range(Position(first, 0), Position(last, 0))
                yield from ((program, d) for d in program.diagnostics() if is_fixable_at(d, lines))
