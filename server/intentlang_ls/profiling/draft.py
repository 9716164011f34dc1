"""Decides what a new profile says, and words how far each of its figures can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context, Decimal
from typing import NamedTuple

from intentlang_ls.common.config.keys import write_table
from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.spelling import nearest
from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.profiling.measurements import (
    CallStatistics,
    Measurements,
    PriceList,
    ProgramNames,
)
from intentlang_ls.profiling.notes import ENOUGH_FOR_P99, introduction, warnings
from intentlang_ls.scenario.targets import Target, TargetKind

PLACEHOLDER = "PLACEHOLDER, not measured"

# With fewer failures than this, the true rate may be half or twice the measured one.
_ENOUGH_FAILURES = 10
# Chances that are rounded down cannot add up to more than 1.
_SHARES = Context(prec=5, rounding=ROUND_DOWN)
_PLACEHOLDERS: dict[TargetKind, dict[str, object]] = {
    TargetKind.MODEL: {
        "latency": {"p50": "1s", "p99": "10s"},
        "errors": {"unavailable": 0.01},
        "tokens": {"input": 1000, "output": 100},
    },
    TargetKind.SKILL: {"latency": {"p50": "200ms", "p99": "2s"}, "errors": {"tool_error": 0.01}},
}
# A wrong guess at one of these would decide a forecast, so none is ever in effect.
_EXAMPLES: dict[TargetKind, dict[str, object]] = {
    TargetKind.PROVIDER: {"down": 0.001, "limit": {"per_minute": 500, "concurrent": 50}},
    TargetKind.MODEL: {"price": {"input": 1, "output": 5}},
    TargetKind.SKILL: {"price": {"call": 0}},
}


class KeyDraft(NamedTuple):
    """One key of a table. One that is not in effect is written as a comment."""

    value: object
    remark: str
    is_in_effect: bool = True


@dataclass
class TableDraft:
    """The table of one target, with the comments that open it."""

    comments: list[str] = field(default_factory=list)
    entries: dict[str, KeyDraft] = field(default_factory=dict)


class ProfileDraft(NamedTuple):
    """A profile that is ready to be written."""

    introduction: list[str]
    # What the user must know before trusting a forecast, each in the form of a warning.
    warnings: list[str]
    tables: dict[Target, TableDraft]


def draft_profile(
    logs: Measurements | None,
    names: ProgramNames | None,
    prices: PriceList | None,
    skill_price: float | None,
) -> ProfileDraft:
    tables = _measured_tables(logs) if logs else {}
    if logs and names:
        _add_routes(tables, logs, names)
    for model, price in prices.by_model.items() if prices else ():
        table = tables.setdefault(Target(TargetKind.MODEL, model), TableDraft())
        table.entries["price"] = KeyDraft(write_table(price), "list price")
    if names:
        _add_placeholders(tables, names, logs)
    for target, table in tables.items():
        if target.kind is TargetKind.SKILL and skill_price is not None:
            table.entries["price"] = KeyDraft({"call": skill_price}, "from --skill-price")
    return ProfileDraft(introduction(logs, names, prices, tables), warnings(logs, names), tables)


def _measured_tables(logs: Measurements) -> dict[Target, TableDraft]:
    tables = {}
    for target, calls in logs.calls.items():
        if target.kind is TargetKind.AGENT:
            # Latency and errors here would hide those of each model that the agent calls.
            table = TableDraft([f"{counted(calls.count, 'model call')}."])
            _add_tokens(table, calls)
        else:
            table = _measured_table(calls, target, logs)
        tables[target] = table
    for target, entries in logs.agent_entries.items():
        table = tables.setdefault(target, TableDraft())
        if target not in logs.calls:
            unused = _measured_table(entries, target, logs)
            table.comments += unused.comments
            table.entries = {
                key: entry._replace(is_in_effect=False) for key, entry in unused.entries.items()
            }
        table.comments.append(
            f"Not in effect: {counted(entries.count, 'entry', 'entries')} without a model or "
            "skill, since such an entry may span several calls."
        )
    return tables


def _measured_table(calls: CallStatistics, target: Target, logs: Measurements) -> TableDraft:
    failed = calls.errors.total()
    table = TableDraft([f"{counted(calls.count, 'call')}, of which {failed:,} failed."])
    if calls.snapshots:
        names = listed([quoted(each) for each in calls.snapshots], "and")
        table.comments.append(f"The logs name the answers {names}.")
    if calls.truncated:
        table.comments.append(
            f"Cut off at the token limit: {counted(calls.truncated, 'answer')}, not among `errors`."
        )
    _add_latency(table, calls)
    if target.kind in logs.answering_kinds:
        _add_errors(table, calls)
    else:
        seen = (f"{error} {count:,}" for error, count in calls.errors.most_common())
        table.comments.append(f"No error rates, for want of answered calls: {', '.join(seen)}.")
    if calls.guessed:
        messages = counted(calls.guessed, "message")
        table.comments.append(f"`unavailable` is a guess for {messages} with no known cause.")
    if target.kind is not TargetKind.SKILL:
        _add_tokens(table, calls)
    return table


def _add_latency(table: TableDraft, calls: CallStatistics) -> None:
    if not (count := calls.timed):
        table.comments.append("No latency: no answered call has one.")
        return
    p99 = calls.latency_ms.percentile(99)
    # A log-normal distribution that has a tail cannot pass through 0.
    p50 = max(calls.latency_ms.percentile(50), min(p99, 1))
    remark = counted(count, "call")
    if count < ENOUGH_FOR_P99:
        remark += ": too few for a p99, so the real tail may be longer"
    table.entries["latency"] = KeyDraft(
        {"p50": spell_duration(p50), "p99": spell_duration(p99)}, remark
    )


def _add_errors(table: TableDraft, calls: CallStatistics) -> None:
    failed = calls.errors.total()
    if not failed:
        bound = 1 - 0.05 ** (1 / calls.count)
        percent = Context(prec=2).create_decimal(bound * 100)
        table.comments.append(f"The true error rate may be up to {percent:f}% (95% confidence).")
        return
    remark = ""
    if failed == calls.count:
        remark = "every call failed: check that the log would show an answer"
    elif failed < _ENOUGH_FAILURES:
        remark = f"rough: only {counted(failed, 'failure')}"
    table.entries["errors"] = KeyDraft(_shares(calls.error_weights, calls.weight), remark)


def _add_tokens(table: TableDraft, calls: CallStatistics) -> None:
    tokens = calls.tokens
    if tokens.count:
        sums = {"input": tokens.input, "output": tokens.output}
        cached = {"cache_read": tokens.cache_read, "cache_write": tokens.cache_write}
        sums |= {key: total for key, total in cached.items() if total}
        means = {key: _figure(total / tokens.weight) for key, total in sums.items()}
        table.entries["tokens"] = KeyDraft(means, f"the mean of {counted(tokens.count, 'call')}")
    else:
        table.comments.append("No tokens: the answered calls do not give both input and output.")


def _figure(mean: float) -> float:
    rounded = round(mean, 1)
    return int(rounded) if rounded.is_integer() else rounded


def _shares(weights: Mapping[str, float], total: float) -> dict[str, float]:
    ranked = sorted(weights.items(), key=lambda pair: (-pair[1], pair[0]))
    # Sums of weights are a little off, which must not round 0.25 down to 0.24999.
    return {name: float(_SHARES.plus(Decimal(f"{each / total:.10g}"))) for name, each in ranked}


def _add_routes(tables: dict[Target, TableDraft], logs: Measurements, names: ProgramNames) -> None:
    for router, taken in logs.routes.items():
        weights = dict.fromkeys(names.delegates_by_router[router], 0.0)
        weights |= _shares(taken.weights, sum(taken.weights.values()))
        table = tables.setdefault(Target(TargetKind.AGENT, router), TableDraft())
        table.entries["routes"] = KeyDraft(weights, counted(taken.count, "request"))


def _add_placeholders(
    tables: dict[Target, TableDraft], names: ProgramNames, logs: Measurements | None
) -> None:
    """Adds a placeholder for each figure of the program's targets that was not measured.

    Beside measured figures none is in effect, so that a forecast still names what it assumed.
    """
    is_starter = logs is None
    for target in names.targets:
        table = tables.setdefault(target, TableDraft())
        is_logged = logs is not None and target in logs.calls
        if logs and not is_logged and target.kind is not TargetKind.PROVIDER:
            table.comments.append(_missing_target_comment(target, logs, names))
        # A measured rate of 0 leaves no entry, and needs no placeholder.
        has_rates = is_logged and logs and target.kind in logs.answering_kinds
        for key, value in _PLACEHOLDERS.get(target.kind, {}).items():
            if not (key == "errors" and has_rates):
                table.entries.setdefault(key, KeyDraft(value, PLACEHOLDER, is_starter))
        for key, value in _EXAMPLES[target.kind].items():
            table.entries.setdefault(key, KeyDraft(value, PLACEHOLDER, is_in_effect=False))
    for router, delegates in names.delegates_by_router.items():
        table = tables.setdefault(Target(TargetKind.AGENT, router), TableDraft())
        if logs and router not in logs.routes:
            table.comments.append(
                "No routes: the logs show no request with calls of both this agent and a delegate. "
                "--field agent=KEY and --field request=KEY say where a log holds those."
            )
        table.entries.setdefault(
            "routes", KeyDraft(dict.fromkeys(delegates, 1), PLACEHOLDER, is_starter)
        )


def _missing_target_comment(target: Target, logs: Measurements, names: ProgramNames) -> str:
    others = [each.name for each in logs.calls.keys() - names.targets if each.kind is target.kind]
    prefixed = sorted(each for each in others if each.endswith(f"/{target.name}"))
    match = prefixed[0] if prefixed else nearest(target.name, sorted(others))
    hint = f" If it is {quoted(match)}, give that table this name." if match else ""
    return f"The program calls this, and the logs do not.{hint}"
