"""Drafts the table of a model or a skill, and words how far each of its figures can be trusted."""

from decimal import Context
from math import fsum

from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.profiling.measurements import CallStatistics
from intentlang_ls.profiling.notes import ENOUGH_FOR_P99
from intentlang_ls.profiling.statistics.survival import Times
from intentlang_ls.profiling.statistics.targets import UsualCalls
from intentlang_ls.profiling.tables import (
    KeyDraft,
    TableDraft,
    error_latency_of,
    latency_of,
    mean_tokens,
    shares,
    significant,
)
from intentlang_ls.scenario.profile import PLACEHOLDER
from intentlang_ls.scenario.targets import Target, TargetKind

# With fewer failures than this, the true rate may be half or twice the measured one.
_ENOUGH_FAILURES = 10
# Fewer calls than this without a failure do not show that a target seldom fails.
_ENOUGH_CALLS = 20


def call_table(
    target: Target, calls: CallStatistics, usual: UsualCalls, *, has_rates: bool
) -> TableDraft:
    """Returns a target's table. Of all its `calls`, the `usual` ones were in no incident."""
    table = TableDraft(
        [f"{counted(calls.count, 'call')}, of which {calls.errors.total():,} failed."]
    )
    if (troubled := calls.count - usual.outcomes.count) > 0:
        table.comments[0] += f" The figures leave out the {troubled:,} in incidents."
    if calls.aliases:
        names = listed([quoted(each) for each in calls.aliases], "and")
        table.comments.append(f"The logs name it {names}.")
    if calls.truncated:
        table.comments.append(
            f"Cut off at the token limit: {counted(calls.truncated, 'answer')}, not among `errors`."
        )
    times, hangs = usual.times, 0.0
    if times.is_mostly_cut:
        # Not even the median is known then, so those calls count as hanging.
        hangs = fsum(times.cut.values())
        times = Times(times.whole, count=times.count - usual.cuts)
    _add_latency(table, times)
    if not has_rates:
        seen = (f"{error} {count:,}" for error, count in calls.errors.most_common())
        table.comments.append(f"No error rates, for want of answered calls: {', '.join(seen)}.")
    elif usual.outcomes.count:
        _add_errors(table, usual, hangs)
        _add_error_latency(table, usual, times)
    if calls.guessed:
        messages = counted(calls.guessed, "message")
        table.comments.append(f"`unavailable` is a guess for {messages} with no known cause.")
    if target.kind is not TargetKind.SKILL:
        add_tokens(table, calls)
    return table


def _add_latency(table: TableDraft, times: Times) -> None:
    if not times.whole:
        table.comments.append("No latency: no answered call has one.")
        return
    remark = counted(times.count, "call")
    if times.count < ENOUGH_FOR_P99:
        remark += ": too few for a p99, so the real tail may be longer"
    table.entries["latency"] = KeyDraft(latency_of(times), remark)


def _add_errors(table: TableDraft, usual: UsualCalls, hangs: float) -> None:
    outcomes, remark = usual.outcomes, ""
    errors = dict(outcomes.errors)
    if down := usual.down:
        alone = (usual.firsts.rate - down) / (1 - down) if down < 1 else 0
        scale = min(alone / outcomes.rate, 1)
        errors = {error: weight * scale for error, weight in errors.items()}
        repeats = usual.repeats
        evidence = f"{repeats.failures:,} of {repeats.count:,} repeats failed again"
        table.entries["down"] = KeyDraft(significant(down), evidence)
    errors["timeout"] = errors.get("timeout", 0) + hangs
    if outcomes.failures == outcomes.count:
        remark = "every call failed: check that the log would show an answer"
    elif not outcomes.failures and not hangs:
        percent = Context(prec=2).create_decimal((1 - 0.05 ** (1 / outcomes.count)) * 100)
        table.comments.append(f"The true error rate may be up to {percent:f}% (95% confidence).")
        if outcomes.count < _ENOUGH_CALLS:
            remark = f"{PLACEHOLDER}: too few calls to tell"
    elif outcomes.failures < _ENOUGH_FAILURES and not hangs:
        remark = f"rough: only {counted(outcomes.failures, 'failure')}"
    table.entries["errors"] = KeyDraft(shares(errors, outcomes.weight), remark)


def _add_error_latency(table: TableDraft, usual: UsualCalls, answers: Times) -> None:
    median = answers.quantile(0.5) if answers.whole else 0
    times = {error: each for error, each in usual.error_times.items() if error != "timeout"}
    if times and usual.down:
        # An outage fails with `unavailable`, whatever the logs call its errors.
        times.setdefault("unavailable", max(times.values(), key=lambda each: each.count))
    if times:
        table.entries["error_latency"] = KeyDraft(
            {error: error_latency_of(times[error], median) for error in sorted(times)}
        )


def add_tokens(table: TableDraft, calls: CallStatistics) -> None:
    if count := calls.tokens.count:
        remark = f"the mean of {counted(count, 'call')}"
        table.entries["tokens"] = KeyDraft(mean_tokens(calls.tokens), remark)
    else:
        table.comments.append("No tokens: the answered calls do not give both input and output.")
