"""Lays a drafted profile out as TOML."""

from collections.abc import Iterable
from textwrap import wrap

import tomlkit
from tomlkit.items import Comment, Table

from intentlang_ls.common.config.toml_writer import toml_table
from intentlang_ls.common.text import printable
from intentlang_ls.profiling.backtest_layout import backtest_table
from intentlang_ls.profiling.draft import ProfileDraft
from intentlang_ls.profiling.tables import KeyDraft, TableDraft
from intentlang_ls.scenario.profile import FORMAT_VERSION
from intentlang_ls.scenario.targets import TargetKind

_KINDS = TargetKind.PROVIDER, TargetKind.MODEL, TargetKind.SKILL, TargetKind.AGENT
# The keys of a target's table, in the order in which they are written.
_KEYS = [
    *("latency", "errors", "error_latency", "down", "sdk", "limit", "turns", "skills"),
    *("most_calls", "parallel_skills", "reads_skill_errors", "latency_on", "skill_turn_time"),
    *("latency_correlation", "tokens", "price", "routes", "reroutes", "items"),
]
_COMMENT_WIDTH = 98


def profile_toml(draft: ProfileDraft) -> str:
    document = tomlkit.document()
    for text in *draft.introduction, *(f"Warning: {each}." for each in draft.warnings):
        for comment in _comments(text):
            document.add(comment)
    document.add(tomlkit.nl())
    document["version"] = FORMAT_VERSION
    if draft.waits:
        document["waits"] = _line("waits", draft.waits)["waits"]
    for kind in _KINDS:
        tables = tomlkit.table(is_super_table=True)
        for target in sorted((each for each in draft.tables if each.kind is kind), key=str):
            table = draft.tables[target]
            tables[target.name] = _table(table, sorted(table.entries, key=_KEYS.index))
        if tables:
            document[str(kind)] = tables
    if draft.incidents:
        incidents = tomlkit.aot()
        for each in draft.incidents:
            incidents.append(_table(each, each.entries))
        document["incident"] = incidents
    if draft.backtests:
        tables = tomlkit.table(is_super_table=True)
        for agent, backtest in draft.backtests.items():
            table = backtest_table(backtest)
            tables[agent] = _table(table, table.entries)
        document["backtest"] = tables
    return tomlkit.dumps(document)


def _line(key: str, entry: KeyDraft) -> Table:
    line = toml_table({key: entry.value})
    if entry.remark:
        line[key].comment(entry.remark)
    return line


def _table(draft: TableDraft, keys: Iterable[str]) -> Table:
    table = tomlkit.table(is_super_table=False)
    for text in draft.comments:
        for comment in _comments(text):
            table.add(comment)
    for key in keys:
        entry = draft.entries[key]
        line = _line(key, entry)
        if entry.is_in_effect:
            table.add(key, line[key])
        else:
            table.add(tomlkit.comment(line.as_string().strip()))
    return table


def _comments(text: str) -> list[Comment]:
    lines = wrap(printable(text), _COMMENT_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [tomlkit.comment(line) for line in lines]
