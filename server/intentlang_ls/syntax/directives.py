"""Reads the comments that silence rules.

A comment after code covers its own line. A comment alone on its line covers the next line of code,
unless a blank line stands between them.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.syntax.tree import LINE_BREAK, NEWLINE, Chunk

_DIRECTIVE = re.compile(r"(?:#|//)[ \t]*+intentlang:[ \t]*+ignore(-file)?\b(?:\[([^\[\]]*+)\])?")
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")


class Directive(NamedTuple):
    """One `intentlang: ignore[...]` or `ignore-file[...]` in a comment."""

    start: int
    end: int
    rules: tuple[str, ...]
    # The offsets at which a finding must start to be silenced; None for the whole file.
    covers: range | None


def read_directives(chunk: Chunk) -> list[Directive]:
    return list(_directives(chunk)) if "intentlang:" in chunk.text else []


def _directives(chunk: Chunk) -> Iterator[Directive]:
    # A string that spans lines cannot hold a comment, so it counts as part of one line.
    line_ends = [token for token in chunk.tokens if token.kind == NEWLINE]
    for comment in chunk.comments():
        for match in _DIRECTIVE.finditer(comment.text):
            at = bisect_left(line_ends, comment.end, key=lambda token: token.end)
            gap = line_ends[at]
            if gap is not chunk.tokens[0] and not LINE_BREAK.search(
                chunk.text, gap.start, comment.start
            ):
                covers = range(line_ends[at - 1].end if at else 0, gap.start + 1)
            elif at + 1 < len(line_ends) and not _BLANK_LINE.search(
                chunk.text, comment.end, gap.end
            ):
                covers = range(gap.end, line_ends[at + 1].start + 1)
            else:
                covers = range(0)
            rules = tuple(filter(None, (name.strip() for name in (match[2] or "").split(","))))
            start = comment.start + match.start()
            yield Directive(start, start + len(match[0]), rules, None if match[1] else covers)
