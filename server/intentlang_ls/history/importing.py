"""Sorts the calls of a log into what the failure history gains from them."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.history.records import (
    NO_RUN,
    Record,
    TallyHeading,
    key_of,
    real_record,
    record_id,
    tally,
)
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skipped
from intentlang_ls.scenario.classifier import classify

# An import stores so many failures with their time and message, and only tallies the rest.
MAX_RECORDS = 10_000
MAX_TALLIES = 10_000
_FAILURES_ON_A_LINE = 10_000
# The failures of an outage repeat a few messages.
_classify = lru_cache(maxsize=256)(classify)


@dataclass
class ImportCounts:
    """What became of the calls of an imported log."""

    added: int = 0
    known: int = 0
    # Those added whose message fits no class.
    guessed: int = 0
    # Those added without their time and message.
    tallied: int = 0
    answered: int = 0


class ImportResult(NamedTuple):
    """What became of a whole log: its calls, and the entries that were none."""

    counts: ImportCounts
    skipped: Skipped


class KnownIds:
    """The keys of the stored ids, sorted, in an eighth of the room of a set."""

    def __init__(self, keys: Iterable[int]) -> None:
        self._keys = array("Q", sorted(keys))

    def __contains__(self, key: int) -> bool:
        index = bisect_left(self._keys, key)
        return index < len(self._keys) and self._keys[index] == key


class _RepeatCounter:
    """Counts how often each fingerprint has come. Nearly all come once, and take less room."""

    def __init__(self) -> None:
        self.seen: set[int] = set()
        self.again: Counter[int] = Counter()

    def count(self, fingerprint: str) -> int:
        key = key_of(fingerprint)
        if key not in self.seen:
            self.seen.add(key)
            return 1
        self.again[key] += 1
        return self.again[key] + 1

    def has(self, fingerprint: str, times: int) -> bool:
        if not self.seen:
            return False
        key = key_of(fingerprint)
        return key in self.seen and self.again[key] + 1 >= times

    def include(self, other: "_RepeatCounter") -> None:
        """Takes over each count that is higher in the other."""
        self.seen |= other.seen
        self.again |= other.again


class NewFailures:
    """The failures of some logs that the history does not hold yet."""

    def __init__(self, logs: Iterable[Iterable[Observation]], known: KnownIds) -> None:
        self.counts = ImportCounts()
        self._records: list[Record] = []
        # The keys of the ids and of the runs.
        self._tallies: dict[TallyHeading, tuple[array[int], array[int]]] = {}
        # Logs may overlap, so a failure that an earlier one holds counts as known.
        earlier, latest = _RepeatCounter(), _RepeatCounter()
        for calls in logs:
            earlier.include(latest)
            latest = self._add_log(calls, known, earlier)

    def _add_log(
        self, calls: Iterable[Observation], known: KnownIds, earlier: _RepeatCounter
    ) -> _RepeatCounter:
        repeats = _RepeatCounter()
        for call in calls:
            if not call.error:
                self.counts.answered += 1
                continue
            assert call.id
            repeat = repeats.count(call.id)
            id_key = key_of(record_id(call.id, repeat))
            if id_key in known or earlier.has(call.id, repeat):
                self.counts.known += 1
                continue
            classification = _classify(call.error, is_tool=call.skill is not None)
            self.counts.added += 1
            self.counts.guessed += classification.is_guess
            if len(self._records) < MAX_RECORDS:
                self._records.append(real_record(call, classification, call.id, repeat))
            else:
                names = call.agent, call.model, call.provider, call.skill
                self._tally(TallyHeading(*names, classification), id_key, call.request)
        return repeats

    def _tally(self, heading: TallyHeading, id_key: int, request: str | None) -> None:
        if heading not in self._tallies:
            if len(self._tallies) == MAX_TALLIES:
                raise UserError(
                    f"the log has more than {MAX_TALLIES:,} kinds of failure, which is the limit. "
                    "Does the name of an agent, model or skill hold an id? Choose with `--field`"
                )
            self._tallies[heading] = array("Q"), array("Q")
        ids, runs = self._tallies[heading]
        ids.append(id_key)
        runs.append(key_of(request) if request else NO_RUN)
        self.counts.tallied += 1

    def lines(self) -> Iterator[JsonObject]:
        yield from self._records
        for heading, (ids, runs) in self._tallies.items():
            for start in range(0, len(ids), _FAILURES_ON_A_LINE):
                part = slice(start, start + _FAILURES_ON_A_LINE)
                yield tally(heading, ids[part], runs[part])
