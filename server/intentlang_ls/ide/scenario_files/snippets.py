"""The text that completion inserts for a key, and for a whole scenario or table."""

import re
from typing import Any

from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.toml_writer import toml_string
from intentlang_ls.common.config.value_types import ListOf, MapOf, ValueType
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind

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
_STOP = re.compile(r"\$\d|\$\{\d:([^}]*)\}")


def escaped(text: str) -> str:
    return re.sub(r"[\\$}]", r"\\\g<0>", text)


def whole_scenarios() -> list[CompletionItem]:
    return [_suggestion(label, detail, body) for label, (detail, body) in _SCENARIOS.items()]


def _suggestion(label: str, detail: str, snippet: str) -> CompletionItem:
    plain = _STOP.sub(lambda stop: stop[1] or "", snippet)
    return CompletionItem(label, CompletionKind.KEYWORD, plain, snippet, detail, retriggers=True)


def required_lines(table: ValueType[Any] | None) -> str:
    """Returns a snippet of the keys that a table cannot do without, each after a line break."""
    return "".join(f"\n{pair}" for pair in _required_pairs(table))


def value_snippet(wanted: ValueType[Any], stop: int = 1) -> str:
    """Returns the quotes or brackets of a value, with a stop between them."""
    if isinstance(wanted, ListOf):
        return f"[{value_snippet(wanted.item.shape, stop)}]"
    if isinstance(wanted, TableOf | MapOf):
        return f"{{ {', '.join(_required_pairs(wanted)) or f'${stop}'} }}"
    is_string = wanted.json_schema().get("type", "string") == "string"
    return f'"${stop}"' if is_string else f"${stop}"


def _required_pairs(table: ValueType[Any] | None) -> list[str]:
    keys = table.keys.values() if isinstance(table, TableOf) else ()
    required = (each for each in keys if each.is_required)
    return [f"{k.name} = {value_snippet(k.type, stop)}" for stop, k in enumerate(required, 1)]


def inside_quotes(text: str) -> str:
    return toml_string(text)[1:-1]
