"""Tells from a line of a home-made log whether its call failed, or that the line does not say.

No list of keys is complete. So whatever looks like an outcome, by its key or by its value, is
either understood or reported as `Unclear`, and never taken for an answer.
"""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.keys import holds_content, snake_case
from intentlang_ls.logs.usage import finish_of
from intentlang_ls.logs.values import as_error, as_word, is_null, means_success, tells_a_class


class Verdict(Enum):
    """What a value says of a call. Where the values of a line differ, the first here counts."""

    FAILED = auto()
    # The value says that something failed, or cannot be read, and nothing overrules that.
    UNCLEAR = auto()
    UNFINISHED = auto()
    TRUNCATED = auto()
    ANSWERED = auto()
    # The value might mean a failure, which matters only where no other says that it answered.
    DOUBTFUL = auto()


class Outcome(NamedTuple):
    """A verdict, and the key and value that give it."""

    verdict: Verdict
    key: str
    value: object
    # The message of a failure.
    error: str | None = None


_MAX_DEPTH = 4
_LONGEST_STATUS, _LONGEST_REMARK = 60, 300
_HTTP_STATUS = re.compile(r"(?:http_)?([1-5]\d\d)(?:_\D.*)?|([245])xx")
_FAILURE = re.compile(
    r"(?<![a-z])(?<!no_)(err|error(ed)?|exception|fail(ed|ure|ing)?|fatal|crash(ed)?|ko|nok"
    r"|not_ok|unsuccessful|timed?_?out|abort(ed)?|cancell?ed|denied|rejected|refused|blocked"
    r"|throttled|rate_?limit(ed)?|overloaded|unavailable|dropped|discarded|abandoned|declined"
    r"|exhausted|exceeded|killed|interrupted|unreachable|unanswered|gave_up|no_(answer|response))"
    r"(?![a-z])"
)
_RECOVERY = re.compile(r"(?<![a-z])(?<!not_)(ok|success|succeeded|recovered)(?![a-z])")
_UNFINISHED = frozenset(["start", "started", "pending", "queued", "running", "in_progress"])
_TRUNCATED = frozenset(["length", "max_tokens", "truncated"])
_YES, _NO = frozenset(["true", "t", "yes", "y", "1"]), frozenset(["false", "f", "no", "n", "0"])
# 50 and 60 are pino's error and fatal, and 40 is its warning but Python's error.
_ERROR_LEVELS = frozenset(
    ["error", "err", "fatal", "critical", "crit", "panic", "severe", "alert", "50", "60"]
)
_CALM_LEVELS = frozenset(
    ["trace", "debug", "verbose", "info", "information", "notice", "default", "10", "20", "30"]
)

_FILTERED = re.compile(r"content_filter(ed)?|safety|refusal|recitation|blocklist|spii")
_FINISHED = re.compile(
    r"(finish_reason_)?(stop(_sequence|ped)?|end(_turn)?|eos(_token)?|complete|pause_turn"
    r"|tool_(use|calls?)|function_call|unspecified)"
)

_Judge = Callable[[object], Verdict | None]


def _status(value: object) -> Verdict:
    if is_null(value):
        return Verdict.DOUBTFUL  # A call that got no response has no status either.
    return _status_word(as_word(value)[:_LONGEST_REMARK])


@lru_cache(maxsize=1024)
def _status_word(word: str) -> Verdict:
    if status := _HTTP_STATUS.fullmatch(word):
        by_digit = {"2": Verdict.ANSWERED, "4": Verdict.FAILED, "5": Verdict.FAILED}
        return by_digit.get((status[1] or status[2])[0], Verdict.UNCLEAR)
    if means_success(word) or word == "true":
        return Verdict.ANSWERED
    if word in _UNFINISHED:
        return Verdict.UNFINISHED
    if word in _TRUNCATED:
        return Verdict.TRUNCATED
    has_failed = word == "false" or _FAILURE.search(word) or tells_a_class(word)
    return Verdict.FAILED if has_failed and not _RECOVERY.search(word) else Verdict.UNCLEAR


def _status_or_content(value: object) -> Verdict | None:
    """Judges a key such as `result`, which in other logs holds the answer itself."""
    if is_null(value) or isinstance(value, list):
        return None
    if len(str(value)) > _LONGEST_STATUS:
        return Verdict.DOUBTFUL if _FAILURE.match(as_word(str(value)[:20])) else None
    verdict = _status(value)
    if verdict is Verdict.UNCLEAR:
        return None if str(value).count(" ") > 1 else Verdict.DOUBTFUL
    return verdict


def _success_flag(value: object) -> Verdict:
    word = as_word(value)
    return Verdict.ANSWERED if word in _YES else Verdict.FAILED if word in _NO else _status(value)


def _failure_flag(value: object) -> Verdict | None:
    if is_null(value):
        return None
    word = as_word(value)
    return Verdict.FAILED if word in _YES else Verdict.ANSWERED if word in _NO else Verdict.UNCLEAR


