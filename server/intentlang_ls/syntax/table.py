"""Holds the LALR table that lark builds from the grammar, in a form quick to load and to run."""

import json
import sys
import zlib
from pathlib import Path
from typing import Any, NamedTuple

_HERE = Path(__file__).parent
SHIPPED_TABLE = _HERE / "table.json"
GRAMMAR = _HERE / "intentlang.lark"
if not GRAMMAR.exists():  # a checkout, as opposed to a wheel
    GRAMMAR = _HERE.parents[2] / "grammar" / "intentlang.lark"


class Reduction(NamedTuple):
    """Replaces the top symbols of the stack with one."""

    size: int
    # The next state, by the state below those symbols.
    gotos: dict[int, int]
    # The kind of node to make, if any.
    node_kind: str | None


def load_table() -> dict[str, Any]:
    """Returns the shipped table, or a new one where the grammar has changed since `make docs`."""
    grammar = GRAMMAR.read_text(encoding="utf-8")
    stamp = zlib.crc32(grammar.encode())
    table: dict[str, Any] = json.loads(SHIPPED_TABLE.read_bytes())
    if table["stamp"] == stamp:
        return table
    # Importing lark costs as much as the rest of a small check.
    from intentlang_ls.syntax.table_builder import build_table

    return build_table(grammar, stamp)


_table = load_table()
_gotos = {name: dict(pairs) for name, pairs in _table["gotos"].items()}

START: int = _table["start"]
# For each state, by token kind: the state to shift to, or the complement of a reduction's index.
ROWS: list[dict[str, int]] = _table["rows"]
REDUCTIONS = [
    Reduction(size, _gotos[origin], None if kind.startswith("_") else sys.intern(str(kind)))
    for size, origin, kind in _table["rules"]
]
PATTERNS: dict[str, str] = _table["patterns"]
KEYWORDS: frozenset[str] = frozenset(filter(str.isidentifier, _table["literals"]))
PUNCTUATION: frozenset[str] = frozenset(_table["literals"]) - KEYWORDS
DECLARATION_KEYWORDS: frozenset[str] = KEYWORDS & ROWS[START].keys()
