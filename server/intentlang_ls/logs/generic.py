"""Reads a line of a home-made log by its usual keys, and AgentSpec's lines and error bodies."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from intentlang_ls.common.text import code, shorten
from intentlang_ls.logs import latencies
from intentlang_ls.logs.diagnosis import UnclearEntry, described
from intentlang_ls.logs.fields import (
    Field,
    FieldMap,
    FieldReader,
    SuccessValues,
    keys_in,
    value_at,
)
from intentlang_ls.logs.hidden_outcomes import HiddenOutcomes, may_hide_outcome
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.keys import snake_case
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.outcomes import Outcome, Verdict, failure_text, outcome_at, outcome_of
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.spreadsheets import AmbiguousNumber
from intentlang_ls.logs.usage import add_usage
from intentlang_ls.logs.values import (
    as_duration,
    as_number,
    as_text,
    as_word,
    is_null,
    tells_a_class,
    with_error_type,
)

USUAL_KEYS = {
    Field.ERROR: ["error"],
    Field.AGENT: ["agent"],
    Field.MODEL: ["model"],
    Field.PROVIDER: ["provider"],
    Field.SKILL: ["skill", "tool"],
    Field.REQUEST: ["request_id", "correlation_id", "trace_id", "run", "run_id"],
    Field.TIME: ["time", "timestamp", "ts"],
    Field.INPUT_TOKENS: ["input_tokens", "prompt_tokens"],
    Field.OUTPUT_TOKENS: ["output_tokens", "completion_tokens"],
}
# A logger's remark may name an agent or a tool too, but has none of these, and no outcome.
_SIGNS_OF_A_CALL = frozenset(["model", "latency_ms", "input_tokens", "output_tokens"])

# AgentSpec answers a failed request with a code in `error`, and the cause in `message`.
_ERROR_CODE = re.compile(r"[a-z_]+")
_CATCH_ALL_CODE = "internal_error"
# Its clients put their provider before the cause, as in "react: turn 1: anthropic chat: ...".
_PROVIDER = re.compile(r"(?:^|: )(anthropic|openai)(?: chat)?: ")


class _Layout(NamedTuple):
    """How the lines with certain keys are read."""

    reader: FieldReader
    # The keys of the fields, which are no outcome whatever they hold.
    known_keys: frozenset[str]
    error_keys: list[str]
    latency_keys: list[str]
    message_key: str
    # The keys that hold the latency, and do not name its unit.
    unitless_keys: list[str]
    # The keys that are not understood.
    other_keys: list[str]


class LineReader:
    """Reads the lines that are of no other format.

    Raises `UnclearEntry` for a call whose outcome is unclear, or with `checks_latency`, whose
    latency is.
    """

    def __init__(self, fields: FieldMap, *, checks_latency: bool) -> None:
        self._fields = fields
        self._checks_latency = checks_latency
        self._layout = lru_cache(maxsize=256)(self._layout_of)
        self._hidden = HiddenOutcomes()

    def _layout_of(self, names: tuple[str, ...]) -> _Layout:
        keys = {
            field: [name for key in usual for name in names if snake_case(name) == key]
            for field, usual in USUAL_KEYS.items()
        }
        for name in sorted(names, key=lambda name: "latency" not in name.lower()):
            if field := latencies.latency_field(name):
                keys.setdefault(field, []).append(name)
        reader, chosen = FieldReader(keys, self._fields), keys_in(self._fields)
        replaced = {field.attribute for field in chosen}
        known = {name for each in keys.values() for name in each} | {*chosen.values(), "command"}
        keys = {field: each for field, each in keys.items() if field.attribute not in replaced}
        keys |= {field: [key] for field, key in chosen.items()}
        messages = (name for name in names if snake_case(name) in ("message", "msg"))
        times = [
            name for name in names if name not in known and latencies.is_latency_without_unit(name)
        ]
        return _Layout(
            reader,
            frozenset(known),
            keys[Field.ERROR],
            [key for field in keys if field.attribute == Field.LATENCY_MS for key in keys[field]],
            max(messages, key=len, default="message"),
            [] if Field.LATENCY_MS in replaced else times,
            [name for name in names if name not in known and may_hide_outcome(name)],
        )

    def read(self, line: JsonObject) -> Observation | Skip:
        # AgentSpec's audit log says `denied` of a caller whom it turned away before any call.
        if "action" in line and line.get("status") == "denied":
            return Skip.TURNED_AWAY
        layout = self._layout(tuple(line))
        found = layout.reader.read(line)
        outcome = self._outcome(line, layout)
        verdict = outcome.verdict if outcome else None
        if error := _error(found.get("error"), outcome, as_text(line.get(layout.message_key))):
            found["error"] = error
        elif verdict is Verdict.UNFINISHED:
            return Skip.UNFINISHED
        if not _is_call(line, found, verdict):
            return Skip.NO_CALL
        call = Observation(**found, command=as_text(line.get("command")))
        add_usage(call, line)
        if not call.has_target:
            if error and (provider := _PROVIDER.search(error)):
                return replace(call, provider=provider[1])
            return Skip.NO_TARGET if error else Skip.NO_CALL
        if error:
            return call
        if outcome and self._must_ask(outcome, layout):
            raise _unclear_outcome(outcome)
        if not (outcome or call.error or layout.error_keys or Field.SUCCESS in self._fields):
            self._hidden.note(call, line, layout.other_keys)
        if self._checks_latency:
            _check_latency(call, line, layout)
        call.is_truncated |= verdict is Verdict.TRUNCATED
        return call

    def finish(self) -> None:
        """Raises `UnclearEntry` where only the whole log shows that a key is an outcome."""
        if outcome := self._hidden.found():
            raise _unclear_outcome(outcome)

    def _outcome(self, line: JsonObject, layout: _Layout) -> Outcome | None:
        chosen = self._fields.get(Field.SUCCESS)
        if isinstance(chosen, SuccessValues) and chosen.values != {"*"}:
            value = value_at(line, chosen.key)
            if value is not None or chosen.key in line:
                if ("" if is_null(value) else as_word(value)) in chosen.values:
                    return Outcome(Verdict.ANSWERED, chosen.key, value)
                return Outcome(Verdict.FAILED, chosen.key, value, failure_text(chosen.key, value))
        elif isinstance(chosen, str) and (value := value_at(line, chosen)) is not None:
            return outcome_at(chosen, value)
        return outcome_of(line, layout.known_keys)

    def _must_ask(self, outcome: Outcome, layout: _Layout) -> bool:
        chosen = self._fields.get(Field.SUCCESS)
        if outcome.key != chosen and (chosen or Field.ERROR in self._fields):
            return False
        is_doubtful = outcome.verdict is Verdict.DOUBTFUL and not layout.error_keys
        return is_doubtful or outcome.verdict is Verdict.UNCLEAR


def _error(own: str | None, outcome: Outcome | None, message: str | None) -> str | None:
    """Returns the message of a failure, from its `error`, its other keys and its `message`."""
    other = outcome.error if outcome else None
    if not own:
        return other and with_error_type(other, message)
    if message and _ERROR_CODE.fullmatch(own):
        own = message if own == _CATCH_ALL_CODE else f"{own}: {message}"
    if other and tells_a_class(other) and not tells_a_class(own):
        return f"{other.removeprefix('status ')}: {own}"
    return own


def _is_call(line: JsonObject, found: dict[str, Any], verdict: Verdict | None) -> bool:
    if "error" in found:
        return True
    has_outcome = "error" in line or verdict not in (None, Verdict.DOUBTFUL)
    return "level" not in line or has_outcome or not _SIGNS_OF_A_CALL.isdisjoint(found)


def _unclear_outcome(outcome: Outcome) -> UnclearEntry:
    key = shorten(outcome.key)
    return UnclearEntry(
        f"{code(key)} looks like the outcome of a call, and it is unclear what "
        f"{described(outcome.value)} there means. Name the values of a call that answered, as "
        f"in {_flag(f'success={key}:VALUE,VALUE')}. If any value there is a failure, add "
        f"{_flag(f'error={key}')}; if none is, {_flag(f'success={key}:*')}"
    )


def _flag(setting: str) -> str:
    return code(f"--field '{setting}'" if re.search(r"[ *()]", setting) else f"--field {setting}")


def _check_latency(call: Observation, line: JsonObject, layout: _Layout) -> None:
    """Adds a latency that has its unit in its value, and refuses one that is ambiguous."""
    for key in layout.latency_keys:
        if isinstance(value := value_at(line, key), AmbiguousNumber):
            raise UnclearEntry(
                f"{code(key)} has {described(value)}, which can be read in two ways. Save the "
                "table with commas between cells, a decimal point, and no separator of thousands"
            )
    for key in layout.unitless_keys if call.latency_ms is None else ():
        if (latency_ms := as_duration(line[key])) is not None:
            call.latency_ms = latency_ms
            return
        if as_number(line[key]):
            raise UnclearEntry(
                f"{code(key)} looks like the latency, but has no unit. Add "
                f"{_flag(f'latency_s={key}')} for seconds, or {_flag(f'latency_ms={key}')} for "
                "milliseconds; `latency_us` and `latency_ns` work alike"
            )
