"""Diagnostics for clients that ask for them."""

from lsprotocol import types

from intentlang_ls.lsp.handlers import handles
from intentlang_ls.lsp.session import Session


@handles(
    types.TEXT_DOCUMENT_DIAGNOSTIC,
    types.DiagnosticOptions(
        identifier="intentlang", inter_file_dependencies=True, workspace_diagnostics=True
    ),
)
def document_diagnostics(
    session: Session, params: types.DocumentDiagnosticParams
) -> types.DocumentDiagnosticReport:
    uri = params.text_document.uri
    session.kinds.of(uri).check_now(uri)
    report = session.diagnostics.collection.pull(uri)
    if report.id == params.previous_result_id:
        return types.RelatedUnchangedDocumentDiagnosticReport(report.id)
    return types.RelatedFullDocumentDiagnosticReport(report.items, result_id=report.id)


@handles(types.WORKSPACE_DIAGNOSTIC)
async def workspace_diagnostics(
    session: Session, params: types.WorkspaceDiagnosticParams
) -> types.WorkspaceDiagnosticReport:
    """Reports only the files whose diagnostics differ from those that the client has."""
    await session.diagnostics.settled()
    known = {each.uri: each.value for each in params.previous_result_ids}
    reports = []
    for uri, items, result_id in session.diagnostics.collection.pull_changes(known):
        file = session.documents.opened_as(uri)
        reports.append(
            types.WorkspaceFullDocumentDiagnosticReport(
                uri=uri,
                items=items,
                version=session.documents.version(file) if file else None,
                result_id=result_id,
            )
        )
    return types.WorkspaceDiagnosticReport(reports)
