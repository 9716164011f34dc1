"""A fault on one line: `agent:triage=rate_limit,times=2`."""

import re
from contextlib import suppress
from typing import Any

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import code, quoted

_TYPES = {"times": "N", "rate": "X", "may_miss": "BOOL"}
# A comma that starts no `key=` belongs to the value before it, as in a message.
_OPTION = re.compile(r",(?= *\w+=|may_miss(?:,|$))")


def typed(text: str, kind: str) -> Any:
    """What does not convert stays text, and is refused like a wrong value in a scenario file."""
    if kind == "BOOL":
        return {"": True, "true": True, "false": False}.get(text, text)
    with suppress(ValueError):
        return int(text) if kind == "N" else float(text) if kind == "X" else text
    return text


def parse_fault_flag(text: str) -> dict[str, Any]:
    head, *options = _OPTION.split(text)
    on, equals, error = head.partition("=")
    if "=" in error:
        raise UserError(f"in the fault {quoted(text)}, a key needs a comma: TARGET,KEY=VALUE")
    fault = {"on": on, "error": error} if equals else {"on": on}
    for option in options:
        key, _, value = option.lstrip().partition("=")
        if key in fault:
            raise UserError(f"the fault {quoted(text)} gives {code(key)} twice")
        fault[key] = typed(value, _TYPES.get(key, "TEXT"))
    return fault
