"""Findings as plain data, which outlives the parse and crosses processes."""

from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.model.source import Span
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.shared_causes import LINK_MESSAGE, MOST_LINKED, with_others

_EXCERPT_WIDTH = 160


class Excerpt(NamedTuple):
    """The first line of a range, split where the range starts and ends, and cut if it is long."""

    before: str
    inside: str
    after: str


class FindingLocation(NamedTuple):
    """A range in a file. Lines and columns count characters from 1, and the end is exclusive."""

    path: Path
    line: int
    column: int
    end_line: int
    end_column: int
    excerpt: Excerpt

    @property
    def range(self) -> tuple[int, int, int, int]:
        return self.line, self.column, self.end_line, self.end_column


class FindingReport(NamedTuple):
    """One finding, with all that any output format says of it."""

    location: FindingLocation
    code: str
    level: Level
    message: str
    help: str
    # The text is the message and the help together.
    text: str
    # This is the kind and name of the declaration that the finding is in.
    declaration: str
    related: tuple[tuple[FindingLocation, str], ...]
    has_safe_fix: bool
    # The findings of one file and rule with the same cause are shown as one.
    cause: str = ""


def _location(span: Span) -> FindingLocation:
    (line, column), (end_line, end_column) = span.range
    text, (line_start, line_end) = span.chunk.text, span.chunk.line_around(span.start)
    start = max(line_start, span.start - _EXCERPT_WIDTH // 2)
    end = min(line_end, start + _EXCERPT_WIDTH)
    middle = min(span.end, end)
    excerpt = Excerpt(
        ("…" if start > line_start else "") + text[start : span.start],
        text[span.start : middle],
        text[middle:end] + ("…" if end < line_end else ""),
    )
    return FindingLocation(
        span.file.path or Path(), line + 1, column + 1, end_line + 1, end_column + 1, excerpt
    )


def report_finding(diagnostic: Diagnostic) -> FindingReport:
    finding, span = diagnostic.finding, diagnostic.finding.span
    owner = span.file.declaration_at(span.chunk, span.start)
    return FindingReport(
        _location(span),
        diagnostic.rule.name,
        diagnostic.level,
        finding.message,
        finding.help,
        finding.text,
        owner.label if owner else "",
        tuple((_location(related.span), related.message) for related in finding.related),
        diagnostic.rule.has_safe_fixes and any(fix.safe for fix in finding.fixes()),
        finding.cause,
    )


def one_for_each_cause(findings: list[FindingReport]) -> list[FindingReport]:
    """Returns the findings with only the first of those in a file that share a rule and cause."""
    groups: dict[Hashable, list[FindingReport]] = {}
    for index, each in enumerate(findings):
        key = (each.location.path, each.code, each.level, each.cause) if each.cause else index
        groups.setdefault(key, []).append(each)
    return [_standing_for(first, others) if others else first for first, *others in groups.values()]


def _standing_for(first: FindingReport, others: list[FindingReport]) -> FindingReport:
    links = ((each.location, LINK_MESSAGE) for each in others[:MOST_LINKED])
    return first._replace(
        help=with_others(first.help, len(others)),
        text=with_others(first.text, len(others)),
        related=(*first.related, *links),
    )
