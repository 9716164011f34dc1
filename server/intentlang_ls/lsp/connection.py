"""The exchange of messages with the editor: pygls's protocol, with its gaps closed.

Every request gets a response, even one that pygls cannot read, and an exception in a handler
reaches the user as one message.
"""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import nullcontext
from contextvars import copy_context
from enum import Enum
from logging import DEBUG
from typing import Any, BinaryIO

from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls import io_
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCResponseMessage, LanguageServerProtocol

from intentlang_ls.common.errors import UserError
from intentlang_ls.lsp.backlog import BACKGROUND_METHODS, Backlog, MessageId, Pausable
from intentlang_ls.lsp.chunk_answers import Encoded
from intentlang_ls.lsp.client import lookup
from intentlang_ls.lsp.log import logger, timed

_LOGGED_FIELDS = (
    "method",
    "id",
    "params.command",
    "params.textDocument.uri",
    "params.textDocument.version",
    "params.position.line",
    "params.position.character",
)


class RequestRefusedError(UserError):
    """The editor answered one of the server's requests with an error."""


def _member_or_value(value: object, enum: type[Enum]) -> object:
    """Leaves a value as it is that a newer protocol has added to an enumeration."""
    try:
        return enum(value)
    except ValueError:
        return value


def _summary(message: dict[str, Any]) -> str:
    """Describes a message for the log, by those of its fields that hold no text of a document."""
    values = {path.rpartition(".")[2]: lookup(message, path) for path in _LOGGED_FIELDS}
    return " ".join(
        f"{key}={value!r}" for key, value in values.items() if type(value) in (int, str)
    )


