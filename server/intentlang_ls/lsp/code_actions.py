"""Which code actions a client asks for, and in which form it takes them."""

from lsprotocol import types

from intentlang_ls.lsp.capabilities import Command
from intentlang_ls.lsp.client import Client

QUICK_FIX = "quickfix"


def is_wanted(kind: str, params: types.CodeActionParams) -> bool:
    """Returns whether a request asks for this kind of action."""
    only = params.context.only
    return not only or any(f"{kind}.".startswith(f"{getattr(k, 'value', k)}.") for k in only)


def as_commands(client: Client, uri: str, actions: list[types.CodeAction]) -> list[types.Command]:
    """Returns the actions for a client that knows them only as commands.

    An edit becomes a command that sends it back, if the client can apply edits.
    """
    commands = []
    for action in actions:
        if action.command:
            commands.append(action.command)
        elif client.applies_edits:
            argument = {"uri": uri, "edit": action.edit}
            commands.append(types.Command(action.title, Command.APPLY_EDIT, arguments=[argument]))
    return commands
