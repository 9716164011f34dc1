"""The flags of `simulate` and `analyze`, one for each key of a scenario."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Container
from pathlib import Path

from intentlang_ls.cli.arguments import add_switch
from intentlang_ls.commands.dry_run import DryRun, prepare
from intentlang_ls.commands.replay import with_replayed_faults
from intentlang_ls.common.config.keys import Key, TableOf
from intentlang_ls.common.config.origin import Input, KeyPath
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import quoted
from intentlang_ls.history.store import History
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.workspace.file_set import load_programs

_SCENARIO = TableOf(Scenario)


def _flag(key: object) -> str:
    return "--" + str(key).replace("_", "-")


class _FlagInput(Input):
    """A scenario's keys, whose mistakes name the flags that the user typed."""

    def place(self, path: KeyPath) -> str:
        match path:
            case ["fault", int(index), *_]:
                target = self.top.child("fault").child(index).child("on").value
                return f"{self.name}: --fault {quoted(str(target))}"
        return self.name

    def spelling(self, path: KeyPath) -> str:
        match path:
            case ["fault", int(), "on"]:
                return "the target"
            case ["fault", int(), "error"]:
                return "the error"
            case ["fault", int(), *keys]:
                return super().spelling(tuple(keys))
            case ["expect" | "traffic" as table, key, *_]:
                return f"{_flag(table)} {super().spelling((key,))}"
        return _flag(path[0])


def add_scenario_flags(parser: ArgumentParser, hidden: Container[str] = ()) -> None:
    """Adds a flag for each key. Those of `hidden` keys are accepted, but the help omits them."""
    parser.add_argument("file", metavar="FILE", help="an .ias file of the program")
    for key in _SCENARIO.keys.values():
        parser.add_argument(
            _flag(key.name),
            action="append",
            metavar=key.type.metavar,
            help=SUPPRESS if key.name in hidden else _help(key),
        )
    add_switch(parser, "--replay", "take the faults from the failure history")


def _help(key: Key) -> str:
    text = key.doc[0].lower() + key.doc[1:].removesuffix(".").replace("%", "%%")
    if key.type.repeats:
        return f"{text}; repeats"
    return text if key.written_default is None else f"{text} ({key.written_default})"


def _scenario_of(arguments: Namespace, file_name: str) -> Scenario:
    """With an objective, it is read as the stored scenario that it may become."""
    has_objective = bool(getattr(arguments, "expect", None))
    table = TableOf(StoredScenario if has_objective else Scenario)
    values = {"name": arguments.save or ""} if has_objective else {}
    for name, key in table.keys.items():
        if texts := getattr(arguments, name, None):
            try:
                values[name] = key.type.from_flags(texts)
            except UserError as error:
                raise UserError(f"{_flag(name)} {error}") from None
    return table.read(_FlagInput(values, file_name).top)


def dry_run_of(arguments: Namespace) -> DryRun:
    path = absolute(arguments.file)
    sources = load_programs([path])
    dry_run = prepare(sources, sources.add(path), _scenario_of(arguments, relative(path)), Path())
    if not arguments.replay:
        return dry_run
    return with_replayed_faults(dry_run, History.near(path.parent, sources.settings))