class Connection(LanguageServerProtocol):
    """Reads and checks the editor's messages, and sends the server's own."""

    def __init__(self, server: LanguageServer, converter: Any) -> None:
        super().__init__(server, converter)
        self.converter = converter
        self.is_initialized = False
        self.is_shut_down = False
        self.backlog = Backlog(self._refuse)
        self._unstructure = converter.unstructure
        self._has_shown_error = False
        # pygls's other handlers maintain its documents, which misplace edits and are slow.
        for method in self.fm.builtin_features.keys() - {types.WINDOW_WORK_DONE_PROGRESS_CANCEL}:
            del self.fm.builtin_features[method]
        # By default the converter copies a result, such as a long trace, before it is encoded.
        converter.register_unstructure_hook(
            JsonRPCResponseMessage,
            lambda message: {"jsonrpc": self.VERSION, "id": message.id, "result": message.result},
        )
        for each in types.ALL_TYPES_MAP.values():
            if isinstance(each, type) and issubclass(each, Enum):
                converter.register_structure_hook(each, _member_or_value)

    def listen(self, incoming: BinaryIO, outgoing: BinaryIO, on_end: Callable[[], None]) -> None:
        """Reads in a thread, and handles each message on the running event loop."""
        self._loop = asyncio.get_running_loop()
        self._outgoing = io_.StdoutWriter(outgoing)
        self.set_writer(self._outgoing)

        def on_unreadable(error: Exception, _: object) -> None:
            self._loop.call_soon_threadsafe(self._refuse, None, ErrorCodes.ParseError, str(error))

        def read() -> None:
            try:
                io_.run(threading.Event(), incoming, self, error_handler=on_unreadable)
            finally:
                self._loop.call_soon_threadsafe(self.backlog.finish)
                self._loop.call_soon_threadsafe(on_end)

        # Each handler inherits the context of this thread, and with it the base of paths.
        threading.Thread(target=copy_context().run, args=[read], daemon=True).start()

    def get_message_type(self, method: str) -> type[Any] | None:
        """Leaves `initialize` as plain JSON, which `Client` reads without ever failing."""
        return None if method == types.INITIALIZE else super().get_message_type(method)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Does nothing, since pygls calls it for each nested object. `_receive` sees the whole."""
        return data

    def handle_message(self, message: Any) -> None:
        self._loop.call_soon_threadsafe(self._receive, message)

    def _receive(self, message: Any) -> None:
        fields = message if isinstance(message, dict) else {}
        method, id = fields.get("method"), fields.get("id")
        if not isinstance(id, MessageId):
            id = None
        if method is None and id is not None and ("result" in fields or "error" in fields):
            super().handle_message(self._typed_response(id, fields))
        elif not isinstance(method, str) or fields.get("jsonrpc") != self.VERSION:
            self._refuse(id, ErrorCodes.InvalidRequest, "This is no JSON-RPC 2.0 request.")
        elif refusal := self._lifecycle_error(method):
            if id is not None:
                self._refuse(id, refusal.code, refusal.message)
        else:
            self._route(method, id, fields)

    def _route(self, method: str, id: MessageId | None, fields: dict[str, Any]) -> None:
        if logger.isEnabledFor(DEBUG):
            logger.debug("Received %s", _summary(fields))
        if method == types.CANCEL_REQUEST and self.backlog.cancel(lookup(fields, "params.id")):
            return
        uri = str(lookup(fields, "params.textDocument.uri"))
        self.backlog.make_way_for(method, uri)
        if id is not None and method in BACKGROUND_METHODS:
            self.backlog.add(id, uri, self._answer(method, id, fields))
        elif typed := self._typed_message(method, id, fields):
            super().handle_message(typed)

    def _typed_message(self, method: str, id: MessageId | None, fields: dict[str, Any]) -> Any:
        """Refuses a message whose parameters are invalid, and then returns None."""
        try:
            return super().structure_message({"params": None} | fields)
        except JsonRpcException:
            logger.warning("Invalid parameters for %r", method)
            if id is not None:
                self._refuse(id, ErrorCodes.InvalidParams, f"Invalid parameters for {method}.")
            return None

    def _answer(self, method: str, id: MessageId, fields: dict[str, Any]) -> Pausable[None]:
        """Runs a handler, which may be pausable and may return `Encoded`, and responds."""
        if not (request := self._typed_message(method, id, fields)):
            return
        try:
            with timed(method):
                result = self.fm.features[method](request.params)
                if isinstance(result, Generator):
                    result = yield from result
            if not isinstance(result, Encoded):
                result = Encoded(json.dumps(result, default=self._unstructure))
        except Exception as error:
            failure = self._as_rpc_error(error)
            self._refuse(id, failure.code, failure.message)
        else:
            self._respond(id, "result", result.json)

    def _typed_response(self, id: MessageId, fields: dict[str, Any]) -> Any:
        """Wraps the editor's response for pygls.

        A result stays plain JSON. An error counts as one whatever its shape.
        """
        if (error := fields.get("error")) is None:
            return JsonRPCResponseMessage(id, self.VERSION, fields.get("result"))
        reason = str(lookup(error, "message") or error)
        return types.ResponseErrorMessage(
            id=id, error=types.ResponseError(types.LSPErrorCodes.RequestFailed, reason)
        )

    def _lifecycle_error(self, method: str) -> types.ResponseError | None:
        """Says why the method is not allowed at this point of the server's life, if it is not."""
        if method == types.EXIT:
            return None
        if self.is_shut_down:
            return types.ResponseError(ErrorCodes.InvalidRequest, "The server has shut down.")
        if method == types.INITIALIZE and self.is_initialized:
            return types.ResponseError(ErrorCodes.InvalidRequest, "Already initialized.")
        if method != types.INITIALIZE and not self.is_initialized:
            return types.ResponseError(ErrorCodes.ServerNotInitialized, "Initialize first.")
        return None

    def _refuse(self, id: MessageId | None, code: int, message: str) -> None:
        """Writes the error itself, because pygls responds only to what reaches a handler."""
        self._respond(id, "error", json.dumps({"code": int(code), "message": message}))

    def _respond(self, id: MessageId | None, key: str, encoded: str) -> None:
        body = f'{{"jsonrpc":"{self.VERSION}","id":{json.dumps(id)},"{key}":{encoded}}}'.encode()
        self._outgoing.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def register(self, method: str, handler: Callable[[Any], Any]) -> None:
        """Sets the handler of a method. What it raises becomes the error of the response."""

        def call(params: Any) -> Any:
            try:
                # A request that waits in the backlog is timed there, with all its slices.
                with nullcontext() if method in BACKGROUND_METHODS else timed(method):
                    return handler(params)
            except Exception as error:
                raise self._as_rpc_error(error) from None

        async def call_async(params: Any) -> Any:
            try:
                with timed(method):
                    return await handler(params)
            except Exception as error:
                raise self._as_rpc_error(error) from None

        self.fm.feature(method)(call_async if inspect.iscoroutinefunction(handler) else call)

    def _as_rpc_error(self, error: Exception) -> JsonRpcException:
        if isinstance(error, UserError):
            return JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed)
        if isinstance(error, JsonRpcException):
            return error
        self.report_internal_error(error)
        return JsonRpcException(f"Internal error: {error!r}", ErrorCodes.InternalError)

    def report_internal_error(self, error: BaseException) -> None:
        """Logs every error, and tells the user of the first."""
        logger.error("Internal error", exc_info=error)
        if not self._has_shown_error:
            self._has_shown_error = True
            advice = "It keeps running, and its log has the details."
            self.show(
                f"The IntentLang server met an internal error. {advice}", types.MessageType.Error
            )

    def request(
        self,
        method: str,
        params: object = None,
        *,
        on_result: Callable[[Any], None] = lambda _: None,
        on_error: Callable[[], None] = lambda: None,
    ) -> None:
        """Sends a request without waiting for it. The result arrives as plain JSON."""

        def finish(response: Future[Any]) -> None:
            if error := response.exception():
                # These requests hold no text of a document, so the reason quotes none.
                logger.warning("The editor refused %s: %s", method, error)
                on_error()
            else:
                on_result(response.result())

        self.send_request(method, params).add_done_callback(finish)

    async def send_request_async(
        self, method: str, params: Any = None, msg_id: MessageId | None = None
    ) -> Any:
        """Waits for the result as plain JSON, or raises `RequestRefusedError`."""
        try:
            return await super().send_request_async(method, params, msg_id)
        except JsonRpcException as error:
            raise RequestRefusedError(f"the editor refused {method}: {error}") from None

    def show(self, message: str, level: types.MessageType = types.MessageType.Warning) -> None:
        # VS Code turns `[text](target)` in a message into a link.
        text = message.replace("](", "] (")
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(level, text))
