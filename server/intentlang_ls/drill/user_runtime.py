"""The two ways to ask a real runtime: a command for each request, or a server."""

import json
import re
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from time import monotonic, sleep
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.drill.credentials import Masker
from intentlang_ls.drill.observed import Ending
from intentlang_ls.drill.process import CommandProcess
from intentlang_ls.drill.stand_in import LOOPBACK
from intentlang_ls.scenario.scenario import Scenario

_PLACEHOLDER = re.compile(r"\{(agent|pipeline|input|environment)\}")
_POLL_S = 0.02
_HEALTH_CHECK_S = 1
_LARGEST_RESPONSE = 16 * 2**20
_MASKED_CHARACTERS = 2**16
_OUTPUT_LINES_IN_AN_ERROR = 10
_LONGEST_LINE = 200


class RequestEnd(NamedTuple):
    """How one request ended, and the status that says so."""

    ending: Ending
    status: str


class UserRuntime(ABC):
    """The user's runtime. `close` ends whatever is still running."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str], mask: Masker) -> None:
        if _PLACEHOLDER.search(words[0]):
            raise UserError("the program to run cannot come from a scenario, only its arguments")
        self._words = words
        self._environment = environment
        self._mask = mask
        self._process: CommandProcess | None = None
        self._output = ""

    def get_ready(self, scenario: Scenario, timeout_s: float) -> None:
        """Does what comes before a scenario's time starts to count."""
        self._output = ""

    @abstractmethod
    def ask(self, scenario: Scenario, is_time_up: Callable[[], bool]) -> RequestEnd: ...

    def take_output(self) -> str:
        output, self._output = self._output, ""
        return output + (self._process.take_output() if self._process else "")

    def close(self) -> None:
        if self._process:
            self._process.end()
            self._output, self._process = self._process.take_output(), None

    def _filled_in(self, scenario: Scenario) -> list[str]:
        name = scenario.require_subject().name
        values = {
            "agent": name,
            "pipeline": name,
            "input": scenario.input,
            "environment": scenario.environment,
        }
        return [_PLACEHOLDER.sub(lambda match: values[match[1]], each) for each in self._words]


class OneShotRuntime(UserRuntime):
    """A command that answers one request, and exits with 0 for a success."""

    def ask(self, scenario: Scenario, is_time_up: Callable[[], bool]) -> RequestEnd:
        process = self._process = CommandProcess(
            self._filled_in(scenario), self._environment, self._mask
        )
        while (status := process.status) is None and not is_time_up():
            sleep(_POLL_S)
        self.close()
        if status is None:
            return RequestEnd(Ending.UNFINISHED, "stopped by the drill")
        ending = Ending.CRASHED if status < 0 else Ending.FAILURE if status else Ending.SUCCESS
        return RequestEnd(ending, _exit_words(status))


class ServerRuntime(UserRuntime):
    """A server with AgentSpec's API. One that was stopped, or has died, is started again."""

    def __init__(
        self, words: Sequence[str], environment: Mapping[str, str], mask: Masker, url: str
    ) -> None:
        super().__init__(words, environment, mask)
        self._url = url
        self._started_as: list[str] = []
        try:
            parts = urlsplit(url)
            self._port, self._prefix = parts.port or 80, quote(parts.path.rstrip("/"))
        except ValueError as error:
            raise UserError(f"--url {quoted(url)}: {error}") from None
        if parts.scheme != "http" or parts.hostname not in (LOOPBACK, "localhost"):
            raise UserError(
                f"--url must be on this machine, as in http://{LOOPBACK}:8080, not {quoted(url)}"
            )

    def get_ready(self, scenario: Scenario, timeout_s: float) -> None:
        words = self._filled_in(scenario)
        if self._process is None or self._process.status is not None or words != self._started_as:
            self.close()
            self._start(words, timeout_s)
        self.take_output()

    def ask(self, scenario: Scenario, is_time_up: Callable[[], bool]) -> RequestEnd:
        kind, name = scenario.require_subject()
        path = f"/v1/{kind}s/{quote(name, safe='')}/{'run' if scenario.pipeline else 'invoke'}"
        body: object = (
            {"trigger": {"input": scenario.input}}
            if scenario.pipeline
            else {"message": scenario.input}
        )
        with (
            closing(HTTPConnection(LOOPBACK, self._port)) as connection,
            ThreadPoolExecutor(1) as thread,
        ):
            exchange = thread.submit(self._exchange, connection, "POST", path, body)
            try:
                while not exchange.done():
                    if is_time_up():
                        return RequestEnd(Ending.UNFINISHED, "stopped by the drill")
                    sleep(_POLL_S)
            finally:
                if not exchange.done():
                    self.close()  # Its late calls must not reach the next scenario.
                    with suppress(OSError, AttributeError):
                        connection.sock.shutdown(socket.SHUT_RDWR)
        if (response := exchange.result()) is None:
            self.close()
            return RequestEnd(Ending.CRASHED, "the server dropped the connection")
        status, text = response
        has_failed = status != 200 or (bool(scenario.pipeline) and _pipeline_has_failed(text))
        detail = (
            f": {shorten(self._mask(text[:_MASKED_CHARACTERS]).strip())}"
            if has_failed and text.strip()
            else ""
        )
        return RequestEnd(
            Ending.FAILURE if has_failed else Ending.SUCCESS, f"HTTP {status}{detail}"
        )

    def _start(self, words: list[str], timeout_s: float) -> None:
        if self._health() is not None:
            raise UserError(
                f"something answers at {self._url} already, "
                "and it would call the real providers; stop it first"
            )
        process = self._process = CommandProcess(words, self._environment, self._mask)
        self._started_as, until = words, monotonic() + timeout_s
        while self._health() != 200:
            if (status := process.status) is not None:
                raise self._failure(
                    f"the command ended, with {_exit_words(status)}, before it served {self._url}"
                )
            if monotonic() > until:
                raise self._failure(
                    f"GET {self._url}/healthz gave no 200 in {timeout_s:g}s; "
                    "check --url, or raise --timeout"
                )
            sleep(_POLL_S)

    def _health(self) -> int | None:
        with closing(HTTPConnection(LOOPBACK, self._port, timeout=_HEALTH_CHECK_S)) as connection:
            response = self._exchange(connection, "GET", "/healthz")
        return response[0] if response else None

    def _exchange(
        self, connection: HTTPConnection, method: str, path: str, body: object = None
    ) -> tuple[int, str] | None:
        """Returns the status and the body, or None where no response comes."""
        try:
            data = None if body is None else json.dumps(body)
            connection.request(
                method, self._prefix + path, data, {"Content-Type": "application/json"}
            )
            response = connection.getresponse()
            return response.status, response.read(_LARGEST_RESPONSE).decode(errors="replace")
        except (OSError, HTTPException):
            return None

    def _failure(self, problem: str) -> UserError:
        self.close()
        return UserError(problem, *last_lines(self.take_output()))


def last_lines(output: str) -> list[str]:
    """Returns the end of a command's output, to go under a message."""
    return [
        f"  | {line[:_LONGEST_LINE]}" for line in output.splitlines()[-_OUTPUT_LINES_IN_AN_ERROR:]
    ]


def _exit_words(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


def _pipeline_has_failed(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        result = json.loads(text)
        return isinstance(result, dict) and result.get("status") == "failed"
    return False
