"""Completion, hover and hints."""

from lsprotocol import types

from intentlang_ls.ide.completion import complete
from intentlang_ls.ide.hints import hints
from intentlang_ls.ide.hover import hover
from intentlang_ls.lsp.completion_list import completion_list
from intentlang_ls.lsp.kinds.programs.requests import serves
from intentlang_ls.lsp.markup import markup
from intentlang_ls.lsp.session import Session
from intentlang_ls.workspace.discovery import entries_to_import


@serves(
    types.TEXT_DOCUMENT_COMPLETION,
    types.CompletionOptions(trigger_characters=['"', "{", "[", "/", " "]),
)
def completion(session: Session, params: types.CompletionParams) -> types.CompletionList | None:
    cursor = session.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    replaced, suggestions, is_partial = complete(cursor, entries_to_import)
    place = session.positions.range(replaced)
    return completion_list(session.client, params, place, suggestions, is_partial=is_partial)


@serves(types.TEXT_DOCUMENT_HOVER)
def on_hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    cursor = session.cursor(params.text_document.uri, params.position)
    found = hover(cursor, session.runtime_of(cursor.file)) if cursor else None
    if found is None:
        return None
    span, text = found
    return types.Hover(
        markup(text, session.client.supports_markdown_hovers), session.positions.range(span)
    )


@serves(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint] | None:
    file = session.documents.find(params.text_document.uri)
    if file is None:
        return None
    settings, lines = (
        session.client.settings,
        session.positions.read_range(file.document, params.range),
    )
    found = hints(
        session.project.programs_of(file)[0],
        file,
        lines,
        worst_cases=settings["inlayHints.worstCase"],
        chains=settings["inlayHints.fallbackChain"],
        runtime=session.runtime_of(file),
    )
    return [
        types.InlayHint(session.positions.range(span).end, text, padding_left=True)
        for span, text in found
        if lines.start.line <= span.range.end.line <= lines.end.line
    ]
