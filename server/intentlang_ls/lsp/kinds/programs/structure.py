"""Symbols, folding, selection and formatting."""

from lsprotocol import types

from intentlang_ls.common.errors import UserError
from intentlang_ls.ide.outline import (
    Fold,
    Symbol,
    document_symbols,
    folds,
    selections,
    workspace_symbols,
)
from intentlang_ls.lsp.backlog import Pausable
from intentlang_ls.lsp.chunk_answers import JsonObject
from intentlang_ls.lsp.handlers import handles
from intentlang_ls.lsp.kinds.programs.requests import serves
from intentlang_ls.lsp.session import Session
from intentlang_ls.lsp.text_edits import replacing_edits
from intentlang_ls.syntax.formatter import format_document
from intentlang_ls.syntax.tree import Chunk

_SYMBOL_KINDS = {
    "package": types.SymbolKind.Package,
    "import": types.SymbolKind.Module,
    "agent": types.SymbolKind.Class,
    "pipeline": types.SymbolKind.Interface,
    "step": types.SymbolKind.Method,
    "skill": types.SymbolKind.Function,
    "prompt": types.SymbolKind.String,
    "type": types.SymbolKind.Struct,
    "environment": types.SymbolKind.Namespace,
    "secret": types.SymbolKind.Key,
    "field": types.SymbolKind.Field,
    "variable": types.SymbolKind.Variable,
    "parameter": types.SymbolKind.Variable,
}


def symbol_kind(kind: str) -> types.SymbolKind:
    return _SYMBOL_KINDS.get(kind, types.SymbolKind.Object)


def _document_symbol(session: Session, symbol: Symbol) -> JsonObject:
    return {
        "name": symbol.name,
        "kind": symbol_kind(symbol.kind),
        "range": session.positions.json_range(symbol.whole),
        "selectionRange": session.positions.json_range(symbol.name_span),
        "detail": symbol.detail,
        "children": [_document_symbol(session, child) for child in symbol.children],
    }


def _symbol_information(session: Session, symbol: Symbol, container: str) -> JsonObject:
    uri, place = (
        session.documents.uri(symbol.whole.file),
        session.positions.json_range(symbol.whole),
    )
    return {
        "name": symbol.name,
        "kind": symbol_kind(symbol.kind),
        "location": {"uri": uri, "range": place},
        "containerName": container,
    }


@serves(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(session: Session, params: types.DocumentSymbolParams) -> Pausable[object]:
    file = session.documents.find(params.text_document.uri)
    if file is None:
        return []

    def symbols_in(chunk: Chunk) -> list[JsonObject]:
        symbols = document_symbols(file.declarations_in(chunk))
        if session.client.supports_nested_symbols:
            return [_document_symbol(session, each) for each in symbols]
        return [
            _symbol_information(session, each, "" if each is parent else parent.name)
            for parent in symbols
            for each in (parent, *parent.children)
        ]

    return (yield from session.documents.answers(file).symbols.encode(file, symbols_in))


@handles(types.WORKSPACE_SYMBOL)
def search(session: Session, params: types.WorkspaceSymbolParams) -> list[JsonObject]:
    session.workspace.indexer.finish()
    return [
        _symbol_information(session, s, s.kind)
        for s in workspace_symbols(session.project, params.query)
    ]


def _folding_range(fold: Fold) -> JsonObject:
    lines = {"startLine": fold.first_line, "endLine": fold.last_line}
    return {**lines, "kind": types.FoldingRangeKind.Comment} if fold.is_comment else lines


@serves(types.TEXT_DOCUMENT_FOLDING_RANGE)
def folding(session: Session, params: types.FoldingRangeParams) -> Pausable[object]:
    file = session.documents.find(params.text_document.uri)
    if file is None:
        return []

    def folds_in(chunk: Chunk) -> list[JsonObject]:
        return [_folding_range(each) for each in folds(file, chunk)]

    return (yield from session.documents.answers(file).folds.encode(file, folds_in))


@serves(types.TEXT_DOCUMENT_SELECTION_RANGE)
def selection(session: Session, params: types.SelectionRangeParams) -> list[types.SelectionRange]:
    innermost = []
    for position in params.positions:
        cursor, parent = session.cursor(params.text_document.uri, position), None
        for span in reversed(selections(cursor) if cursor else []):
            parent = types.SelectionRange(session.positions.range(span), parent)
        innermost.append(parent or types.SelectionRange(types.Range(position, position)))
    return innermost


@serves(types.TEXT_DOCUMENT_FORMATTING)
def formatting(
    session: Session, params: types.DocumentFormattingParams
) -> list[types.TextEdit] | None:
    file = session.documents.find(params.text_document.uri)
    if file is None or session.workspace.is_read_only(file):
        return None
    try:
        before, after = file.document.text, format_document(file.document)
    except UserError as error:
        session.connection.show(f"{file.name}: {error}", types.MessageType.Info)
        return None
    return replacing_edits(session.positions, before, after)
