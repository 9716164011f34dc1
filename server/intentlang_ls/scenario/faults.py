"""Faults: what breaks, how, and when."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from intentlang_ls.common.config.keys import FormField, Table, TableOf, key
from intentlang_ls.common.config.origin import Mistake, Origin
from intentlang_ls.common.config.value_types import Boolean, Duration, Integer, Number, Text
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import code, quoted
from intentlang_ls.scenario.classifier import Classification, classify
from intentlang_ls.scenario.error_names import ErrorName
from intentlang_ls.scenario.errors import ERRORS, RUNTIME_ERRORS, STALLS
from intentlang_ls.scenario.targets import Target, TargetKind, TargetType

# A comma that starts no `key=` belongs to the value before it, as in a message.
_NEXT_OPTION = re.compile(r",(?= *\w+=|may_miss(?:,|$))")


class _InjectedError(ErrorName):
    """An error class or a stall. The runtime's own errors are refused with the reason."""

    def __init__(self) -> None:
        super().__init__([*ERRORS, *STALLS])

    def read(self, origin: Origin) -> str:
        if (text := Text().read(origin)) in RUNTIME_ERRORS:
            raise origin.error(f"cannot be {quoted(text)}: only the runtime raises that")
        return super().read(origin)


@dataclass(frozen=True, kw_only=True)
class Fault(Table):
    """One thing that goes wrong with the calls of a target. Times are in milliseconds."""

    on: Target = key(
        TargetType(),
        doc="What it hits: agent:NAME, model:ID, provider:NAME, skill:NAME, output:AGENT or "
        "compaction:AGENT.",
    )
    error: str = key(_InjectedError(), "", doc="The class of error, or a stall.")
    times: int | None = key(
        Integer(1),
        None,
        doc="How often it fires.",
        form=FormField("Times", "always", is_rare=False),
    )
    rate: float | None = key(
        Number(0, 1),
        None,
        doc="The chance that it fires on each call.",
        form=FormField("Chance", "1", is_rare=False),
    )
    start: int = key(
        Duration(),
        0,
        name="from",
        doc="It hits calls that start at or after this time.",
        form=FormField("From"),
    )
    until: int | None = key(
        Duration(),
        None,
        doc="It hits calls that start before this time.",
        form=FormField("Until", "the end"),
    )
    delay: int = key(Duration(), 0, doc="How much longer the call takes.", form=FormField("Delay"))
    retry_after: int = key(
        Duration(),
        0,
        doc="The server's hint, which the guarded runtime honours.",
        form=FormField("Retry after"),
    )
    message: str = key(
        Text(),
        "",
        doc="In place of `error`: a raw message, which is classified by its text.",
        form=FormField("Raw message, in place of the error"),
    )
    may_miss: bool = key(
        Boolean(), False, doc="Whether the scenario may pass although this fault never fires."
    )

    @cached_property
    def effect(self) -> Classification:
        """The error or stall that a call meets. It is empty for a call that is only slow."""
        if self.on.kind is TargetKind.OUTPUT:
            return Classification("invalid_output", is_guess=False)
        if self.message:
            return classify(self.message, is_tool=self.on.kind is TargetKind.SKILL)
        return Classification(self.error, is_guess=False)

    @property
    def label(self) -> str:
        return f"{self.on}={self.effect.error}" if self.effect.error else str(self.on)

    def check(self) -> Iterator[Mistake]:
        kind = self.on.kind
        if self.error and self.message:
            yield self.mistake("message", "stands in place of `error`; give only one of them")
        if self.error and self.error not in errors_for(kind):
            if kind is TargetKind.OUTPUT:
                yield self.mistake("error", 'must be "invalid_output" for the check of an answer')
            else:
                yield self.mistake(
                    "error", f"cannot be {quoted(self.error)}: a {kind} does not stall"
                )
        if not self.effect.error and not self.delay:
            yield self.mistake("error", "is missing: a fault needs an error, a message or a delay")
        if self.until is not None and self.until <= self.start:
            yield self.mistake("until", "must be later than `from`")
        if self.retry_after and self.effect.error not in ERRORS:
            yield self.mistake("retry_after", "needs an error to come with")
        if kind is TargetKind.OUTPUT and self.delay:
            yield self.mistake("delay", "makes no sense here: the check of an answer takes no time")


def errors_for(kind: TargetKind) -> list[str]:
    """Returns the errors and stalls that a fault on this kind of target can have."""
    if kind is TargetKind.OUTPUT:
        return ["invalid_output"]
    return [*ERRORS] if kind in (TargetKind.SKILL, TargetKind.COMPACTION) else [*ERRORS, *STALLS]


class FaultType(TableOf[Fault]):
    """A fault, which a flag spells on one line: `agent:triage=rate_limit,times=2`."""

    metavar = "TARGET=ERROR[,KEY=VALUE...]"

    def __init__(self) -> None:
        super().__init__(Fault)

    def from_text(self, text: str) -> object:
        head, *options = _NEXT_OPTION.split(text)
        on, equals, error = head.partition("=")
        if "=" in error:
            raise UserError(f"{quoted(text)}: a key needs a comma: TARGET,KEY=VALUE")
        values: dict[str, object] = {"on": on, "error": error} if equals else {"on": on}
        for option in options:
            name, _, value = option.lstrip().partition("=")
            if name in values:
                raise UserError(f"{quoted(text)} gives {code(name)} twice")
            values[name] = self.keys[name].type.from_text(value) if name in self.keys else value
        return values
