"""The one sentence that sums up a run or many, and its tone."""

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation.incident_intervals import incidents_seen, rate_interval
from intentlang_ls.simulation.results import RequestResult, RunResult
from intentlang_ls.simulation.sample import Sample

_ENDINGS = {
    Outcome.SUCCESS: "succeeded",
    Outcome.INCOMPLETE: "ended incomplete",
    Outcome.FAILURE: "failed",
    Outcome.ABORTED: "was interrupted",
}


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


def sample_verdict(sample: Sample) -> str:
    judged = f"{sample.runs:,} runs"
    if sample.requests != sample.runs or sample.series:
        judged = counted(sample.requests, "request") + (f" in {judged}" if sample.runs > 1 else "")
    low, high = map(percent, rate_interval(sample, "min_full_rate"))
    full = f"{percent(sample.full_rate)} of {judged} get a full answer"
    seen = incidents_seen(sample)
    basis = f", from {counted(seen, 'incident')} in the logs" if seen else ""
    return f"{full} (95% interval: {low} to {high}{basis}). {_lesser_answers(sample)}".rstrip()


def _lesser_answers(sample: Sample) -> str:
    if sample.full == sample.requests:
        return ""
    degraded, failed = (
        percent(each / sample.requests) for each in (sample.degraded, sample.unanswered_times.count)
    )
    hangs = percent(sample.endless / sample.requests)
    remark = f" In {hangs} a call hangs, and the caller would wait for ever." * bool(sample.endless)
    return f"{degraded} are degraded, and {failed} failed.{remark}"


def sample_tone(sample: Sample) -> Tone:
    if sample.success_rate == 1:
        return Tone.DEGRADED if sample.degraded else Tone.GOOD
    return Tone.TURN if sample.success_rate else Tone.BAD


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
