"""Reads what a model call was billed for, and why its answer ended.

Providers disagree on whether the input includes the cached tokens, and the output those of
thinking. A `Usage` has each token once, under the price that it is billed at.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.values import as_count, as_object, objects_in


class Usage(NamedTuple):
    """The tokens of one call, by the names of `Observation`."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


NO_USAGE = Usage()


class Finish(NamedTuple):
    """Why an answer ended."""

    is_truncated: bool = False
    # A message where the model says that it stopped for an error, as a stream may.
    error: str | None = None


_COMPLETE = Finish()


class Count(IntEnum):
    """A number of tokens, as a log reports it."""

    INPUT = auto()
    OUTPUT = auto()
    TOTAL = auto()
    CACHE_READ = auto()
    CACHE_WRITE = auto()
    THINKING = auto()


# The names in the answers of OpenAI, Anthropic, Gemini, Bedrock and DeepSeek, and those of Langfuse
# and LangChain. A dot leads into an object.
_KEYS = {
    Count.INPUT: "input_tokens prompt_tokens inputTokens promptTokens promptTokenCount "
    "prompt_token_count input",
    Count.OUTPUT: "output_tokens completion_tokens outputTokens completionTokens "
    "candidatesTokenCount candidates_token_count output",
    Count.TOTAL: "total_tokens totalTokens totalTokenCount total_token_count total",
    Count.CACHE_READ: "cache_read_input_tokens cache_read_tokens cached_tokens cached_input_tokens "
    "prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens "
    "input_token_details.cache_read cacheReadInputTokens cachedContentTokenCount "
    "cached_content_token_count prompt_cache_hit_tokens input_cached_tokens input_cache_read",
    Count.CACHE_WRITE: "cache_creation_input_tokens cache_write_tokens cache_creation_tokens "
    "prompt_tokens_details.cache_write_tokens prompt_tokens_details.cache_creation_tokens "
    "input_tokens_details.cache_write_tokens input_token_details.cache_creation "
    "cacheWriteInputTokens input_cache_creation",
    Count.THINKING: "reasoning_tokens thinking_tokens reasoningTokens thoughtsTokenCount "
    "thoughts_token_count completion_tokens_details.reasoning_tokens "
    "output_tokens_details.reasoning_tokens output_token_details.reasoning "
    "output_reasoning_tokens output_reasoning",
}
_COUNT_BY_KEY = {key: count for count, keys in _KEYS.items() for key in keys.split()}
_DETAILS = frozenset(key.partition(".")[0] for key in _COUNT_BY_KEY if "." in key)
# Beside other values, these could be anything.
_BARE_KEYS = frozenset(["input", "output", "total"])
_USAGE_KEYS = "usage", "usage_metadata", "usageMetadata", "token_usage"
# Where one of these names the input, Anthropic's and Bedrock's keys count apart from it.
_OWN_INPUT_KEYS = frozenset(["input_tokens", "inputTokens"])
_CACHE_APART_KEYS = frozenset(
    [
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "cacheReadInputTokens",
        "cacheWriteInputTokens",
    ]
)
_THINKING_APART_KEYS = frozenset(["thoughtsTokenCount", "thoughts_token_count"])

_FINISH_KEYS = "finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason"
_TOKEN_LIMIT = re.compile(
    r"\b(?:length|max_(?:output_)?tokens|model_context_window_exceeded)\b", re.IGNORECASE
)
_FAILED = re.compile(r"\berror\b", re.IGNORECASE)


