"""Words what `history` shows: the recurring failures, and what an import did."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import counted, shorten
from intentlang_ls.history.contents import HistoryContents
from intentlang_ls.history.importing import ImportResult
from intentlang_ls.history.patterns import AntiPattern
from intentlang_ls.history.store import ScrubCounts
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.reports.parts import Table
from intentlang_ls.reports.tables import table_of

NO_FAILURES = "No failures yet. Add some with `simulate --record` or `history import LOG`."
STILL_IN_GIT = "If the file was ever committed, git still has its old text."


def pattern_table(patterns: Iterable[AntiPattern]) -> Table:
    return table_of(
        "patterns", ("Place", "Error", "Seen in", "Confidence", "Advice"), map(_row, patterns)
    )


def _row(pattern: AntiPattern) -> tuple[str, ...]:
    place, confidence = shorten(str(pattern.place)), f"{pattern.confidence:.2f}"
    return place, pattern.error, pattern.evidence, confidence, pattern.advice


def reading_notes(contents: HistoryContents, history_file: Path) -> Iterator[str]:
    """Yields a warning if some lines of the history could not be read."""
    if contents.skipped_lines:
        lines = counted(contents.skipped_lines, "torn or foreign line")
        yield f"warning: skipped {lines} in {relative(history_file)}"


def scrub_summary(counts: ScrubCounts, history_file: Path) -> str:
    summary = f"Scrubbed {counted(counts.changed, 'line')} of {relative(history_file)}"
    dropped = f", and removed {counted(counts.dropped, 'torn line')}" if counts.dropped else ""
    return f"{summary}{dropped}."


def import_json(result: ImportResult) -> JsonObject:
    """Returns the public counts, in which `skipped` includes the calls that answered."""
    return asdict(result.counts) | {"skipped": result.skipped.total() + result.counts.answered}


def import_summary(result: ImportResult, history_file: Path) -> str:
    counts = result.counts
    parts = [f"Added {counted(counts.added, 'failure')} to {relative(history_file)}"]
    if counts.known:
        parts.append(f"{counts.known:,} known already")
    if counts.answered:
        parts.append(f"{counted(counts.answered, 'call')} answered")
    return f"{'; '.join(parts)}."


def import_notes(result: ImportResult) -> Iterator[str]:
    """Yields a remark on each thing that the import skipped, guessed or stored in short."""
    counts, skipped = result
    if skipped:
        entries = counted(skipped.total(), "line or span", "lines or spans")
        yield f"warning: skipped {entries}: {skipped.summary}"
    if counts.guessed:
        messages = counted(counts.guessed, "message")
        yield f"warning: found no class of error for {messages}, and assumed `unavailable`"
    if counts.tallied:
        yield f"Of the new failures, {counts.tallied:,} are stored without time and message."
