"""The keys of `intentlang.toml`, which are also those of `[tool.intentlang]`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from intentlang_ls.common.config.keys import Table, TableOf, key
from intentlang_ls.common.config.origin import Origin
from intentlang_ls.common.config.toml_reader import TomlInput
from intentlang_ls.common.config.value_types import ListOf, MapOf, OneOf, Text, wrong_type
from intentlang_ls.common.paths import relative
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.selection import NEVER_SILENCED
from intentlang_ls.scenario.breaker_limits import BreakerLimits
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.workspace.diff_thresholds import DiffThresholds
from intentlang_ls.workspace.patterns import is_valid_pattern


class _Pattern(Text):
    """One line in the syntax of `.gitignore`."""

    def read(self, origin: Origin) -> str:
        line = super().read(origin)
        if not is_valid_pattern(line):
            raise origin.error(f"holds a pattern that is not valid: {line!r}")
        return line


class _RuleKey(Text):
    """A key of `[rules]`, which is a rule's name."""

    def read(self, origin: Origin) -> str:
        name = super().read(origin)
        if name not in RULES:
            raise origin.error(f"is not a known key. {did_you_mean(name, RULES)}")
        return name


class _RuleLevel(OneOf[Level]):
    """A value of `[rules]`, which is the level of the rule that its key names."""

    def read(self, origin: Origin) -> Level:
        level = super().read(origin)
        if origin.path[-1] == SYNTAX_ERROR.name and level is not Level.ERROR:
            raise origin.error(f'must be "error": {NEVER_SILENCED}')
        return level


@dataclass(frozen=True, kw_only=True)
class _TuneTable(Table):
    freeze: tuple[str, ...] = key(
        ListOf(Text()), (), doc="What is never changed: AGENT, AGENT.ATTRIBUTE or *.ATTRIBUTE."
    )


@dataclass(frozen=True, kw_only=True)
class SettingsTable(Table):
    """The settings as one file writes them."""

    runtime: RuntimeName | None = key(
        OneOf(list(RuntimeName)), None, doc="The runtime that the project deploys on."
    )
    exclude: tuple[str, ...] = key(ListOf(_Pattern()), (), doc="What is not searched.")
    include: tuple[str, ...] = key(ListOf(_Pattern()), (), doc="The Markdown that `check` finds.")
    rules: Mapping[str, Level] = key(
        MapOf(_RuleKey(), _RuleLevel(list(Level))), {}, doc="The level of each rule."
    )
    breakers: BreakerLimits = key(
        TableOf(BreakerLimits), BreakerLimits(), doc="The limits of the guarded runtime."
    )
    diff: DiffThresholds = key(
        TableOf(DiffThresholds), DiffThresholds(), doc="What `diff` calls a regression."
    )
    tune: _TuneTable = key(TableOf(_TuneTable), _TuneTable(), doc="What `tune` may do.")


def read_settings_table(path: Path, text: str) -> SettingsTable | None:
    """Returns a file's settings, or None for a `pyproject.toml` that has none of ours."""
    origin = TomlInput(text, relative(path)).top
    if path.name == "pyproject.toml":
        tools = origin.child("tool")
        if not isinstance(tools.value, dict | None):
            raise wrong_type(tools, "a table")
        if not tools.has("intentlang"):
            return None
        origin = tools.child("intentlang")
    return TableOf(SettingsTable).read(origin)
