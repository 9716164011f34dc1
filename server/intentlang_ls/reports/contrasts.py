"""Words how a run or a forecast would end on AgentSpec's server."""

from intentlang_ls.common.text import code, counted, listed, quoted
from intentlang_ls.reports.agentspec import agentspec_report
from intentlang_ls.reports.judgements import mismatch_report
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation.contrast import RequestContrast, SampleContrast
from intentlang_ls.simulation.expectation_checks import Mismatch


def contrast_report(
    contrast: RequestContrast | SampleContrast | None, linker: Linker
) -> AgentSpecReport | None:
    if contrast is None:
        return None
    what = _request(contrast) if isinstance(contrast, RequestContrast) else _sample(contrast)
    return agentspec_report(what, contrast.causes, linker)


def _request(contrast: RequestContrast) -> str:
    if contrast.ends_alike:
        return _broken(contrast.broken_limits[0])
    actual = contrast.actual
    subject = f"request {actual.number:,}" if contrast.is_one_of_several else "this request"
    if actual.is_endless:
        return f"{subject} hangs for ever"
    is_other_error = contrast.documented.outcome is Outcome.FAILURE
    answerer = f" by {quoted(actual.served_by)}" if actual.served_by else ""
    ending = {
        Outcome.SUCCESS: "gets a degraded answer"
        if actual.is_degraded
        else f"is answered{answerer}",
        Outcome.INCOMPLETE: "ends incomplete",
        Outcome.FAILURE: f"fails with {actual.error}" if is_other_error else "fails",
        Outcome.ABORTED: "is interrupted",
    }[actual.outcome]
    calls = {0: "without a call", 1: "after one call"}
    return (
        f"{subject} {ending} {calls.get(actual.model_calls, f'after {actual.model_calls:,} calls')}"
    )


def _sample(contrast: SampleContrast) -> str:
    actual = contrast.actual
    drawn = counted(actual.requests, "request")
    if contrast.has_other_shares:
        counts = {
            "get a full answer": actual.full,
            "are degraded": actual.degraded,
            "fail": actual.requests - actual.answered - actual.endless,
            "hang for ever": actual.endless,
        }
        shares = [(percent(n / actual.requests), fate) for fate, n in counts.items() if n]
        (share, fate), *others = shares
        return listed([f"{share} of {drawn} {fate}", *map(" ".join, others)], "and")
    if contrast.broken_limits:
        return f"{_broken(contrast.broken_limits[0])} in {drawn}"
    return f"these requests are answered by {listed(map(quoted, contrast.other_agents), 'and')}"


def _broken(limit: Mismatch) -> str:
    words = mismatch_report(limit)
    return f"this misses {code(words.key)}, with {words.actual}"
