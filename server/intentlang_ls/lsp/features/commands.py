"""`workspace/executeCommand`."""

from lsprotocol import types

from intentlang_ls.lsp.handlers import handles
from intentlang_ls.lsp.session import Session


@handles(types.WORKSPACE_EXECUTE_COMMAND)
async def execute(session: Session, params: types.ExecuteCommandParams) -> object:
    # The simulator and its reports would delay the first diagnostics, so they load on first use.
    from intentlang_ls.lsp.commands import table

    return await table.execute(session, params)
