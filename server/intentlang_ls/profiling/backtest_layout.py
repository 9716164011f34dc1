"""Lays a backtest out: as a table of the profile, and as parts for the terminal."""

from collections.abc import Iterator

from intentlang_ls.common.config.keys import write_table
from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.profiling.backtest import TOLERANCE, TOLERANCE_OF_SHARES
from intentlang_ls.profiling.tables import KeyDraft, TableDraft
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.parts import (
    Cell,
    Column,
    ColumnKind,
    Part,
    Row,
    Section,
    Sentence,
    Table,
)
from intentlang_ls.scenario.backtests import Backtest

_TOLERANCES = (
    f"{percent(TOLERANCE)} on times and calls, and {percent(TOLERANCE_OF_SHARES)} on shares"
)


def backtest_table(backtest: Backtest) -> TableDraft:
    entries = {key: KeyDraft(value) for key, value in write_table(backtest).items()}
    table = TableDraft([_verdict(backtest)], entries)
    if backtest.disagrees:
        table.comments.append("Its objectives are undecided, unless `accepted` is true.")
        entries["accepted"] = KeyDraft(value=False)
    return table


def backtest_parts(agent: str, backtest: Backtest) -> list[Part]:
    title = f"Backtest of {quoted(agent)} on {counted(backtest.requests, 'request')}"
    columns = [Column(""), *(Column(x, ColumnKind.NUMBER) for x in ("Logs", "Forecast"))]
    rows = [Row([Cell(text) for text in row]) for row in _rows(backtest)]
    parts: list[Part] = [Table("backtest", columns, rows), Sentence(_verdict(backtest))]
    if backtest.disagrees:
        remedy = "until you measure again, or write `accepted = true` in its backtest"
        parts += [
            Sentence(f"The likely cause: {backtest.cause}."),
            Sentence(f"Objectives for {quoted(agent)} are undecided {remedy}."),
        ]
    return [Section(title, parts)]


def _rows(backtest: Backtest) -> Iterator[tuple[str, ...]]:
    sides = backtest.logs, backtest.forecast
    yield "Answered", *(percent(each.answered) for each in sides)
    for name in dict.fromkeys(name for each in sides for name in each.served_by):
        yield f"  by {name}", *(percent(each.served_by.get(name, 0)) for each in sides)
    if backtest.logs.p50 is not None:
        yield "p50", *(format_duration(each.p50 or 0) for each in sides)
        yield "p95", *(format_duration(each.p95 or 0) for each in sides)
    yield "Model calls", *(f"{each.calls:g}" for each in sides)


def _verdict(backtest: Backtest) -> str:
    if not backtest.disagrees:
        return f"The forecast agrees with the logs, within chance or {_TOLERANCES}."
    figures = listed((f"`{each}`" for each in backtest.disagrees), "and")
    return f"The forecast disagrees with the logs on {figures}, beyond chance and {_TOLERANCES}."
