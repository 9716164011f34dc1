"""Each token counts once, under the price that it is billed at."""

import pytest

from tests.support.logs import export, span

NOT_REPORTED = (None, None, 0, 0)


def tokens(call):
    return call.input_tokens, call.output_tokens, call.cache_read_tokens, call.cache_write_tokens


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        # OpenAI's counts include their details.
        (
            {"prompt_tokens": 1000, "completion_tokens": 500, "total_tokens": 1500}
            | {"prompt_tokens_details": {"cached_tokens": 600}}
            | {"completion_tokens_details": {"reasoning_tokens": 450}},
            (400, 500, 600, 0),
        ),
        (
            {
                "input_tokens": 1000,
                "output_tokens": 5,
                "input_tokens_details": {"cached_tokens": 600},
            },
            (400, 5, 600, 0),
        ),
        # Anthropic's and Bedrock's input leaves the cache out, however large it is.
        (
            {"input_tokens": 1000, "output_tokens": 5}
            | {"cache_read_input_tokens": 600, "cache_creation_input_tokens": 300},
            (1000, 5, 600, 300),
        ),
        (
            {
                "inputTokens": 1000,
                "outputTokens": 5,
                "totalTokens": 1605,
                "cacheReadInputTokens": 600,
            },
            (1000, 5, 600, 0),
        ),
        # LiteLLM keeps Anthropic's names beside OpenAI's input.
        (
            {"prompt_tokens": 1000, "completion_tokens": 5, "cache_read_input_tokens": 600}
            | {"prompt_tokens_details": {"cached_tokens": 600}},
            (400, 5, 600, 0),
        ),
        # Gemini's input includes the cache, and its output leaves the thinking out.
        (
            {"promptTokenCount": 1000, "cachedContentTokenCount": 600}
            | {"candidatesTokenCount": 50, "thoughtsTokenCount": 20},
            (400, 70, 600, 0),
        ),
        (
            {"prompt_tokens": 20, "completion_tokens": 50, "reasoning_tokens": 450},
            (20, 500, 0, 0),
        ),
        (
            {
                "prompt_tokens": 20,
                "completion_tokens": 50,
                "reasoning_tokens": 30,
                "total_tokens": 100,
            },
            (20, 80, 0, 0),
        ),
        ({"prompt_tokens": 20, "completion_tokens": 50, "total_tokens": 520}, (20, 500, 0, 0)),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, NOT_REPORTED),
        ({"prompt_tokens": 20, "completion_tokens": 0}, (20, 0, 0, 0)),
    ],
)
def test_a_usage_in_a_line_or_in_its_answer(read, usage, expected):
    lines = [usage, {"usage": usage}, {"response": {"usage": usage}}]
    calls, _ = read([{"model": "m"} | each for each in lines])
    assert [tokens(each) for each in calls] == [expected] * 3


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"input_cached_tokens": 300, "output_reasoning_tokens": 20}, (400, 70, 300, 0)),
        ({"input_cache_read": 300, "output_reasoning": 20, "total": 770}, (400, 70, 300, 0)),
        ({"input_cache_read": 300, "output_reasoning": 20, "total": 450}, (100, 50, 300, 0)),
        ({"cache_creation_input_tokens": 300, "total": 750}, (400, 50, 0, 300)),
    ],
)
def test_langfuses_details_are_apart_unless_the_total_has_no_room(read, details, expected):
    usage = {"input": 400, "output": 50} | details
    calls, _ = read(
        [{"type": "GENERATION", "level": "DEFAULT", "model": "m", "usageDetails": usage}]
    )
    assert tokens(calls[0]) == expected


@pytest.mark.parametrize(
    ("sent", "received", "cached", "expected"),
    [(1000, 5, 600, (400, 5, 600, 0)), (7, 5, 600, (7, 5, 600, 0)), (0, 0, 0, NOT_REPORTED)],
)
def test_a_spans_input_includes_the_cache_where_it_can(read, sent, received, cached, expected):
    usage = {"input_tokens": sent, "output_tokens": received, "cache_read__input_tokens": cached}
    usage = {f"usage__{key}": value for key, value in usage.items()}
    assert tokens(read([export(span("1", request__model="m", **usage))])[0][0]) == expected


def test_a_lines_own_input_and_total_are_no_tokens(read):
    assert tokens(read([{"model": "m", "input": 3, "output": 4, "total": 9}])[0][0]) == NOT_REPORTED


@pytest.mark.parametrize(
    ("finish", "is_truncated"),
    [
        ({"finish_reason": "length"}, True),
        ({"stop_reason": "max_tokens"}, True),
        ({"response": {"choices": [{"finish_reason": "length"}]}}, True),
        ({"response": {"candidates": [{"finishReason": "MAX_TOKENS"}]}}, True),
        ({"response": {"incomplete_details": {"reason": "max_output_tokens"}}}, True),
        ({"finish_reason": "stop", "max_tokens": 100}, False),
    ],
)
def test_an_answer_that_was_cut_off_is_no_failure(read, finish, is_truncated):
    [call], _ = read([{"model": "m"} | finish])
    assert (call.is_truncated, call.error) == (is_truncated, None)


def test_a_stream_that_ends_with_an_error_failed(read):
    line = {"model": "m", "finish_reason": "error"}
    calls, _ = read([line, export(span("1", request__model="m", response__finish_reasons="error"))])
    assert [bool(each.error) for each in calls] == [True, True]