def _failure_if_true(value: object) -> Verdict | None:
    """Judges a key such as `timeout`, where a number is a setting."""
    return Verdict.FAILED if as_word(value) in ("true", "yes") else None


def _error(value: object) -> Verdict:
    return Verdict.FAILED if as_error(value) else Verdict.ANSWERED


def _exit_code(value: object) -> Verdict:
    word = as_word(value)
    return (
        (Verdict.FAILED if int(word[:9]) else Verdict.ANSWERED)
        if word.isdecimal()
        else _status(value)
    )


def _level(value: object) -> Verdict | None:
    word = as_word(value)
    if word in _ERROR_LEVELS:
        return Verdict.FAILED
    return None if word in _CALM_LEVELS or is_null(value) else Verdict.DOUBTFUL


def _finish_reason(value: object) -> Verdict | None:
    word = as_word(value)
    if is_null(value) or _FINISHED.fullmatch(word) or means_success(word):
        return None
    if word in _TRUNCATED or finish_of(value).is_truncated:
        return Verdict.TRUNCATED
    has_failed = _FILTERED.fullmatch(word) or _status_word(word) is Verdict.FAILED
    return Verdict.FAILED if has_failed else Verdict.DOUBTFUL


def _truncation_flag(value: object) -> Verdict | None:
    return Verdict.TRUNCATED if as_word(value) in _YES else None


def _some_status(value: object) -> Verdict | None:
    """Judges a key such as `grpc_status`, where any number but 0 or 2xx may be a failure."""
    word = as_word(value)
    is_odd_number = word.isdecimal() and word != "0" and _status_word(word) is Verdict.UNCLEAR
    return Verdict.UNCLEAR if is_odd_number else _status_or_content(value)


def _some_code(value: object) -> Verdict | None:
    """Judges a key such as `resp_code`, which may as well hold the code of a country."""
    is_http_failure = re.fullmatch(r"[45]\d\d", as_word(value))
    return Verdict.DOUBTFUL if is_http_failure else _remark(value)


def _stack(value: object) -> Verdict | None:
    """Judges `stack`, which holds a stack trace, or in other logs the name of a deployment."""
    return Verdict.UNCLEAR if isinstance(value, str) and "\n" in value else _remark(value)


def _answer_or_error(value: object) -> Verdict | None:
    """Judges a key such as `response`, where some programs put the error in place of an answer."""
    opening = as_word(str(value)[:40])
    is_error = re.fullmatch(r"[45]\d\d", opening) or _ERROR_LABEL.match(str(value)[:60])
    return Verdict.DOUBTFUL if is_error else None


_ERROR_LABEL = re.compile(r"\W?[\w.]*(error|exception)( code)?[:(\]]", re.IGNORECASE)


def _remark(value: object) -> Verdict | None:
    """Judges a key that is no outcome by its name, as in `"event": "call_failed"`."""
    if isinstance(value, list):
        return next(filter(None, (_remark(each) for each in value if type(each) is str)), None)
    is_short = isinstance(value, str) and len(value) <= _LONGEST_REMARK
    return Verdict.DOUBTFUL if is_short and _sounds_failed(str(value)) else None


def _sounds_failed(text: str) -> bool:
    if _FAILURE.search(text.lower().replace(" ", "_")) or text.endswith(("Error", "Exception")):
        return True
    # Only words are worth the classifier's time, and ids and times have digits or no separator.
    return bool(_WORDS.fullmatch(text)) and tells_a_class(text)


_WORDS = re.compile(r"([45]\d\d |[A-Za-z]+[ _])[A-Za-z _]{2,40}")


def _of_something(judge: _Judge) -> _Judge:
    """Returns a judge for a key such as `cache_status`, which may not speak of the call."""
    weaker = {Verdict.FAILED: Verdict.UNCLEAR, Verdict.UNCLEAR: Verdict.DOUBTFUL}

    def judge_warily(value: object) -> Verdict | None:
        verdict = judge(value)
        return weaker.get(verdict) if verdict else None

    return judge_warily


