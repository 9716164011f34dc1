"""Words what opens a new profile: where its figures come from, and what to beware of."""

from collections.abc import Iterable, Iterator

from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.logs.timestamps import Timestamp, datetime_of
from intentlang_ls.profiling.backtest import ENOUGH_REQUESTS, departures_of
from intentlang_ls.profiling.measurements import (
    CallStatistics,
    Measurements,
    PriceList,
    ProgramNames,
)
from intentlang_ls.profiling.study import Study
from intentlang_ls.scenario.targets import Target, TargetKind

# With fewer calls than this, fewer than five are slower than the p99.
ENOUGH_FOR_P99 = 500


def introduction(
    logs: Measurements | None,
    names: ProgramNames | None,
    prices: PriceList | None,
    targets: Iterable[Target],
) -> list[str]:
    return [*_sources(logs, names), _price_source(prices, targets)]


def warnings(logs: Measurements | None, names: ProgramNames | None) -> list[str]:
    """Returns the warnings about a profile, each worded to follow "warning:"."""
    return [
        *(_log_warnings(logs) if logs else ()),
        *(_program_warnings(names, logs) if names else ()),
    ]


def backtest_warnings(study: Study, names: ProgramNames | None) -> Iterator[str]:
    """Says where there is no backtest, and where the runtime did not follow the program."""
    lacks = "there is no backtest, and turns, routes and loops are not measured"
    if names is None:
        yield f"without the program's .ias file {lacks}"
    elif names.plan is None:
        yield f"the program cannot run, so {lacks}; `intentlang check` says why"
    elif not study.answers:
        yield (
            f"the logs do not tie calls to requests and agents, so {lacks}; "
            "--field request=KEY and --field agent=KEY say where a log holds those"
        )
    elif study.unplaced:
        requests = counted(study.unplaced, "request")
        yield f"the backtest leaves out {requests} with a call that fits no agent of the program"
    if few := {name for name, each in study.answers.items() if each.count < ENOUGH_REQUESTS}:
        yield f"there is no backtest of {_first_names(few)}: fewer than {ENOUGH_REQUESTS} requests"
    for logged in study.answers.values():
        yield from (f"the runtime does not follow the program: {x}" for x in departures_of(logged))


def _sources(logs: Measurements | None, names: ProgramNames | None) -> Iterator[str]:
    if logs:
        calls, files = counted(logs.measured, "call"), listed(logs.logs, "and")
        span = (
            f", from {_time(logs.first)} to {_time(logs.last)}" if logs.first and logs.last else ""
        )
        yield f"Measured from {calls} in {files}{span}."
        if round(logs.weight) != logs.measured:
            yield (
                f"They are a sample of about {round(logs.weight):,} calls, and each figure is "
                "weighted to stand for all of those."
            )
        if logs.outside_window:
            yield f"{counted(logs.outside_window, 'other call')} fell outside the window."
        yield "A log shows no `limit`, and no outage that has yet to come. Add those that you know."
    elif names:
        yield f"A starter for {listed(names.files, 'and')}."


def _time(time: Timestamp) -> str:
    return f"{datetime_of(time):%Y-%m-%dT%H:%M:%SZ}"


def _price_source(prices: PriceList | None, targets: Iterable[Target]) -> str:
    if prices is None:
        return (
            "No prices. Give each model `price = { input = 1, output = 5 }`, in US dollars for a "
            "million tokens, or install intentlang-ls with its `prices` extra and run this again."
        )
    source = (
        f"List prices for {prices.day}, as genai-prices {prices.version} knew them at its release, "
        "in US dollars for a million tokens, without discounts. Correct them to yours."
    )
    models = {target.name for target in targets if target.kind is TargetKind.MODEL}
    unpriced = models - prices.by_model.keys()
    return f"{source} It has none for {_first_names(unpriced)}." if unpriced else source


def _log_warnings(logs: Measurements) -> Iterator[str]:
    if not logs.answering_kinds:
        yield (
            "the logs hold only failures, so they give no error rates, latencies or tokens; "
            "a forecast needs a log of all calls"
        )
    else:
        called = {target.kind for target in logs.calls} - {TargetKind.AGENT}
        for kind in sorted(called - logs.answering_kinds):
            yield f"the logs hold only the failures of {kind}s, so those have no error rates"
        for log in logs.logs_of_failures:
            yield (
                f"{log} holds only failures; the error rates are too high unless the other logs "
                "hold the answered calls of the same time, and not these failures again"
            )
    tables = {
        target: calls for target, calls in logs.calls.items() if target.kind is not TargetKind.AGENT
    }
    if tables and not _failed([*tables.values(), *logs.agent_entries.values()]):
        yield "no call failed; if the logs leave failures out, a forecast will be too hopeful"
    few = {target.name for target, calls in tables.items() if 0 < calls.timed < ENOUGH_FOR_P99}
    if few:
        yield f"fewer than {ENOUGH_FOR_P99} calls stand behind the p99 of {_first_names(few)}"
    if guessed := sum(calls.guessed for calls in tables.values()):
        messages = counted(guessed, "message")
        yield f"found no class of error for {messages}, and assumed `unavailable`"
    if truncated := sum(calls.truncated for calls in tables.values()):
        cut = {target.name for target, calls in tables.items() if calls.truncated}
        yield (
            f"the token limit cut off {counted(truncated, 'answer')} of {_first_names(cut)}; "
            "a forecast counts those as answered"
        )
    yield from _calls_without_a_model(logs)
    yield from (f"skipped {each}" for each in logs.skipped)


def _calls_without_a_model(logs: Measurements) -> Iterator[str]:
    providers = [
        calls for target, calls in logs.calls.items() if target.kind is TargetKind.PROVIDER
    ]
    if providers and any(target.kind is TargetKind.MODEL for target in logs.calls):
        yield (
            f"the models' figures lack {counted(sum(each.count for each in providers), 'call')} "
            f"with only a provider, of which {_failed(providers):,} failed"
        )
    if entries := sum(each.count for each in logs.agent_entries.values()):
        yield (
            f"left out {counted(entries, 'entry', 'entries')} with only an agent, of which "
            f"{_failed(logs.agent_entries.values()):,} failed; if each is one model call, point to "
            "its model with --field model=KEY"
        )


def _failed(tables: Iterable[CallStatistics]) -> int:
    return sum(each.errors.total() for each in tables)


def _program_warnings(names: ProgramNames, logs: Measurements | None) -> Iterator[str]:
    if names.is_partial:
        yield "the program has a syntax error or a missing import, so names may be missing"
    if logs is None:
        yield (
            "nothing here is measured; replace each figure marked PLACEHOLDER before you trust a "
            "forecast, or give `intentlang profile` a log"
        )
        return
    absent = {
        target.name
        for target in names.targets - logs.calls.keys()
        if target.kind is not TargetKind.PROVIDER
    }
    if absent:
        shown = _first_names(absent)
        whose = "their" if len(absent) > 1 else "its"
        yield f"the logs hold no call of {shown}, so nothing is known of {whose} failures"


def _first_names(names: set[str]) -> str:
    """Lists the first five names, and counts the rest."""
    shown = [quoted(name) for name in sorted(names)[:5]]
    more = len(names) - len(shown)
    return listed([*shown, f"{more:,} more"] if more else shown, "and")