def billed(
    counts: Mapping[Count, int], *, is_cache_apart: bool = False, is_thinking_apart: bool = False
) -> Usage:
    """Returns the usage that some counts add up to.

    The flags say that the input leaves out the cached tokens, or the output those of thinking.
    Without them, the numbers may still show that: a part is never larger than its whole, and a
    total has room for all.
    """
    sent, received = counts.get(Count.INPUT), counts.get(Count.OUTPUT)
    if sent and received and len(counts) == 2:
        return Usage(sent, received)
    read, written = counts.get(Count.CACHE_READ, 0), counts.get(Count.CACHE_WRITE, 0)
    cached, thinking = read + written, counts.get(Count.THINKING, 0)
    if not (sent or received or cached or thinking):
        return NO_USAGE  # A stream that reports no usage is logged with zeros.
    surplus = 0
    if sent is not None and received is not None:
        surplus = max(counts.get(Count.TOTAL, 0) - sent - received, 0)
    if sent is not None and cached:
        is_in_surplus = surplus in (cached, cached + thinking)
        if is_cache_apart or is_in_surplus or cached > sent:
            surplus = max(surplus - cached, 0)
        else:
            sent -= cached
    if received is not None:
        # Gemini's endpoint for OpenAI's clients shows its thinking only in the total.
        received += thinking if is_thinking_apart or thinking > received else surplus
    return Usage(sent, received, read, written)


def usage_in(table: JsonObject) -> Usage:
    """Reads a provider's usage object, or Langfuse's usage details."""
    return _usage(table, _counts_in(table))


def _usage(table: JsonObject, counts: Mapping[Count, int]) -> Usage:
    # Each of Langfuse's own counts leaves out the others, unless their total says otherwise.
    is_itemised = type(table.get("input")) is int and Count.TOTAL not in counts
    has_own_keys = not (_OWN_INPUT_KEYS.isdisjoint(table) or _CACHE_APART_KEYS.isdisjoint(table))
    return billed(
        counts,
        is_cache_apart=is_itemised or has_own_keys,
        is_thinking_apart=is_itemised or not _THINKING_APART_KEYS.isdisjoint(table),
    )


def _counts_in(table: JsonObject, *, without: frozenset[str] = frozenset()) -> dict[Count, int]:
    counts: dict[Count, int] = {}
    for key, value in table.items():
        if key in _DETAILS:
            inner = {f"{key}.{name}": each for name, each in as_object(value).items()}
            counts = {count: each for count, each in _counts_in(inner).items() if each} | counts
        elif key in _COUNT_BY_KEY and key not in without:
            count, number = _COUNT_BY_KEY[key], as_count(value)
            if number is not None and not counts.get(count):
                counts[count] = number
    return counts


def set_usage(call: Observation, usage: Usage) -> None:
    call.input_tokens, call.output_tokens, call.cache_read_tokens, call.cache_write_tokens = usage


def add_usage(call: Observation, entry: JsonObject) -> None:
    """Completes a call's tokens and its finish from a line, or from the answer that the line holds.

    The input and output that the call has already come first.
    """
    answer = as_object(entry.get("response"))
    tables = (as_object(each.get(key)) for each in (entry, answer) for key in _USAGE_KEYS)
    table = next(filter(None, tables), {})
    counts = _counts_in(entry, without=_BARE_KEYS) | _counts_in(table)
    if call.input_tokens is not None:
        counts[Count.INPUT] = call.input_tokens
    if call.output_tokens is not None:
        counts[Count.OUTPUT] = call.output_tokens
    reason = _finish_reason(entry) or _finish_reason(answer)
    if not (counts or reason):
        return
    set_usage(call, _usage(table or entry, counts))
    finish = finish_of(reason)
    call.is_truncated = call.is_truncated or finish.is_truncated
    call.error = call.error or finish.error


def _finish_reason(answer: JsonObject) -> object:
    choice = next(objects_in(answer.get("choices") or answer.get("candidates")), answer)
    reason = next(filter(None, map(choice.get, _FINISH_KEYS)), None)
    return reason or as_object(answer.get("incomplete_details")).get("reason")


def finish_of(finish_reasons: object) -> Finish:
    """Reads a finish reason, or a list of them in any shape."""
    return _finish_in(str(finish_reasons)) if finish_reasons else _COMPLETE


@lru_cache(maxsize=64)
def _finish_in(reasons: str) -> Finish:
    error = "the answer ended with an error" if _FAILED.search(reasons) else None
    return Finish(bool(_TOKEN_LIMIT.search(reasons)), error)


def decoded(value: object) -> JsonObject:
    """Returns an object that may be held as JSON text, as in a span's attribute or a CSV cell."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return as_object(value)
