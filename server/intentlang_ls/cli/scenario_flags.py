"""From the flags of `simulate` and `analyze` to a dry run."""

import re
from argparse import Namespace
from contextlib import suppress
from typing import Any

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.tables import Table
from intentlang_ls.common.text import quoted
from intentlang_ls.simulation.antipatterns import faults_to_replay
from intentlang_ls.simulation.keys import SCENARIO_KEYS
from intentlang_ls.simulation.limits import MAX_FAULTS
from intentlang_ls.workspace.dry_run import DryRun, prepare
from intentlang_ls.workspace.files import absolute, relative
from intentlang_ls.workspace.history import History
from intentlang_ls.workspace.targets import load_programs

_FAULT_TYPES = {"times": "N", "rate": "X", "may_miss": "BOOL"}
# A comma that starts no `key=` belongs to the value before it, as in a message.
_OPTION = re.compile(r",(?= *\w+=|may_miss(?:,|$))")


def dry_run_of(arguments: Namespace) -> DryRun:
    path = absolute(arguments.file)
    sources = load_programs([path])
    file = sources.add(path)
    given = {key: text for key in SCENARIO_KEYS if (text := getattr(arguments, key)) is not None}
    values = {key: _typed(text, SCENARIO_KEYS[key][0]) for key, text in given.items()}
    values["route"] = dict(map(_route, arguments.route)) or None
    values["fault"] = list(map(_fault, arguments.fault)) or None
    dry_run = prepare(sources, file, Table(values, relative(path)))
    if not arguments.replay:
        return dry_run
    history = History.near(path.parent, sources.settings)
    replayed = list(faults_to_replay(dry_run.plan, history.read().patterns))
    if not replayed:
        raise UserError(f"--replay: {relative(history.log)} holds no failure of what this run uses")
    values["fault"] = [*(values["fault"] or ()), *replayed][:MAX_FAULTS]
    return prepare(sources, file, Table(values, relative(path)))


def _typed(text: str, kind: str) -> Any:
    """What does not convert stays text, and is refused like a wrong value in a scenario file."""
    if kind == "BOOL":
        return {"": True, "true": True, "false": False}.get(text, text)
    with suppress(ValueError):
        return int(text) if kind == "N" else float(text) if kind == "X" else text
    return text


def _route(text: str) -> tuple[str, str]:
    agent, equals, delegate = text.partition("=")
    if not equals:
        raise UserError(f"--route takes AGENT=DELEGATE, not {quoted(text)}")
    return agent, delegate


def _fault(text: str) -> dict[str, Any]:
    head, *options = _OPTION.split(text)
    on, equals, error = head.partition("=")
    fault = {"on": on, "error": error} if equals else {"on": on}
    for option in options:
        key, _, value = option.lstrip().partition("=")
        if key in fault:
            raise UserError(f"--fault {quoted(text)} gives `{key}` twice")
        fault[key] = _typed(value, _FAULT_TYPES.get(key, "TEXT"))
    return fault
