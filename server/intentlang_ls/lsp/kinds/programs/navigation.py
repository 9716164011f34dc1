"""Definitions, references, links and the call hierarchy."""

from lsprotocol import types

from intentlang_ls.ide.calls import Call, callables_at, callees, callers, remark_on
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.names import all_occurrences, definitions, occurrence_at, occurrences_in_file
from intentlang_ls.ide.outline import symbol_of
from intentlang_ls.lsp.handlers import handles
from intentlang_ls.lsp.kinds.programs.requests import serves
from intentlang_ls.lsp.kinds.programs.structure import symbol_kind
from intentlang_ls.lsp.session import Session
from intentlang_ls.model.source import Declaration, Span


@serves(types.TEXT_DOCUMENT_DEFINITION)
def definition(session: Session, params: types.DefinitionParams) -> list[types.Location] | None:
    cursor = session.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    session.workspace.indexer.load_importers(cursor.file)
    target = occurrence_at(cursor)
    spans = (
        [each.span for each in definitions(session.project, target)]
        if target
        else _import_target(cursor)
    )
    return list(map(session.documents.location, spans)) or None


def _import_target(cursor: Cursor) -> list[Span]:
    declaration = cursor.declaration
    if not (declaration and declaration.kind == "import" and cursor.touches(declaration.node)):
        return []
    file = cursor.project.links(cursor.file)[declaration.name].file
    return [Span(file, file.document.chunks[0], 0, 0)] if file else []


@serves(types.TEXT_DOCUMENT_REFERENCES)
def references(session: Session, params: types.ReferenceParams) -> list[types.Location] | None:
    session.workspace.indexer.finish()
    cursor = session.cursor(params.text_document.uri, params.position)
    target = occurrence_at(cursor) if cursor else None
    if target is None:
        return None
    return [
        session.documents.location(each.span)
        for each in all_occurrences(session.project, target)
        if params.context.include_declaration or not each.declares
    ]


@serves(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def document_highlights(
    session: Session, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight] | None:
    cursor = session.cursor(params.text_document.uri, params.position)
    target = occurrence_at(cursor) if cursor else None
    if target is None:
        return None
    kinds = {True: types.DocumentHighlightKind.Write, False: types.DocumentHighlightKind.Read}
    return [
        types.DocumentHighlight(session.positions.range(each.span), kinds[each.declares])
        for each in occurrences_in_file(session.project, target)
    ]


@serves(types.TEXT_DOCUMENT_DOCUMENT_LINK)
def import_links(session: Session, params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    file = session.documents.find(params.text_document.uri)
    return [
        types.DocumentLink(session.positions.range(each.name_span), session.documents.uri(target))
        for each in (file.imports if file else ())
        if (target := session.project.links(each.file)[each.name].file)
    ]


def _hierarchy_item(
    session: Session, declaration: Declaration, remark: str = ""
) -> types.CallHierarchyItem:
    symbol = symbol_of(declaration)
    return types.CallHierarchyItem(
        name=symbol.name,
        kind=symbol_kind(symbol.kind),
        uri=session.documents.uri(declaration.file),
        range=session.positions.range(symbol.whole),
        selection_range=session.positions.range(symbol.name_span),
        detail=f"{declaration.kind}, {remark}" if remark else symbol.detail,
    )


def _ranges(session: Session, calls: list[Call]) -> list[types.Range]:
    return [session.positions.range(each.span) for each in calls]


def _declaration_of(session: Session, item: types.CallHierarchyItem) -> Declaration | None:
    """Finds the declaration by name, since the text may have moved since the item was made."""
    session.workspace.indexer.finish()
    file = session.documents.find(item.uri)
    kind = (item.detail or "agent").partition(",")[0]
    found = (each for each in (file.declarations if file else ()) if each.kind == kind)
    return next((each for each in found if symbol_of(each).name == item.name), None)


@serves(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
def prepare_calls(
    session: Session, params: types.CallHierarchyPrepareParams
) -> list[types.CallHierarchyItem] | None:
    cursor = session.cursor(params.text_document.uri, params.position)
    return [
        _hierarchy_item(session, each) for each in (callables_at(cursor) if cursor else ())
    ] or None


@handles(types.CALL_HIERARCHY_INCOMING_CALLS)
def incoming_calls(
    session: Session, params: types.CallHierarchyIncomingCallsParams
) -> list[types.CallHierarchyIncomingCall]:
    callee = _declaration_of(session, params.item)
    return [
        types.CallHierarchyIncomingCall(
            _hierarchy_item(session, caller, remark_on(calls)), _ranges(session, calls)
        )
        for caller, calls in (callers(session.project, callee) if callee else {}).items()
    ]


@handles(types.CALL_HIERARCHY_OUTGOING_CALLS)
def outgoing_calls(
    session: Session, params: types.CallHierarchyOutgoingCallsParams
) -> list[types.CallHierarchyOutgoingCall]:
    caller = _declaration_of(session, params.item)
    return [
        types.CallHierarchyOutgoingCall(
            _hierarchy_item(session, callee, remark_on(calls)), _ranges(session, calls)
        )
        for callee, calls in (callees(session.project, caller) if caller else {}).items()
    ]
