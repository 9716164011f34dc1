"""Keeps the calls of logs in a temporary database, to read them again by request and by time.

A request's calls may stand anywhere in the logs, and only a first reading shows when the incidents
were. SQLite sorts in bounded memory, and removes its file by itself.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain, groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import printable
from intentlang_ls.logs.spans.frames import Frame
from intentlang_ls.logs.usage import Usage
from intentlang_ls.scenario.targets import Target, TargetKind

# Older releases of SQLite take at most 999 values in a statement.
_BATCH = 90
_SKILL = TargetKind.SKILL
# Times are in milliseconds.
_COLUMNS = "request, series, start, duration, error, weight, sent, received, read, written"
_ROW = f"({', '.join('?' for _ in _COLUMNS.split(','))})"
# sqlite3 binds None several times as slowly as a number, so these stand for what a row lacks.
_NO_DURATION = -1
_NO_TOKENS = -1, 0, 0, 0


@dataclass(slots=True)
class Call:
    """A call of a model or a skill. Times are in milliseconds, and `start` is 0 if not known."""

    target: Target
    agent: str | None
    start: float
    duration: float | None
    end: float
    # The class of its error.
    error: str | None
    weight: float
    tokens: Usage | None
    # Whether a deadline ended it, so that it would have taken at least this long.
    is_cut: bool = False
    # Its turn in its attempt, from 1, or 0 where that is not known.
    turn: int = 0
    # Whether it answered, and its attempt needed a further turn.
    is_followed: bool = False
    is_skill: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_skill = self.target.kind is _SKILL

    @property
    def own_error(self) -> str | None:
        """Its error, unless that only tells of the deadline."""
        return None if self.is_cut else self.error

    @property
    def has_failed(self) -> bool:
        return self.error is not None or self.is_cut


class Stay(NamedTuple):
    """A frame, with its times in milliseconds."""

    agent: str | None
    start: float
    end: float
    has_failed: bool
    weight: float


class LoggedRequest(NamedTuple):
    """All that the logs hold of one request, each in the order of its start."""

    calls: list[Call]
    stays: list[Stay]
    # What the logs name the request by. Where it is empty, this is one call by itself.
    key: bytes


class TimedCall(NamedTuple):
    """What the search for incidents needs of a call."""

    # Its place among all calls that have a time, from 1.
    number: int
    request: bytes
    series: int
    start: float
    has_failed: bool
    is_slow: bool


class Tally(NamedTuple):
    """Some calls of one target, and how many of them failed or were slow."""

    target: Target
    calls: int
    failed: int
    slow: int


@dataclass(slots=True)
class Series:
    """The calls of one target by one agent, with the count and the time of the timed answers.

    Without a target, it has the frames of that agent.
    """

    number: int
    target: Target | None
    agent: str | None
    answers: int = 0
    answer_time: float = 0

    @property
    def mean_answer_time(self) -> float | None:
        return self.answer_time / self.answers if self.answers else None


class Spool:
    """The calls and frames of all logs. Add them all, call `finish`, and then read."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._rows: list[tuple[object, ...]] = []
        self._series: dict[tuple[Target | None, str | None], Series] = {}
        # Each series, by the number that its rows have in the database.
        self.series: list[Series] = []
        # The agents that any entry names, and those that have a frame.
        self.named_agents: set[str] = set()
        self.framed_agents: set[str] = set()
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("PRAGMA threads = 2")
        database.execute(f"CREATE TABLE calls ({_COLUMNS})")

    def series_of(self, target: Target | None, agent: str | None) -> Series:
        """Returns the series to add a call to. Ask only where there is such a call."""
        if (series := self._series.get((target, agent))) is None:
            series = self._series[target, agent] = Series(len(self.series), target, agent)
            self.series.append(series)
            if agent:
                self.named_agents.add(agent)
        return series

    def add_call(
        self,
        series: Series,
        request: str | None,
        start: float,
        duration: float | None,
        error: str | None,
        weight: float,
        tokens: Usage | None,
    ) -> None:
        if duration is None:
            duration = _NO_DURATION
        elif error is None:
            series.answers += 1
            series.answer_time += duration
        row = _key(request), series.number, start, duration, error or "", weight
        self._add(row + (tokens or _NO_TOKENS))

    def add_frame(self, frame: Frame, weight: float) -> None:
        if agent := frame.agent and printable(frame.agent):
            self.framed_agents.add(agent)
        error = "failed" if frame.has_failed else ""
        facts = frame.start, frame.end - frame.start, error, weight
        self._add((_key(frame.request), self.series_of(None, agent).number, *facts, *_NO_TOKENS))

    def _add(self, row: tuple[object, ...]) -> None:
        self._rows.append(row)
        if len(self._rows) == _BATCH:
            self._flush()

    def _flush(self) -> None:
        """Inserts the waiting rows in one statement, which is quicker than one for each."""
        if rows := self._rows:
            insert = f"INSERT INTO calls VALUES {', '.join([_ROW] * len(rows))}"
            self._database.execute(insert, list(chain.from_iterable(rows)))
            rows.clear()

    def finish(self, aliases: Mapping[Target, Target]) -> None:
        """Ends the adding. Each call then has the name that `aliases` gives its target, if any."""
        self._flush()
        for series in self.series:
            series.target = series.target and aliases.get(series.target, series.target)

    def add_restored(self, calls: Iterable[tuple[bytes, Call]]) -> None:
        """Adds failed calls that the logs lack, by their request's key, while those are read."""
        self._database.execute(f"CREATE TABLE restored ({_COLUMNS})")
        for request, call in calls:
            series = self.series_of(call.target, call.agent)
            facts = call.start, call.duration, call.error, call.weight
            row = request, series.number, *facts, *_NO_TOKENS
            self._database.execute(f"INSERT INTO restored VALUES {_ROW}", row)
        self._database.execute("INSERT INTO calls SELECT * FROM restored")

    def requests(self, *, with_failures_only: bool = False) -> Iterator[LoggedRequest]:
        failing = (
            "WHERE request IN (SELECT request FROM calls WHERE error != '' AND request != x'')"
        )
        rows = self._database.execute(
            f"SELECT * FROM calls {failing if with_failures_only else ''} "
            "ORDER BY request, start, rowid"
        )
        for request, group in groupby(rows, itemgetter(0)):
            calls, stays = [], []
            for _, number, start, duration, error, weight, sent, got, read, written in group:
                series = self.series[number]
                if series.target is None:
                    stays.append(Stay(series.agent, start, start + duration, bool(error), weight))
                    continue
                time, end = (None, start) if duration < 0 else (duration, start + duration)
                tokens = None if sent < 0 else Usage(sent, got, read, written)
                call = Call(
                    series.target, series.agent, start, time, end, error or None, weight, tokens
                )
                if request:
                    calls.append(call)
                else:
                    yield LoggedRequest([call], [], request)
            if request:
                yield LoggedRequest(calls, stays, request)

    def sort_by_time(self, slow: float) -> list[Tally]:
        """Sorts and counts the timed calls. An answer is slow past `slow` times its mean."""
        database = self._database
        database.execute("CREATE TABLE limits (series INTEGER PRIMARY KEY, slow)")
        means = ((each.number, each.mean_answer_time) for each in self.series if each.target)
        limits = ((number, inf if mean is None else slow * mean) for number, mean in means)
        database.executemany("INSERT INTO limits VALUES (?,?)", limits)
        database.execute(
            "CREATE TABLE timed AS SELECT request, series, start, error != '' AS has_failed, "
            "error = '' AND duration > slow AS is_slow "
            "FROM calls JOIN limits USING (series) WHERE start ORDER BY start, calls.rowid"
        )
        rows = database.execute(
            "SELECT series, count(*), sum(has_failed), sum(is_slow) FROM timed GROUP BY series"
        )
        return [Tally(x, *counts) for number, *counts in rows if (x := self.series[number].target)]

    def timed_series(self) -> Iterator[tuple[int]]:
        """Yields the number of the series of each call that has a time, from the earliest."""
        return self._database.execute("SELECT series FROM timed ORDER BY rowid")

    def troubled_calls(self) -> Iterator[TimedCall]:
        """Yields those of the same calls that failed or were slow."""
        query = "SELECT rowid, * FROM timed WHERE has_failed OR is_slow ORDER BY rowid"
        return map(TimedCall._make, self._database.execute(query))

    def has_shared_requests(self) -> bool:
        """Returns whether any two entries name the same request."""
        query = "SELECT 1 FROM calls WHERE request != x'' GROUP BY request HAVING count(*) > 1"
        return self._database.execute(query).fetchone() is not None


def _key(request: str | None) -> bytearray:
    return bytearray(request or "", "utf-8", "surrogatepass")


@contextmanager
def temporary_spool() -> Iterator[Spool]:
    """Raises `UserError` where the disk has no room for it."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield Spool(database)
    except sqlite3.OperationalError as error:
        problem = f"cannot sort the calls in the folder for temporary files: {error}"
        raise UserError(f"{problem}; set TMPDIR to another") from None
