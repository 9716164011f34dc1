"""The server's life: start, `initialize`, `shutdown` and the ways to end."""

import asyncio
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from intentlang_ls import __version__
from intentlang_ls.common.errors import is_closed_pipe
from intentlang_ls.common.garbage import collect_if_quick
from intentlang_ls.common.paths import paths_based_on
from intentlang_ls.lsp import features
from intentlang_ls.lsp.capabilities import server_capabilities
from intentlang_ls.lsp.client import Client, lookup
from intentlang_ls.lsp.client_process import is_running
from intentlang_ls.lsp.connection import Connection
from intentlang_ls.lsp.handlers import SESSION_MESSAGES, import_handlers
from intentlang_ls.lsp.kinds import programs
from intentlang_ls.lsp.kinds.programs.requests import PROGRAM_REQUESTS
from intentlang_ls.lsp.log import logger
from intentlang_ls.lsp.report_folder import remove_reports
from intentlang_ls.lsp.session import Session
from intentlang_ls.workspace.folder_base import FolderBase

_CLIENT_CHECK_S = 1


import_handlers(features)
import_handlers(programs)


def serve(client_process: int | None) -> None:
    """Runs until the client ends it, and then ends the process."""
    # A dry run's thread gives way to typing after this many seconds.
    sys.setswitchinterval(0.0005)
    path_base = FolderBase(without_folders=_leave_working_directory())
    with paths_based_on(path_base):
        asyncio.run(Server(client_process, path_base).run())


def _leave_working_directory() -> Path:
    """Moves to the top of the file system, and returns the directory that was left.

    Editors start a server in the workspace, and Windows lets nobody move or delete the working
    directory of a process.
    """
    try:
        left = Path.cwd()
    except FileNotFoundError:
        left = Path(os.sep)
    with suppress(OSError):
        os.chdir(left.anchor)
    return left


def _take_input() -> BinaryIO:
    """Returns standard input, and leaves the null device in its place.

    On Windows a child process does not start while its parent waits on the input that they share.
    """
    incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return incoming


def _take_output() -> BinaryIO:
    """Returns standard output, and sends a stray `print` to standard error instead."""
    outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return outgoing


class Server(LanguageServer):
    """Serves one editor on standard input and output, for as long as that editor lives."""

    protocol: Connection

    def __init__(self, client_process: int | None, path_base: FolderBase) -> None:
        super().__init__(
            "intentlang-ls",
            __version__,
            protocol_cls=Connection,
            converter_factory=converters.get_converter,
        )
        self.process_id = client_process
        self._path_base = path_base
        self.protocol.register(types.INITIALIZE, self._initialize)
        self.protocol.register(types.SHUTDOWN, self._shut_down)
        self.protocol.register(types.EXIT, lambda _: self._exit())

    async def run(self) -> None:
        asyncio.get_running_loop().set_exception_handler(self._on_loop_error)
        self.protocol.listen(_take_input(), _take_output(), on_end=self._exit)
        while _is_alive(self.process_id):
            await asyncio.sleep(_CLIENT_CHECK_S)
            collect_if_quick()
        self._exit()

    def _initialize(self, params: Any) -> types.InitializeResult:
        session = Session(self.protocol, Client(params), self._path_base)
        session.set_folders(_workspace_folders(params))
        editor = (lookup(params, f"clientInfo.{key}") for key in ("name", "version"))
        logger.info("Editor %r %r, folders %r", *editor, session.documents.folder_uris)
        session.workspace.indexer.rescan()
        handlers = SESSION_MESSAGES.bound_to(session)
        for method in PROGRAM_REQUESTS.handlers:
            handlers[method] = partial(_serve_by_kind, session, method)
        for method, handler in handlers.items():
            self.protocol.register(method, handler)
        self.protocol.backlog.drops_stale_requests = session.client.cancels_stale_requests
        self.protocol.is_initialized = True
        # In a container, the client's id may mean no process here.
        process = lookup(params, "processId")
        if self.process_id is None and type(process) is int and _is_alive(process):
            self.process_id = process
        options = SESSION_MESSAGES.options | PROGRAM_REQUESTS.options
        capabilities = server_capabilities(session.client, set(handlers), options)
        return types.InitializeResult(capabilities, self.protocol.server_info)

    def _shut_down(self, params: object) -> None:
        self.protocol.is_shut_down = True

    def report_server_error(self, error: Exception, source: object) -> None:
        """Reports a message that pygls could not send. Handlers report their own errors."""
        if source is JsonRpcInternalError:
            self.protocol.report_internal_error(error)

    def _on_loop_error(self, loop: object, context: dict[str, Any]) -> None:
        error = context.get("exception")
        if is_closed_pipe(error):
            self._exit()
        if error:
            self.protocol.report_internal_error(error)

    def _exit(self) -> NoReturn:
        logger.info("Exiting %s shutdown", "after" if self.protocol.is_shut_down else "without")
        remove_reports()
        # The thread that reads standard input cannot be stopped, and nothing is left to save.
        os._exit(0 if self.protocol.is_shut_down else 1)


def _serve_by_kind(session: Session, method: str, params: Any) -> Any:
    return session.kinds.of(params.text_document.uri).serve(method, params)


def _workspace_folders(params: Any) -> list[str]:
    listed = lookup(params, "workspaceFolders")
    if isinstance(listed, list) and listed:
        uris = [lookup(each, "uri") for each in listed]
    else:
        uris = [lookup(params, "rootUri")]
    return [uri for uri in uris if isinstance(uri, str)]


def _is_alive(process: int | None) -> bool:
    return process is None or process <= 0 or is_running(process)
