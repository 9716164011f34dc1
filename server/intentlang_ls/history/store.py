"""A project's failure history: a log, and the anti-patterns that follow from it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from intentlang_ls.common.config.origin import Input, Origin
from intentlang_ls.common.config.value_types import Integer, OneOf
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.history.contents import HistoryContents
from intentlang_ls.history.importing import ImportCounts, ImportResult, KnownIds, NewFailures
from intentlang_ls.history.location import LOG, history_root
from intentlang_ls.history.patterns import NOTEWORTHY_CONFIDENCE, AntiPattern, pattern_json
from intentlang_ls.history.records import Record, sanitized
from intentlang_ls.history.storage import append_objects, read_objects, rewrite_objects
from intentlang_ls.logs.fields import FieldMap
from intentlang_ls.logs.inputs import Log, with_progress
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.reader import read_log
from intentlang_ls.logs.skipped import Skipped
from intentlang_ls.scenario.errors import ALL_ERRORS
from intentlang_ls.scenario.targets import TargetType
from intentlang_ls.workspace.files import read_text, write_text
from intentlang_ls.workspace.output_guard import guard_output
from intentlang_ls.workspace.settings import SettingsFinder

_SUMMARY_VERSION = 1


@dataclass
class ScrubCounts:
    """What scrubbing did to the lines of a history."""

    changed: int = 0
    # The lines that are no JSON object, whose text cannot be told from a request's.
    dropped: int = 0


class History:
    """The stored failures of one project."""

    def __init__(self, root: Path) -> None:
        self.log = root / LOG
        self._knowledge = self.log.with_name("knowledge.json")

    @classmethod
    def near(cls, folder: Path, settings: SettingsFinder) -> "History":
        return cls(history_root(folder, settings))

    @property
    def size(self) -> int:
        with suppress(OSError):
            return self.log.stat().st_size
        return 0

    def read(self) -> HistoryContents:
        return HistoryContents(read_objects(self.log) if self.size else ())

    def guard(self) -> None:
        """Raises `UserError` if one of the history's files is a link to a file of the user's."""
        for path in self.log, self._knowledge:
            guard_output(path, "the history")

    def add(self, records: Iterable[Record]) -> None:
        if records := list(records):
            self.guard()
            self._append(records)

    def import_logs(
        self, logs: Sequence[Log], fields: FieldMap, progress: Progress
    ) -> ImportResult:
        """Adds the new failures of the logs, or none if one of them is not understood."""
        skipped = Skipped()
        calls = (
            read_log(log, fields, skipped, progress_in_log, with_ids=True)
            for log, progress_in_log in with_progress(logs, progress)
        )
        return ImportResult(self.import_calls(calls), skipped)

    def import_calls(self, logs: Iterable[Iterable[Observation]]) -> ImportCounts:
        """Adds the new failures among each log's calls, or none if reading is broken off."""
        self.guard()
        failures = NewFailures(logs, KnownIds(self.read().id_keys))
        if failures.counts.added:
            self._append(failures.lines())
        return failures.counts

    def scrub(self) -> ScrubCounts:
        """Rewrites each stored line as it would be stored today. Every failure still counts."""
        counts = ScrubCounts()

        def scrubbed() -> Iterator[JsonObject]:
            for line in read_objects(self.log):
                if line:
                    clean = sanitized(line)
                    counts.changed += clean != line
                    yield clean
                else:
                    counts.dropped += 1

        if self.size:
            rewrite_objects(self.log, scrubbed())
            self._sum_up()
        return counts

    def _append(self, lines: Iterable[JsonObject]) -> None:
        append_objects(self.log, map(sanitized, lines))
        self._sum_up()

    def _sum_up(self) -> None:
        summed_up = -1
        while summed_up != self.size:  # Another process may have appended meanwhile.
            summed_up = self.size
            patterns = list(map(pattern_json, self.read().patterns))
            summary = {"version": _SUMMARY_VERSION, "log_bytes": summed_up, "patterns": patterns}
            write_text(self._knowledge, json.dumps(summary, indent=2) + "\n")

    def noteworthy(self) -> list[AntiPattern]:
        """Returns the patterns that deserve a hint. A history that cannot be read has none."""
        with suppress(UserError):
            patterns = self._summary() or self.read().patterns
            return [each for each in patterns if each.confidence >= NOTEWORTHY_CONFIDENCE]
        return []

    def _summary(self) -> list[AntiPattern]:
        """Returns the patterns in the summary file, or none unless it is whole and up to date.

        The summary spares reading a long log.
        """
        with suppress(UserError, ValueError, RecursionError):
            values = json.loads(read_text(self._knowledge))
            summary = Input(values).top
            if summary.child("log_bytes").value == self.size:
                patterns = list(map(_read_pattern, summary.child("patterns").items()))
                # A summary that spells a model otherwise than by its id may count it twice.
                if all(each.place.name == each.place.identity for each in patterns):
                    return patterns
        return []


def _read_pattern(origin: Origin) -> AntiPattern:
    """Reads what a hint needs. A replay reads the log itself, as a summary may be an older one."""
    place = TargetType().read(origin.child("place"))
    counts = (Integer().read(origin.child(key)) for key in ("real", "simulated", "most_in_one_run"))
    return AntiPattern(place, OneOf(ALL_ERRORS).read(origin.child("error")), *counts)
