"""Findings that a project has accepted for now, keyed so that they survive edits around them."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.tables import Table
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.registry import RULES
from intentlang_ls.workspace.files import read_bytes, read_text, relative, write_text
from intentlang_ls.workspace.report import Record

FORMAT_VERSION = 1


class Key(NamedTuple):
    # Relative to the baseline, so that it holds from any working directory.
    path: str
    declaration: str
    rule: str


def _key(record: Record, baseline: Path) -> Key:
    return Key(relative(record.place.path, baseline.parent), record.declaration, record.code)


def require_replaceable(path: Path) -> None:
    """In `--write-baseline *.ias` the name was forgotten. A baseline may hold merge conflicts."""
    content = read_bytes(path).strip() if os.path.lexists(path) else b""
    if path.suffix == ".ias" or (content and b'"findings":' not in content):
        problem = "not a baseline, so it is left alone. Name one, such as baseline.json."
        raise UserError(f"{relative(path)}: {problem}")


def write_baseline(path: Path, records: Iterable[Record]) -> list[Record]:
    """Returns the syntax errors, which a baseline cannot accept."""
    records = list(records)
    counts = Counter(_key(each, path) for each in records if each.code != SYNTAX_ERROR.name)
    findings = [{**key._asdict(), "count": count} for key, count in sorted(counts.items())]
    write_text(path, json.dumps({"version": FORMAT_VERSION, "findings": findings}, indent=2) + "\n")
    return [each for each in records if each.code == SYNTAX_ERROR.name]


class Baseline:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._accepted: Counter[Key] = Counter()
        try:
            content = json.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            raise UserError(f"{relative(path)}: not valid JSON: {error}") from None
        if not isinstance(content, dict):
            raise UserError(f"{relative(path)}: not a baseline; write one with --write-baseline")
        table = Table(content, relative(path))
        if table.integer("version", FORMAT_VERSION, 1) > FORMAT_VERSION:
            raise table.error("version", f"is newer than {FORMAT_VERSION}: upgrade intentlang-ls")
        table.allow_only(["version", "findings"])
        table.require("version", "findings")
        for entry in table.tables("findings"):
            entry.allow_only([*Key._fields, "count"])
            entry.require(*Key._fields)
            key = Key(
                entry.string("path"), entry.string("declaration"), entry.choice("rule", RULES)
            )
            self._accepted[key] += entry.integer("count", 1, 1)

    def new_findings(self, records: Iterable[Record]) -> list[Record]:
        left, new = self._accepted.copy(), []
        for record in records:
            key = _key(record, self._path)
            left[key] -= 1
            if left[key] < 0 or record.code == SYNTAX_ERROR.name:
                new.append(record)
        return new
