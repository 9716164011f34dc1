"""Lays a drafted profile out as TOML."""

from textwrap import wrap

import tomlkit
from tomlkit.items import Comment, Table

from intentlang_ls.common.config.toml_writer import toml_table
from intentlang_ls.common.text import printable
from intentlang_ls.profiling.draft import ProfileDraft, TableDraft
from intentlang_ls.scenario.profile import FORMAT_VERSION
from intentlang_ls.scenario.targets import TargetKind

_KINDS = TargetKind.PROVIDER, TargetKind.MODEL, TargetKind.SKILL, TargetKind.AGENT
_KEYS = "latency", "errors", "down", "limit", "tokens", "price", "routes", "items"
_COMMENT_WIDTH = 98


def profile_toml(draft: ProfileDraft) -> str:
    document = tomlkit.document()
    for text in *draft.introduction, *(f"Warning: {each}." for each in draft.warnings):
        for comment in _comments(text):
            document.add(comment)
    document.add(tomlkit.nl())
    document["version"] = FORMAT_VERSION
    for kind in _KINDS:
        tables = tomlkit.table(is_super_table=True)
        for target in sorted((each for each in draft.tables if each.kind is kind), key=str):
            tables[target.name] = _table(draft.tables[target])
        if tables:
            document[str(kind)] = tables
    return tomlkit.dumps(document)


def _table(draft: TableDraft) -> Table:
    table = tomlkit.table(is_super_table=False)
    for text in draft.comments:
        for comment in _comments(text):
            table.add(comment)
    for key in sorted(draft.entries, key=_KEYS.index):
        entry = draft.entries[key]
        line = toml_table({key: entry.value})
        if entry.remark:
            line[key].comment(entry.remark)
        if entry.is_in_effect:
            table.add(key, line[key])
        else:
            table.add(tomlkit.comment(line.as_string().strip()))
    return table


def _comments(text: str) -> list[Comment]:
    lines = wrap(printable(text), _COMMENT_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [tomlkit.comment(line) for line in lines]
