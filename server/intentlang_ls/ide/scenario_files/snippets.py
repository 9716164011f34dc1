"""The text that completion inserts for a key, and for a whole scenario or table."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.toml_writer import toml_string
from intentlang_ls.common.config.value_types import ListOf, MapOf, ValueType
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.profile import Price

_SCENARIO = '[[scenario]]\nname = "${1:what it shows}"\nagent = "$2"\n'
_FAULT = '[[scenario.fault]]\non = "$3"\nerror = "$4"\n'
_EXPECT = "[scenario.expect]\n"
_SUCCESS = f'{_EXPECT}outcome = "${{5:success}}"'
_SCENARIOS = {
    "scenario": ("An outage, and how it should end", f"{_SCENARIO}\n{_FAULT}\n{_SUCCESS}"),
    "forecast": (
        "Many runs against an objective",
        f'{_SCENARIO}profile = "$3"\nruns = ${{4:1000}}\n\n'
        f'{_EXPECT}min_success_rate = ${{5:0.99}}\nmax_p95 = "${{6:20s}}"',
    ),
    "load": (
        "Overlapping requests against an objective",
        f'{_SCENARIO}traffic = {{ per_second = ${{3:5}}, for = "${{4:1m}}" }}\n\n'
        f"{_EXPECT}min_success_rate = ${{5:0.99}}",
    ),
}
# These tables need one of several keys, and these are the usual ones.
_USUAL_KEYS: dict[type, tuple[str, ...]] = {Fault: ("error",), Price: ("input", "output")}
_STOP = re.compile(r"\$\d|\$\{\d:([^}]*)\}")


def escaped(text: str) -> str:
    return re.sub(r"[\\$}]", r"\\\g<0>", text)


def whole_scenarios() -> list[CompletionItem]:
    return [_suggestion(label, detail, body) for label, (detail, body) in _SCENARIOS.items()]


def _suggestion(label: str, detail: str, snippet: str) -> CompletionItem:
    plain = _STOP.sub(lambda stop: stop[1] or "", snippet)
    return CompletionItem(label, CompletionKind.KEYWORD, plain, snippet, detail, retriggers=True)


def whole_value(wanted: ValueType[Any]) -> CompletionItem:
    snippet = value_snippet(wanted)
    plain = _STOP.sub("", snippet)
    return CompletionItem(plain, CompletionKind.KEYWORD, plain, snippet, retriggers=True)


def required_lines(table: ValueType[Any] | None) -> str:
    """Returns a snippet of the keys that a table cannot do without, each after a line break."""
    return "".join(f"\n{pair}" for pair in _required_pairs(table, count(1)))


def value_snippet(wanted: ValueType[Any]) -> str:
    """Returns the quotes or brackets of a value, with a stop wherever something is to be typed."""
    return _value(wanted, count(1))


def _value(wanted: ValueType[Any], stops: Iterator[int]) -> str:
    """Each stop has a number of its own, since an editor types into all stops of one number."""
    if isinstance(wanted, ListOf):
        return f"[{_value(wanted.item.shape, stops)}]"
    if isinstance(wanted, TableOf | MapOf):
        return f"{{ {', '.join(_required_pairs(wanted, stops)) or f'${next(stops)}'} }}"
    schema = wanted.json_schema()
    is_string = schema.get("type") == "string" or "enum" in schema
    return f'"${next(stops)}"' if is_string else f"${next(stops)}"


def _required_pairs(table: ValueType[Any] | None, stops: Iterator[int]) -> list[str]:
    if not isinstance(table, TableOf):
        return []
    usual = _USUAL_KEYS.get(table.table, ())
    keys = (each for each in table.keys.values() if each.is_required or each.name in usual)
    return [f"{each.name} = {_value(each.type.shape, stops)}" for each in keys]


def inside_quotes(text: str) -> str:
    return toml_string(text)[1:-1]
