"""The one sentence that sums up a run or many, and its tone."""

from collections.abc import Iterable
from enum import Enum, auto
from math import inf

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation.assumptions import OBJECTIVES, Assumption, affecting
from intentlang_ls.simulation.incident_intervals import incidents_seen, rate_interval
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RequestResult, RunResult
from intentlang_ls.simulation.sample import Sample

_ENDINGS = {
    Outcome.SUCCESS: "succeeded",
    Outcome.INCOMPLETE: "ended incomplete",
    Outcome.FAILURE: "failed",
    Outcome.ABORTED: "was interrupted",
}


class Footing(Enum):
    """What a forecast's share of full answers rests on."""

    PROFILE = auto()
    # There is no profile, so the scenario's faults are all that can fail.
    FAULTS = auto()
    ASSUMPTIONS = auto()


_CAVEATS = {
    Footing.PROFILE: "",
    Footing.FAULTS: "Without a profile, only the faults make calls fail.",
    Footing.ASSUMPTIONS: "That rests on what is assumed, so real requests may fare worse.",
}


def footing_of(plan: Plan, assumptions: Iterable[Assumption]) -> Footing:
    # An assumption that can change only a few requests matters only against an objective.
    if affecting(OBJECTIVES["min_full_rate"], assumptions, margin=inf):
        return Footing.ASSUMPTIONS
    return Footing.PROFILE if plan.profile else Footing.FAULTS


def run_verdict(run: RunResult) -> str:
    last = _request_verdict(run.last)
    if len(run.requests) == 1:
        return last
    counts = listed((f"{count:,} {_ENDINGS[each]}" for each, count in run.outcomes.items()), "and")
    total = f"in {_effort(run.elapsed_ms, run.attempts)} altogether"
    summary = f"Of {len(run.requests):,} requests sent, {counts}, {total}."
    if degraded := sum(each.is_degraded for each in run.requests):
        summary += f" {degraded:,} got only a degraded answer."
    return f"{summary} The last: {last}"


def run_tone(run: RunResult) -> Tone:
    """Returns the tone of a run, which is only good where every one of its requests is."""
    outcomes = set(run.outcomes)
    if outcomes == {Outcome.SUCCESS}:
        return Tone.DEGRADED if any(each.is_degraded for each in run.requests) else Tone.GOOD
    return Tone.TURN if outcomes & {Outcome.SUCCESS, Outcome.INCOMPLETE} else Tone.BAD


def sample_verdict(sample: Sample, footing: Footing) -> str:
    judged = f"{sample.runs:,} runs"
    if sample.requests != sample.runs or sample.series:
        judged = counted(sample.requests, "request") + (f" in {judged}" if sample.runs > 1 else "")
    low, high = map(percent, rate_interval(sample, "min_full_rate"))
    full = f"{percent(sample.full_rate)} of {judged} get a full answer"
    seen = incidents_seen(sample)
    basis = f", from {counted(seen, 'incident')} in the logs" if seen else ""
    share = f"{full} (95% interval: {low} to {high}{basis})."
    caveat = _CAVEATS[footing] if sample.full else ""
    return " ".join(filter(None, [share, _lesser_answers(sample), caveat]))


def _lesser_answers(sample: Sample) -> str:
    if sample.full == sample.requests:
        return ""
    degraded, failed = (
        percent(each / sample.requests) for each in (sample.degraded, sample.unanswered_times.count)
    )
    hangs = percent(sample.endless / sample.requests)
    remark = f" In {hangs} a call hangs, and the caller would wait for ever." * bool(sample.endless)
    return f"{degraded} are degraded, and {failed} failed.{remark}"


def sample_tone(sample: Sample, footing: Footing) -> Tone:
    """Returns the tone of a forecast, which is only good where a profile's figures bear it out."""
    if not sample.answered:
        return Tone.BAD
    if footing is Footing.ASSUMPTIONS and sample.full:
        return Tone.UNDECIDED
    if sample.success_rate < 1:
        return Tone.TURN
    if sample.degraded:
        return Tone.DEGRADED
    return Tone.GOOD if footing is Footing.PROFILE else Tone.PLAIN


def _effort(elapsed_ms: int, attempts: int) -> str:
    return f"{format_duration(elapsed_ms)} and {counted(attempts, 'attempt')}"


def _request_verdict(request: RequestResult) -> str:
    if request.is_endless:
        return "The request fails with timeout: a call hangs, and the caller would wait for ever."
    who = quoted(request.served_by) if request.served_by else "The pipeline"
    what = {
        Outcome.SUCCESS: f"{who} {'answers' if request.served_by else 'completes'}",
        Outcome.INCOMPLETE: f"{who} stops with the task incomplete",
        Outcome.FAILURE: f"The request fails with {request.error}",
        Outcome.ABORTED: "The user interrupts",
    }[request.outcome]
    remark = " The answer is degraded: a stop-gap, and no full one." if request.is_degraded else ""
    return f"{what} after {_effort(request.elapsed_ms, request.attempts)}.{remark}"
