"""Why a scenario fails or is undecided, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf

from intentlang_ls.common.config.keys import keys_of
from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.config.value_types import Duration
from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import code, counted, listed, quoted, shorten
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.types.scenarios import MismatchReport
from intentlang_ls.scenario.expectations import Expectations, Outcome
from intentlang_ls.simulation.analysis.stop_gaps import stop_gaps
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.choices import RequestPath
from intentlang_ls.simulation.expectation_checks import Mismatch, TooFewAnswers
from intentlang_ls.simulation.incident_intervals import incidents_seen, is_open_to_incidents
from intentlang_ls.simulation.judgement import Decision, Judgement

# The paths whose mismatches are listed. Those of many more would bury them.
_MOST_PATHS = 8
_BOUNDS = {"max": "at most ", "min": "at least "}


def mismatch_reports(judgement: Judgement) -> list[MismatchReport]:
    missed = (missed_fault_report(fault.label) for fault in judgement.missed_faults)
    others = (x for x in judgement.results if x.mismatches and x is not judgement.worst)
    mismatches = (
        replace(mismatch_report(each), via=path_words(result.path) or None)
        for result in [judgement.worst, *others][:_MOST_PATHS]
        for each in result.mismatches
    )
    return [*mismatches, *missed]


def path_words(path: RequestPath) -> str:
    return ", ".join(
        f"{shorten(name)} → {shorten(str(value))}"
        if key == "route"
        else f"{code(name)} {str(value).lower()}"
        for key, name, value in path
    )


def undecided_reasons(judgement: Judgement) -> list[str]:
    return [each.message for each in undecided_mistakes(judgement)]


def undecided_mistakes(judgement: Judgement) -> list[Mistake]:
    """Says of each assumption that some keys rest on what it is, and what to write where."""
    resting: dict[Assumption, list[str]] = {}
    for key, assumptions in judgement.undecided.items():
        for each in assumptions:
            resting.setdefault(each, []).append(key)
    return [
        Mistake(
            judgement.expected.origin.child(keys[0]),
            f"{listed(map(code, keys), 'and')} {'are' if keys[1:] else 'is'} undecided. "
            f"{each.statement} {each.remedy}",
        )
        for each, keys in resting.items()
    ]


def sampling_notes(judgement: Judgement) -> Iterator[str]:
    if (paths := len(judgement.results)) > 1:
        yield (
            f"It was judged on each of {paths} paths through the open routes and conditions. "
            f"The figures are those of the worst: {path_words(judgement.worst.path)}."
        )
    if extra := sum(each.extra_runs for each in judgement.results):
        runs = sum(each.sample.runs for each in judgement.results)
        yield f"The runs were too few to tell, so it drew {extra:,} more: {runs:,} in all."
    sample, expected = judgement.worst.sample, judgement.expected
    if keys := [code(x) for x in sample.estimates if is_open_to_incidents(sample, expected, x)]:
        yield (
            f"The logs held only {counted(incidents_seen(sample), 'incident')}, so other weeks may "
            f"go either way on {listed(keys, 'and')}. It is judged by the estimate."
        )


def missed_fault_report(label: str) -> MismatchReport:
    return MismatchReport(key=f"fault {label}", expected="fires", actual="never fired")


def warnings(judgement: Judgement) -> Iterator[str]:
    if judgement.overlooked_requests:
        yield (
            f"{counted(judgement.overlooked_requests, 'earlier request')} ended otherwise than the "
            "last, which alone is judged. Expect `outcomes` or `min_success_rate` to count "
            "them all."
        )
    if judgement.is_single_draw:
        yield "one request is one draw from the profile; set `runs` to judge more than its luck."
    for each in judgement.assumptions:
        if each.kind == "condition":
            yield f"{each.statement[0].lower()}{each.statement[1:]} {each.remedy}"
    if fallbacks := _deciding_fallbacks(judgement):
        yield (
            f"`min_full_rate` holds only if the answers of the fallback {listed(fallbacks, 'and')} "
            "are full ones. List each stop-gap in `degraded`; `degraded = []` says that there is "
            "none."
        )
    for uncalled in judgement.uncalled:
        yield f"no request called {shorten(str(uncalled))}, so its max_calls went untested."


def _deciding_fallbacks(judgement: Judgement) -> list[str]:
    """Names the fallbacks that carry `min_full_rate`, where nobody has said that they are full."""
    least = judgement.expected.min_full_rate
    if least is None or judgement.decision is not Decision.HOLDS:
        return []
    deciding: set[str] = set()
    for result in judgement.results:
        plan, scenario, sample = result.simulator.plan, result.simulator.scenario, result.sample
        if scenario.degraded is not None:
            continue
        agents = plan.agents.values()
        # An agent that also gets requests of its own has answers that stand in for nobody.
        asked = {name for each in plan.subjects for name in plan.entry_agents(each)}
        asked.update(name for agent in agents for name in agent.hand_overs)
        fallbacks = {agent.falls_back_to for agent in agents if agent.falls_back_to}
        fallbacks -= asked.union(stop_gaps(plan, scenario))
        answers = {name: count for name in fallbacks if (count := sample.served_by[name])}
        if (sample.full - sum(answers.values())) / sample.requests < least:
            deciding.update(answers)
    return list(map(quoted, sorted(deciding)))


def describe_mismatch(mismatch: MismatchReport) -> str:
    via = f" on {mismatch.via}" if mismatch.via else ""
    return f"{mismatch.key}: expected {mismatch.expected}, got {mismatch.actual}{via}"


def mismatch_report(mismatch: Mismatch) -> MismatchReport:
    name, expected, actual, target = mismatch
    bound = _BOUNDS.get(name.partition("_")[0], "")
    wanted, got = _value(name, expected), _value(name, actual)
    if wanted == got and isinstance(actual, float):  # Rounding has hidden the difference.
        unit = "$" if name == "max_mean_cost" else ""
        wanted, got = (f"{unit}{each:.12f}".rstrip("0").rstrip(".") for each in (expected, actual))
    return MismatchReport(
        key=f"{name} {target}" if target else name, expected=bound + wanted, actual=got
    )


def _value(key: str, value: object) -> str:
    if isinstance(value, TooFewAnswers):
        return f"no such time, as only {percent(value.success_rate)} are answered"
    if value == inf:
        return "a hang that never ends"
    if isinstance(value, Mapping):
        return ", ".join(f"{value[each]:,} {each}" for each in Outcome if value.get(each)) or "none"
    if isinstance(value, int) and isinstance(keys_of(Expectations)[key].type, Duration):
        return format_duration(value)
    if isinstance(value, float):
        return money(value) if key == "max_mean_cost" else f"{value:g}"
    return "none" if value is None else str(value)
