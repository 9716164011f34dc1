"""Why a stored scenario fails, in words."""

from collections.abc import Iterator, Mapping
from math import ceil

from intentlang_ls.common.config.keys import keys_of
from intentlang_ls.common.config.value_types import Duration
from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import code, counted, shorten
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.types.scenarios import MismatchReport
from intentlang_ls.scenario.expectations import Expectations, Outcome
from intentlang_ls.simulation.expectation_checks import Mismatch
from intentlang_ls.simulation.judgement import SHARES_IN_TIME, Judgement

_BOUNDS = {"max": "at most ", "min": "at least "}


def mismatch_reports(judgement: Judgement) -> list[MismatchReport]:
    missed = (missed_fault_report(fault.label) for fault in judgement.missed_faults)
    return [*map(mismatch_report, judgement.mismatches), *missed]


def missed_fault_report(label: str) -> MismatchReport:
    return MismatchReport(key=f"fault {label}", expected="fires", actual="never fired")


def warnings(judgement: Judgement) -> Iterator[str]:
    if judgement.overlooked_requests:
        yield (
            f"{counted(judgement.overlooked_requests, 'earlier request')} ended otherwise than the "
            "last, which alone is judged. Expect `outcomes` or `min_success_rate` to count "
            "them all."
        )
    if judgement.is_single_draw and not judgement.inconclusive_rates:
        yield "one request is one draw from the profile; set `runs` to judge more than its luck."
    if judgement.is_profile_idle:
        yield (
            "the profile has no table for anything that this scenario calls, "
            "so only its faults can make a call slow or fail."
        )
    for condition in judgement.undecided:
        yield f"{code(condition)} cannot be decided, and is taken as false; set it in `assume`."
    for uncalled in judgement.uncalled:
        yield f"no request called {shorten(str(uncalled))}, so its max_calls went untested."
    for key, target, (low, high), requests in judgement.inconclusive_rates:
        if requests is None:
            cure = "No number of runs decides it while the estimate equals the target."
        else:
            runs = ceil(requests * judgement.sample.runs / judgement.sample.requests)
            cure = f"About {float(f'{runs:.2g}'):,.0f} runs would decide it."
        wanted = percent(target) + (" of the requests in time" if key in SHARES_IN_TIME else "")
        yield (
            f"the target of {key}, {wanted}, lies inside the 95% interval of "
            f"{percent(low)} to {percent(high)}, so another seed may judge otherwise. {cure}"
        )


def describe_mismatch(mismatch: MismatchReport) -> str:
    return f"{mismatch.key}: expected {mismatch.expected}, got {mismatch.actual}"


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
    if isinstance(value, Mapping):
        return ", ".join(f"{value[each]:,} {each}" for each in Outcome if value.get(each)) or "none"
    if isinstance(value, int) and isinstance(keys_of(Expectations)[key].type, Duration):
        return format_duration(value)
    if isinstance(value, float):
        return money(value) if key == "max_mean_cost" else f"{value:g}"
    return "none" if value is None else str(value)