_ERROR_KEY = (
    r"(err|errors?|exc|exception|failure)"
    r"(_(message|msg|str|text|details?|reason|info|type|class|name|kind|code))?"
)
_STATUS_KEY = r"(status|outcome)(_?(code|text))?"
_SUCCESS_KEY = r"(is_|was_)?(ok|success|successful|succeeded)"
_FAILURE_KEY = r"(is|has|had)_(error|failed|failure)|fail|failed|errored"
# The first pattern that matches the whole of a key says how its value is judged.
_JUDGES: list[tuple[str, _Judge]] = [
    (_ERROR_KEY, _error),
    (rf"(http_?|response_|http_response_)?{_STATUS_KEY}|(http|response)_code|http", _status),
    (_SUCCESS_KEY, _success_flag),
    (_FAILURE_KEY, _failure_flag),
    (
        r"(is_|was_)?(timed_?out|timeout|rate_limited|throttled|cancell?ed|aborted)",
        _failure_if_true,
    ),
    (r"(exit|return)_?(code|status)|rc", _exit_code),
    (r"ret(_?(code|val))?|errno", _of_something(_exit_code)),
    (r"(log_?)?level(_?(name|no))?|lvl|severity(_text)?", _level),
    (r"(finish|stop|done)_reason", _finish_reason),
    (r"(is_|was_)?(truncated|cut_off)", _truncation_flag),
    (r"result|state|code|disposition|verdict|conclusion|fate", _status_or_content),
    (r"response|reply|answer|output|completion", _answer_or_error),
    (r"traceback|stack_?trace|fault|problems?|trouble", _of_something(_error)),
    (r"stack", _stack),
    (rf"\w+_{_ERROR_KEY}|(err|error|fail|failure)_\w+", _of_something(_error)),
    (rf"\w+_({_STATUS_KEY}|result|state)|result_code", _of_something(_some_status)),
    (r"\w+_code|http_\w+|sc", _some_code),
    (rf"\w+_{_SUCCESS_KEY}|completed?|done|answered|passed", _of_something(_success_flag)),
    (r"(is_)?(healthy|worked|valid|served|delivered|finished)", _of_something(_success_flag)),
    (rf"\w+_({_FAILURE_KEY})", _of_something(_failure_flag)),
]
# The status in one of these objects is the call's own.
_ABOUT_THE_CALL = re.compile(r"http|res|resp|response|result|status|outcome")
_HOLDS_THE_ANSWER = re.compile(r"(\w+_)?(outputs?|answer|completion)")


@lru_cache(maxsize=4096)
def _judge_of(key: str, is_about_the_call: bool) -> _Judge | None:
    name = snake_case(key)
    judge = next((judge for pattern, judge in _JUDGES if re.fullmatch(pattern, name)), None)
    if is_about_the_call:
        return judge or (None if holds_content(key) else _remark)
    return judge and _of_something(judge)


def outcome_of(line: JsonObject, known_keys: frozenset[str]) -> Outcome | None:
    """Returns what the line says of its call, leaving out the keys that hold something else."""
    outcomes = _outcomes(line, known_keys, "", is_about_the_call=True)
    return min(outcomes, key=_precedence, default=None)


def outcome_at(key: str, value: object) -> Outcome:
    """Reads a value that the user has called the outcome."""
    return _outcome(_success_flag(value), key, value)


def _precedence(outcome: Outcome) -> tuple[int, bool]:
    """Sorts by the verdict, and puts first a failure whose message tells its class."""
    return outcome.verdict.value, not (outcome.error and tells_a_class(outcome.error))


def _outcomes(
    table: JsonObject, known_keys: frozenset[str], prefix: str, *, is_about_the_call: bool
) -> Iterator[Outcome]:
    for name, value in table.items():
        if (key := prefix + name) in known_keys:
            continue
        judge = _judge_of(name, is_about_the_call)
        if isinstance(value, list) and value and isinstance(value[-1], dict) and judge is _remark:
            # In a list such as `attempts`, the last item tells how the call ended.
            last = f"{key}.{len(value) - 1}."
            yield from _outcomes(value[-1], known_keys, last, is_about_the_call=False)
        elif isinstance(value, dict) and not re.fullmatch(_ERROR_KEY, snake_case(name)):
            if key.count(".") < _MAX_DEPTH and not holds_content(name):
                is_own = is_about_the_call and bool(_ABOUT_THE_CALL.fullmatch(snake_case(name)))
                yield from _outcomes(value, known_keys, f"{key}.", is_about_the_call=is_own)
            elif _HOLDS_THE_ANSWER.fullmatch(snake_case(name)):
                yield from _errors_in_answer(value, known_keys, f"{key}.")
        elif judge and (verdict := judge(value)):
            if judge is _error:
                yield Outcome(verdict, key, value, as_error(value))
            else:
                yield _outcome(verdict, key, value)


def _errors_in_answer(
    answer: JsonObject, known_keys: frozenset[str], prefix: str
) -> Iterator[Outcome]:
    """Yields the errors that may stand in place of an answer, or be a part of what it says."""
    for name, value in answer.items():
        is_error = _judge_of(name, True) is _error and as_error(value)
        if is_error and prefix + name not in known_keys:
            yield Outcome(Verdict.DOUBTFUL, prefix + name, value)


def _outcome(verdict: Verdict, key: str, value: object) -> Outcome:
    return Outcome(
        verdict, key, value, failure_text(key, value) if verdict is Verdict.FAILED else None
    )


def failure_text(key: str, value: object) -> str:
    """Returns a message for a value that says only that the call failed."""
    word = as_word(value)
    if word in _YES | _NO or word in _ERROR_LEVELS or is_null(value):
        return key if word in _YES and tells_a_class(key) else "failed"
    label = "exit code" if _judge_of(key, True) is _exit_code else "status"
    return f"{label} {word if isinstance(value, float) else value}"
