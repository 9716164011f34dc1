"""Reads a line of any JSON log by its usual keys, among them AgentSpec's lines and error bodies."""

import re

from intentlang_ls.logs.fields import Field, FieldMap, FieldReader
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.values import STATUS_KEYS, as_text, with_code, with_error_type

USUAL_KEYS = {
    Field.ERROR: ["error"],
    Field.AGENT: ["agent"],
    Field.MODEL: ["model"],
    Field.PROVIDER: ["provider"],
    Field.SKILL: ["skill", "tool"],
    Field.REQUEST: ["request_id", "correlation_id", "trace_id", "run", "run_id"],
    Field.TIME: ["time", "timestamp", "@timestamp", "ts"],
    Field.LATENCY_MS: ["latency_ms", "duration_ms"],
    Field.LATENCY_S: ["latency_s", "duration_s"],
    Field.INPUT_TOKENS: ["input_tokens", "prompt_tokens"],
    Field.OUTPUT_TOKENS: ["output_tokens", "completion_tokens"],
}
_FAILED_STATUS = re.compile(r"error|fail(ed|ure)?|time(out|d_out)|denied|[45]\d\d", re.IGNORECASE)
# A logger's remark may name an agent or a tool too, but has none of these.
_SIGNS_OF_A_CALL = frozenset(
    ["model", "latency_ms", "input_tokens", "output_tokens", "error", "status", "success"]
)

# AgentSpec answers a failed request with a code in `error`, and the cause in `message`.
_ERROR_CODE = re.compile(r"[a-z_]+")
_CATCH_ALL_CODE = "internal_error"
# Its clients put their provider before the cause, as in "react: turn 1: anthropic chat: ...".
_PROVIDER = re.compile(r"(?:^|: )(anthropic|openai)(?: chat)?: ")


class LineReader:
    """Reads the lines that are of no other format."""

    def __init__(self, fields: FieldMap) -> None:
        self._fields = FieldReader(USUAL_KEYS, fields)

    def read(self, line: JsonObject) -> Observation | Skip:
        found = self._fields.read(line)
        if error := found.get("error") or _failed_status(line):
            error = _with_cause(error, as_text(line.get("message")))
            found["error"] = with_code(error, line, STATUS_KEYS)
        elif "level" in line and _SIGNS_OF_A_CALL.isdisjoint([*found, *line]):
            return Skip.NO_CALL
        call = Observation(**found, command=as_text(line.get("command")))
        if call.has_target:
            return call
        if error and (provider := _PROVIDER.search(error)):
            return call._replace(provider=provider[1])
        return Skip.NO_TARGET if error else Skip.NO_CALL


def _failed_status(line: JsonObject) -> str | None:
    """Returns a message for a line that says only that its call failed."""
    for key in STATUS_KEYS:
        if isinstance(status := line.get(key), str | int) and _FAILED_STATUS.fullmatch(str(status)):
            return with_error_type(f"status {status}", as_text(line.get("message")))
    return "failed" if line.get("success") is False or line.get("ok") is False else None


def _with_cause(error: str, message: str | None) -> str:
    if not message or not _ERROR_CODE.fullmatch(error):
        return error
    return message if error == _CATCH_ALL_CODE else f"{error}: {message}"
