"""The model of a span that every format of traces is read into."""

from dataclasses import dataclass, fields
from enum import Enum, auto
from operator import attrgetter
from typing import Final, NamedTuple

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.timestamps import Timestamp
from intentlang_ls.logs.values import as_text, means_success, objects_in


class Status(Enum):
    """The status of a span, as OpenTelemetry defines it."""

    UNSET = auto()
    OK = auto()
    ERROR = auto()


# OTLP writes the number, protobuf's own JSON the whole name, and other formats its end.
_NO_FAILURE = {"": Status.UNSET, "0": Status.UNSET, "unset": Status.UNSET}
_NO_FAILURE |= {"1": Status.OK, "ok": Status.OK}


def status_named(code: object) -> Status:
    """Reads a status code in any spelling. One that is not known never passes for an answer."""
    if code is None:
        return Status.UNSET
    word = str(code).lower().removeprefix("status_code_")
    return _NO_FAILURE.get(word) or (Status.OK if means_success(word) else Status.ERROR)


def status_in(status: object) -> tuple[Status, str | None]:
    """Returns the code and the message of a span's `status`, which may be the code alone."""
    if not isinstance(status, dict):
        return status_named(status), None
    code = status_named(status.get("code") or status.get("status_code"))
    return code, as_text(status.get("message") or status.get("description"))


def exception_event(span: JsonObject) -> JsonObject | None:
    """Returns the first of a span's events that records an exception."""
    events = objects_in(span.get("events"))
    return next((each for each in events if each.get("name") == "exception"), None)


@dataclass(slots=True)
class SpanRecord:
    """A span as its format has it, before its attributes are understood."""

    trace: str | None
    id: str | None
    parent: str | None
    name: str | None
    start: Timestamp | None
    end: Timestamp | None
    attributes: JsonObject
    status: Status
    message: str | None
    # The attributes of the exception that the span recorded, if any.
    exception: JsonObject | None
    # The W3C `tracestate`, which tells how the span was sampled.
    trace_state: str | None
    # The span as the log has it.
    source: JsonObject


class SpanRole(Enum):
    """What a span stands for."""

    MODEL_CALL = auto()
    TOOL_CALL = auto()
    AGENT = auto()
    OTHER = auto()


# Python 3.11 takes ten times as long to find a member in its enum as to find a name in a module.
MODEL_CALL: Final = SpanRole.MODEL_CALL
TOOL_CALL: Final = SpanRole.TOOL_CALL
AGENT: Final = SpanRole.AGENT
OTHER: Final = SpanRole.OTHER


@dataclass(slots=True)
class TraceSpan:
    """A span of a trace, with the call that it counts as unless it only wraps other calls.

    The call holds the span's start, its error and the agent that it names itself.
    """

    trace: str | None
    id: str | None
    parent: str | None
    role: SpanRole
    call: Observation
    end: Timestamp | None
    # Whether it stopped to wait for a person. Its error, if it has one, is then no failure.
    is_paused: bool = False
    # The models of a Pydantic AI `FallbackModel` that the span names, in their order.
    fallback_chain: tuple["ChainedModel", ...] = ()
    # Whether Pydantic AI wrote it afterwards, for a model that it fell back from.
    is_fallback_attempt: bool = False
    name: str | None = None

    @property
    def identity(self) -> int:
        """A hash that only a copy shares. A span that failed since is no copy of its past."""
        return hash((self.trace, self.id, self.call.time, self.call.error is None))

    @property
    def is_call(self) -> bool:
        """Whether it is a call of a named model or skill, or wraps one."""
        return self.role in (MODEL_CALL, TOOL_CALL) and self.call.has_target

    def __reduce__(self) -> tuple[object, ...]:
        return TraceSpan, _values_of(self)


_values_of = attrgetter(*(each.name for each in fields(TraceSpan)))


class ChainedModel(NamedTuple):
    """One of the models that a fallback chain tries."""

    name: str
    provider: str | None
