"""Keeps the calls of logs in a temporary database, to read them again by request and by time.

A request's calls may stand anywhere in the logs, and only a first reading shows when the incidents
were. SQLite sorts in bounded memory, and removes its file by itself.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import printable
from intentlang_ls.logs.spans.frames import Frame
from intentlang_ls.logs.usage import Usage
from intentlang_ls.scenario.targets import Target, TargetKind

_BATCH = 2000
# A row without a target is a frame. Times are in milliseconds.
_COLUMNS = "request, target, agent, start, duration, error, weight, sent, received, read, written"
_MEAN_ANSWERS = (
    "SELECT target, agent, avg(duration) AS mean FROM calls "
    "WHERE target NOTNULL AND error ISNULL AND duration NOTNULL GROUP BY target, agent"
)
_NO_TOKENS = None, None, None, None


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

    @property
    def is_skill(self) -> bool:
        return self.target.kind is TargetKind.SKILL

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
    # Whether the logs name the request. Otherwise this is one call by itself.
    is_named: bool


class TimedCall(NamedTuple):
    """What the search for incidents needs of a call."""

    request: bytes | None
    target: int
    agent: str | None
    start: float
    duration: float | None
    error: str | None


class Tally(NamedTuple):
    """The calls of one target, and how many of them failed or were slow."""

    target: Target
    calls: int
    failed: int
    slow: int


class Spool:
    """The calls and frames of all logs. Add them all, call `finish`, and then read."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._rows: list[tuple[object, ...]] = []
        self._numbers: dict[Target, int] = {}
        # Each target, by the number that its calls have in the database.
        self.targets: list[Target] = []
        database.execute("PRAGMA journal_mode = OFF")
        database.execute(f"CREATE TABLE calls ({_COLUMNS})")

    def add_call(self, request: str | None, call: Call) -> None:
        number = self._numbers.setdefault(call.target, len(self._numbers))
        facts = call.agent, call.start, call.duration, call.error, call.weight
        self._add((_key(request), number, *facts, *(call.tokens or _NO_TOKENS)))

    def add_frame(self, frame: Frame, weight: float) -> None:
        start, end = frame.start.timestamp() * 1000, frame.end.timestamp() * 1000
        agent, error = frame.agent and printable(frame.agent), frame.has_failed or None
        self._add(
            (_key(frame.request), None, agent, start, end - start, error, weight, *_NO_TOKENS)
        )

    def _add(self, row: tuple[object, ...]) -> None:
        self._rows.append(row)
        if len(self._rows) == _BATCH:
            self._flush()

    def _flush(self) -> None:
        self._database.executemany("INSERT INTO calls VALUES (?,?,?,?,?,?,?,?,?,?,?)", self._rows)
        self._rows.clear()

    def finish(self, aliases: Mapping[Target, Target]) -> None:
        """Ends the adding. Each call then has the name that `aliases` gives its target, if any."""
        self._flush()
        self._database.execute("CREATE INDEX by_request ON calls (request, start)")
        self.targets = [aliases.get(each, each) for each in self._numbers]

    def requests(self, *, with_failures_only: bool = False) -> Iterator[LoggedRequest]:
        failing = "WHERE request IN (SELECT request FROM calls WHERE error NOTNULL)"
        rows = self._database.execute(
            f"SELECT * FROM calls {failing if with_failures_only else ''} "
            "ORDER BY request, start, rowid"
        )
        targets = self.targets
        for request, group in groupby(rows, itemgetter(0)):
            calls, stays = [], []
            for _, target, agent, start, duration, error, weight, sent, got, read, written in group:
                end = start + (duration or 0)
                if target is None:
                    stays.append(Stay(agent, start, end, bool(error), weight))
                    continue
                tokens = None if sent is None else Usage(sent, got, read, written)
                call = Call(targets[target], agent, start, duration, end, error, weight, tokens)
                if request is None:
                    yield LoggedRequest([call], [], is_named=False)
                else:
                    calls.append(call)
            if request is not None:
                yield LoggedRequest(calls, stays, is_named=True)

    def timed_calls(self) -> Iterator[TimedCall]:
        """Yields the calls that have a time, from the earliest."""
        query = f"SELECT {', '.join(TimedCall._fields)} FROM calls WHERE target NOTNULL AND start"
        return map(TimedCall._make, self._database.execute(f"{query} ORDER BY start"))

    def tallies(self, slow: float) -> list[Tally]:
        """Counts the calls that have a time. An answer is slow past `slow` times its mean."""
        rows = self._database.execute(
            "SELECT calls.target, count(*), count(error), "
            "total(error ISNULL AND duration > ? * mean) "
            f"FROM calls LEFT JOIN ({_MEAN_ANSWERS}) AS means "
            "ON calls.target = means.target AND calls.agent IS means.agent "
            "WHERE calls.target NOTNULL AND start GROUP BY calls.target",
            [slow],
        )
        return [Tally(self.targets[x], calls, failed, int(late)) for x, calls, failed, late in rows]

    @cached_property
    def mean_answer_times(self) -> dict[tuple[int, str | None], float]:
        """The mean time of an answer, by the number of its target and by its agent."""
        rows = self._database.execute(_MEAN_ANSWERS)
        return {(target, agent): mean for target, agent, mean in rows}

    def named_agents(self, *, by_frames_only: bool) -> set[str]:
        only = "AND target ISNULL" if by_frames_only else ""
        query = f"SELECT DISTINCT agent FROM calls WHERE agent NOTNULL {only}"
        return {agent for (agent,) in self._database.execute(query)}

    def has_shared_requests(self) -> bool:
        """Returns whether any two entries name the same request."""
        query = "SELECT 1 FROM calls WHERE request NOTNULL GROUP BY request HAVING count(*) > 1"
        return self._database.execute(query).fetchone() is not None


def _key(request: str | None) -> bytes | None:
    return request.encode(errors="surrogatepass") if request else None


@contextmanager
def temporary_spool() -> Iterator[Spool]:
    """Raises `UserError` where the disk has no room for it."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield Spool(database)
    except sqlite3.OperationalError as error:
        problem = f"cannot sort the calls in the folder for temporary files: {error}"
        raise UserError(f"{problem}; set TMPDIR to another") from None
