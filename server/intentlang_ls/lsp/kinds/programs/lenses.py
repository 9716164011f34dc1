"""Code lenses that start a dry run of an agent or a pipeline."""

from lsprotocol import types

from intentlang_ls.ide.actions import is_runnable
from intentlang_ls.lsp.backlog import Pausable
from intentlang_ls.lsp.capabilities import Command
from intentlang_ls.lsp.chunk_answers import JsonObject
from intentlang_ls.lsp.kinds.programs.requests import serves
from intentlang_ls.lsp.session import Session
from intentlang_ls.model.source import Declaration
from intentlang_ls.syntax.tree import Chunk


def dry_run_commands(session: Session, declaration: Declaration) -> list[types.Command]:
    subject = {"uri": session.documents.uri(declaration.file), declaration.kind: declaration.name}
    client_command = session.client.dry_run_command
    return [
        types.Command(
            title="Dry run", command=client_command or Command.DRY_RUN, arguments=[subject]
        ),
        types.Command(
            title="Dry run with...",
            command=client_command or Command.DRY_RUN_WITH,
            arguments=[subject | {"choose": True} if client_command else subject],
        ),
    ]


@serves(types.TEXT_DOCUMENT_CODE_LENS)
def lenses(session: Session, params: types.CodeLensParams) -> Pausable[object]:
    file = session.documents.find(params.text_document.uri)
    if file is None or not session.client.settings["codeLens.enable"]:
        return []

    def lenses_in(chunk: Chunk) -> list[JsonObject]:
        return [
            {
                "range": session.positions.json_range(declaration.name_span),
                "command": {"title": c.title, "command": c.command, "arguments": c.arguments},
            }
            for declaration in filter(is_runnable, file.declarations_in(chunk))
            for c in dry_run_commands(session, declaration)
        ]

    return (yield from session.documents.answers(file).lenses.encode(file, lenses_in))
