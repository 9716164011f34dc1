"""Reports the findings in a Markdown file's blocks, at the file's own lines and columns."""

from collections.abc import Iterator
from pathlib import Path

from intentlang_ls.reports.findings import FindingLocation, FindingReport, report_finding
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.syntax.document import Position, Range
from intentlang_ls.syntax.fences import FencedBlock, fenced_blocks
from intentlang_ls.workspace.markdown_blocks import BlockProgram
from intentlang_ls.workspace.settings import SettingsFinder


def markdown_findings(
    path: Path, text: str, settings: SettingsFinder, selection: RuleSelection
) -> Iterator[FindingReport]:
    """Yields the findings, each as having no safe fix, since `--fix` leaves Markdown alone."""
    for block in fenced_blocks(text):
        for found in map(
            report_finding, BlockProgram(block, path, settings, selection).diagnostics()
        ):
            related = tuple(
                (_in_markdown(location, block) if location.path == path else location, message)
                for location, message in found.related
            )
            location = _in_markdown(found.location, block)
            # Each block is a program of its own, so no cause is shared between them.
            yield found._replace(location=location, related=related, has_safe_fix=False, cause="")


def _in_markdown(location: FindingLocation, block: FencedBlock) -> FindingLocation:
    line, column, end_line, end_column = (each - 1 for each in location.range)
    start, end = block.range(Range(Position(line, column), Position(end_line, end_column)))
    excerpt = location.excerpt
    # The excerpt of a long line is cut, and then shows none of the line's start.
    if len(excerpt.before) == column:
        excerpt = excerpt._replace(before=block.written_line(start.line)[: start.column])
    return FindingLocation(
        location.path, start.line + 1, start.column + 1, end.line + 1, end.column + 1, excerpt
    )
