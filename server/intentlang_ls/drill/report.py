"""Says where a real runtime parts from the dry run, and which attribute it did not honour."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from intentlang_ls.common.durations import format_duration, spell_duration
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import counted, listed, quoted, shorten
from intentlang_ls.drill.alignment import Divergence, align
from intentlang_ls.drill.observed import Ending, Observed
from intentlang_ls.drill.playback import ObservedCall
from intentlang_ls.drill.prediction import PredictedCall, Prediction, predict_without_latency
from intentlang_ls.drill.report_types import CallReport, CallSequence, DrillReport, DrillStatus
from intentlang_ls.drill.timing import early_starts, wrong_deadlines
from intentlang_ls.model.agent import is_provider_guessed
from intentlang_ls.reports.parts import Cell, Table
from intentlang_ls.reports.tables import table_of
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.files import ScenarioEntry
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation import events
from intentlang_ls.simulation.events import Event
from intentlang_ls.simulation.plan import AgentPlan, Location, Plan

_CALLS_SHOWN_AROUND = 6


def skipped_report(
    path: Path, entry: ScenarioEntry, scenario: Scenario, reason: str
) -> DrillReport:
    return DrillReport(
        path=relative(path),
        name=entry.name,
        line=entry.line,
        status=DrillStatus.SKIPPED,
        reason=reason,
        has_faults=_has_faults(scenario),
    )


def _has_faults(scenario: Scenario) -> bool:
    return bool(scenario.faults or scenario.profile) or scenario.abort_at is not None


def drill_report(
    path: Path,
    entry: ScenarioEntry,
    plan: Plan,
    scenario: Scenario,
    prediction: Prediction,
    observed: Observed,
) -> DrillReport:
    matches, divergence = align(plan, prediction, observed.calls)
    parts_at = divergence.number if divergence else None
    reason = _difference(prediction, observed, divergence)
    if reason is None:
        parts_at, reason = next(_wrong_times(plan, scenario, matches, observed), (None, None))
    if reason and observed.rejections:
        reason += f". The stand-in turned down {listed(observed.rejections, 'and')}"
    return DrillReport(
        path=relative(path),
        name=entry.name,
        line=entry.line,
        status=DrillStatus.DIFFERS if reason else DrillStatus.AGREES,
        reason=reason,
        has_faults=_has_faults(scenario),
        faults_played=sum(each.fault is not None for each in observed.calls),
        predicted=_call_sequence(prediction.outcomes[-1], prediction.calls, prediction.elapsed_ms),
        observed=_call_sequence(observed.endings[-1], observed.calls, observed.elapsed_ms),
        parts_at=parts_at,
        runtime_status=observed.status,
        output=observed.output if reason else None,
    )


def side_by_side(predicted: CallSequence, observed: CallSequence, parts_at: int | None) -> Table:
    rows: list[tuple[Cell | str, ...]] = []
    for number, pair in enumerate(zip_longest(predicted.calls, observed.calls)):
        remark = Cell("← they part here", Tone.BAD) if number == parts_at else ""
        rows.append((str(number + 1), *map(_call_cell, pair), remark))
    start, end = (
        max((parts_at or 0) - _CALLS_SHOWN_AROUND, 0),
        (parts_at or 0) + _CALLS_SHOWN_AROUND,
    )
    more = [("…", "", f"{counted(len(rows) - end, 'call')} more", "")] if len(rows) > end else []
    endings = (
        f"{each.outcome} after {format_duration(each.elapsed_ms)}" for each in (predicted, observed)
    )
    return table_of(
        "calls",
        ("Call", "The dry run", "Your runtime", ""),
        [*rows[start:end], *more, ("End", *endings, "")],
    )


def _call_cell(call: CallReport | None) -> str:
    return f"{call.provider} {shorten(call.model)}: {call.error or 'answer'}" if call else "no call"


def _call_sequence(
    outcome: str, calls: Sequence[PredictedCall | ObservedCall], elapsed_ms: int
) -> CallSequence:
    reports = [
        CallReport(
            provider=each.provider, model=each.model, error=each.error or None, at_ms=each.at_ms
        )
        for each in calls
    ]
    return CallSequence(outcome=outcome, calls=reports, elapsed_ms=elapsed_ms)


def _difference(
    prediction: Prediction, observed: Observed, divergence: Divergence | None
) -> str | None:
    """Explains how the runtime's calls or outcomes differ, or returns None if they agree.

    A wrong call explains most. Where the runtime was stopped, a missing one explains nothing.
    """
    ending = observed.endings[-1]
    if observed.stray_call:
        return f"the runtime called {observed.stray_call}, which the stand-in turned down"
    if divergence and divergence.observed and not _was_cut_off(divergence, observed):
        return _wrong_call(prediction, observed, divergence)
    if prediction.is_endless and not divergence and ending is not Ending.CRASHED:
        if ending is Ending.UNFINISHED:
            return _wrong_ending(prediction, observed.endings[:-1])
        return f"the last call should hang for ever, and the request ended in {ending}"
    if hang := observed.overdue:
        waited = format_duration(observed.elapsed_ms - hang.at_ms)
        call = f"the call of {quoted(hang.model)}"
        return f"{_timeout(hang.callers[0])}: {call} still hung after {waited}"
    if ending is Ending.UNFINISHED:
        waited = format_duration(observed.elapsed_ms)
        return f"the runtime had not answered after {waited}, so it was stopped; see --timeout"
    if ending is Ending.CRASHED:
        return f"the runtime died: {observed.status}"
    if divergence and divergence.predicted:
        if not observed.calls:
            return f"no call reached the stand-in: {_counts(prediction, observed)}"
        return f"{_reason_for(divergence.predicted)}: {_counts(prediction, observed)}"
    return _wrong_ending(prediction, observed.endings)


def _wrong_times(
    plan: Plan, scenario: Scenario, matches: Mapping[int, PredictedCall], observed: Observed
) -> Iterator[tuple[int, str]]:
    """Yields the number of each call that is right but for its time, and what is wrong with it."""
    without_latency = predict_without_latency(plan, scenario)
    for number, wanted, got in wrong_deadlines(plan, without_latency, observed.calls):
        waited, due = format_duration(got.lasted_ms), format_duration(wanted.lasted_ms)
        given_up = f"call {number + 1} was given up after {waited}, and had {due}"
        yield number, f"{_timeout(wanted.agent)}: {given_up}"
    if scenario.pipeline:
        steps = {
            each.name: each for layer in plan.pipelines[scenario.pipeline].layers for each in layer
        }
        for number, step, unfinished in early_starts(steps, matches, observed.calls):
            began = f"step {quoted(step.name)} began before {quoted(unfinished)} had its answer"
            yield number, f"{_at('depends_on', step.location)}: {began}"


def _was_cut_off(divergence: Divergence, observed: Observed) -> bool:
    """Tells whether the call differs only because the runtime was stopped, or died, during it."""
    _, wanted, got = divergence
    is_right = wanted and got and (wanted.provider, wanted.model) == (got.provider, got.model)
    is_last = got is observed.calls[-1] and got.error == "timeout"
    return bool(is_right) and is_last and not observed.is_answered


def _wrong_ending(prediction: Prediction, seen: Sequence[Ending]) -> str | None:
    endings = zip(prediction.outcomes, seen, strict=False)
    for number, (wanted, got) in enumerate(endings, 1):
        if wanted.value != got.value:
            which = f"request {number}" if len(prediction.outcomes) > 1 else "the request"
            difference = f"{which} should end in {wanted}, and ended in {got}"
            attribute = next(_attributes(prediction.closed_by), None)
            return f"{attribute}: {difference}" if attribute else difference
    return None


def _wrong_call(prediction: Prediction, observed: Observed, divergence: Divergence) -> str:
    index, wanted, got = divergence
    assert got
    call, counts = f"call {index + 1}", _counts(prediction, observed)
    previous = observed.calls[index - 1] if index else None
    is_retry = bool(
        previous
        and previous.error
        and (previous.provider, previous.model) == (got.provider, got.model)
    )
    if is_retry and got.callers and (wanted is None or wanted.model != got.model):
        excess = f"{call} is a retry too many; an SDK's own retries count too"
        return f"{_strategy(got.callers[0])}: {counts}, and {excess}"
    if wanted is None:
        return f"{counts}. Nothing in the program asks for {call}, of {quoted(got.model)}"
    if wanted.model != got.model:
        went = f"should go to {quoted(wanted.model)}, and went to {quoted(got.model)}"
        return f"{_reason_for(wanted)}: {call} {went} ({counts})"
    if wanted.provider != got.provider:
        went = f"should go to {wanted.provider}, and went to {got.provider}"
        if any(map(is_provider_guessed, wanted.agent.models.value)):
            went += " (the name has no prefix, so its provider is a guess)"
        return f"{_models(wanted.agent)}: {call} {went}"
    if wanted.agent.name in got.ruled_out:
        came = f"should come from {quoted(wanted.agent.name)}, and has the prompt of"
        return f"{_reason_for(wanted)}: {call} {came} {quoted(got.callers[0].name)}"
    if wanted.error == "timeout" and got.fault and got.fault.delay:
        return f"{_timeout(wanted.agent)}: {call} should have been given up, and was waited for"
    if got.error == "timeout" and got.fault and got.fault.delay:
        return f"{_timeout(wanted.agent)}: {call} was given up before its time"
    if len(got.callers) > 1:
        callers = listed([quoted(each.name) for each in got.callers], "from")
        return f"{call} has no system prompt that tells {callers}"
    met = f"should meet {wanted.error or 'an answer'}, and met {got.error or 'an answer'}"
    return f"{_reason_for(wanted)}: {call} {met}"


def _counts(prediction: Prediction, observed: Observed) -> str:
    return f"{counted(len(prediction.calls), 'call')} expected, {len(observed.calls):,} made"


def _reason_for(call: PredictedCall) -> str:
    own = f"step {quoted(call.step)}" if call.step else _models(call.agent)
    return next(_attributes(call.led_by), own)


def _attributes(decisions: list[Event]) -> Iterator[str]:
    for event in decisions:
        agent = event.agent
        assert agent
        match event.detail:
            case events.RetryScheduled():
                yield _strategy(agent)
            case events.FellBack():
                yield _at(f"fallback {quoted(agent.fallback.value)}", agent.fallback.location)
            case events.NextModelTried():
                yield _models(agent)
            case events.HandedOver(delegate, location):
                yield _at(f"delegate to {quoted(delegate)}", location)
            case _:
                yield "a remedy of the guarded runtime"


def _strategy(agent: AgentPlan) -> str:
    if agent.retries:
        return _at(f"max_retries {agent.retries}", agent.max_retries.location)
    return _at(f"on_error {quoted(agent.on_error.value)}", agent.on_error.location)


def _models(agent: AgentPlan) -> str:
    names = ", ".join(map(quoted, agent.models.value))
    return _at(
        f"models [{names}]" if len(agent.models.value) > 1 else f"model {names}",
        agent.models.location,
    )


def _timeout(agent: AgentPlan) -> str:
    timeout = agent.stated_timeout
    return _at(f'timeout "{spell_duration(timeout.value)}"', timeout.location)


def _at(attribute: str, location: Location) -> str:
    return f"`{attribute}` ({relative(location.path) if location.path else 'line'}:{location.line})"
