"""The result of `tune`, as JSON and in words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isinf
from typing import TypeVar

from intentlang_ls.common.durations import format_duration, spell_duration
from intentlang_ls.common.text import counted, listed, quoted, shorten
from intentlang_ls.reports.assumptions import assumption_reports
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.parts import Apply, Cell, ColumnKind, Part, Sentence, Table, Verdict
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.tune.candidates import Candidate, Criterion, SearchResult
from intentlang_ls.tune.changes import AttributeChange, Knob
from intentlang_ls.tune.report_types import CandidateReport, ScoreReport, TuningReport
from intentlang_ls.tune.trials import Score

T = TypeVar("T")

_MOST_SHOWN = 8
_MOST_REASONS = 3
# Equal shares of up to a million requests differ only past these digits.
_DIGITS_OF_A_SHARE = 9


def tuning_report(result: SearchResult, names: Sequence[str], notes: list[str]) -> TuningReport:
    """Returns the report of a search. `names` are those of the file's scenarios."""
    report_of = partial(_candidate_report, current=result.current, names=names)
    return TuningReport(
        current=report_of(result.current),
        best=report_of(result.best) if result.best else None,
        candidates=list(map(report_of, result.ranked)),
        yardstick=names[result.current.yardstick],
        left_out=dict(result.left_out),
        untried=result.untried,
        verdict=_verdict(result, names),
        notes=[*_search_notes(result), *notes],
    )


def tuning_parts(report: TuningReport, applicable: int = 0) -> Iterator[Part]:
    """Yields the candidates and the verdict. The first `applicable` candidates get a button."""
    yield _candidates_table(report, applicable)
    if len(report.current.scenarios) > 1:
        yield Sentence(f"The figures are those of {quoted(report.yardstick)}.")
    yield from map(Sentence, report.notes)
    yield Verdict(report.verdict, (report.best or report.current).tone)


def _value(change: AttributeChange) -> str | int | list[str] | None:
    if isinstance(change.value, int) and change.knob is Knob.TIMEOUT:
        return spell_duration(change.value)
    return list(change.value) if isinstance(change.value, tuple) else change.value


def _summary(candidate: Candidate) -> str:
    def spelt(change: AttributeChange) -> str:
        name, value = f"{shorten(change.agent)}.{change.knob}", _value(change)
        if change.knob is Knob.GATEWAY:
            return f"a gateway from {shorten(change.agent)} to {shorten(str(value))}"
        if isinstance(value, list):
            return f"{name}=[{', '.join(map(shorten, value))}]"
        return f"no {name}" if value is None else f"{name}={shorten(str(value))}"

    return ", ".join(map(spelt, sorted(candidate.changes, key=lambda each: each.agent))) or "today"


def _candidate_report(
    candidate: Candidate, current: Candidate, names: Sequence[str]
) -> CandidateReport:
    return CandidateReport(
        changes={f"{each.agent}.{each.knob}": _value(each) for each in candidate.changes},
        summary=_summary(candidate),
        passes=candidate.passes,
        confirmed=candidate.is_confirmed,
        tone=_tone(candidate, current),
        mean_cost=candidate.mean_cost,
        p95_ms=candidate.p95_ms,
        worst_case_ms=None if isinf(candidate.worst_case_ms) else int(candidate.worst_case_ms),
        scenarios=list(map(_score_report, names, candidate.scores)),
    )


def _score_report(name: str, score: Score | None) -> ScoreReport:
    if score is None or score.problem:
        return ScoreReport(
            name=name, passes=False if score else None, message=score.problem if score else None
        )
    return ScoreReport(
        name=name,
        passes=score.passes,
        dropped=score.is_dropped,
        requests=score.requests,
        success_rate=score.success_rate,
        full_rate=score.full_rate,
        p95_ms=score.p95_ms,
        mean_cost=score.mean_cost,
        mismatches=list(score.mismatch_reports),
        message=" ".join(score.undecided) or None,
        undecided=bool(score.undecided) or None,
        assumptions=assumption_reports(score.assumptions),
    )


def _more_degraded(candidate: Candidate, current: Candidate) -> list[int]:
    """Returns the numbers of the scenarios in which it gives more degraded answers than today."""

    def share(score: Score | None) -> float:
        if score is None or score.problem:
            return 0
        return round(score.success_rate - score.full_rate, _DIGITS_OF_A_SHARE)

    pairs = enumerate(zip(candidate.scores, current.scores, strict=True))
    return [number for number, (own, todays) in pairs if share(own) > share(todays)]


def _tone(candidate: Candidate, current: Candidate) -> Tone:
    missed = [each for each in candidate.scores if each and not each.passes]
    if missed and all(each.undecided for each in missed):
        return Tone.UNDECIDED
    if not candidate.passes or candidate.is_confirmed is False:
        return Tone.BAD
    return Tone.DEGRADED if _more_degraded(candidate, current) else Tone.GOOD


def _status(candidate: CandidateReport) -> str:
    if candidate.confirmed is False:
        return "fails on other seeds"
    if not candidate.passes:
        undecided = sum(bool(each.undecided) for each in candidate.scenarios)
        failing = sum(each.passes is False for each in candidate.scenarios) - undecided
        return f"{failing:,} failing" if failing else f"{undecided:,} undecided"
    return "all pass, degraded" if candidate.tone is Tone.DEGRADED else "all pass"


def _candidates_table(report: TuningReport, applicable: int) -> Table:
    shown = report.candidates[:_MOST_SHOWN]

    def figure(
        title: str, value_of: Callable[[ScoreReport], T | None], spell: Callable[[T], str]
    ) -> Field[CandidateReport]:
        def cell(candidate: CandidateReport) -> str:
            score = next(each for each in candidate.scenarios if each.name == report.yardstick)
            value = value_of(score)
            return "" if value is None else ("~" if score.dropped else "") + spell(value)

        return Field(title, cell, ColumnKind.NUMBER)

    def button(candidate: CandidateReport) -> Cell | str:
        if candidate not in shown[:applicable]:
            return ""
        return Cell("Apply", action=Apply(shown.index(candidate)))

    fields: list[Field[CandidateReport]] = [
        Field("Changes", lambda each: each.summary),
        Field("Scenarios", lambda each: marked(each.tone, _status(each))),
        figure("Answered", lambda score: score.success_rate, percent),
        figure("Full", lambda score: score.full_rate, percent),
        figure("p95", lambda score: score.p95_ms, format_duration),
        figure("Cost", lambda score: score.mean_cost, money),
        Field("Worst case", _worst_case, ColumnKind.MINOR_NUMBER),
        Field("", button, ColumnKind.BUTTON),
    ]
    return replace(tabulate("candidates", [report.current, *shown], fields), folds=True)


def _worst_case(candidate: CandidateReport) -> str:
    worst = candidate.worst_case_ms
    return "no bound" if worst is None else format_duration(worst)


def _verdict(result: SearchResult, names: Sequence[str]) -> str:
    tried = counted(len(result.candidates), "candidate")
    if best := result.best:
        caveat = "" if best.is_confirmed else " It has not been tried on other seeds."
        if degraded := [names[number] for number in _more_degraded(best, result.current)]:
            caveat += (
                " It gives more degraded answers in "
                f"{listed(map(quoted, degraded[:_MOST_REASONS]), 'and')}; "
                "expect `min_full_rate` to limit those."
            )
        return f"The best of {tried} tried: {_summary(best)}.{caveat}"
    if result.current.passes:
        is_minimizing = result.criterion is not Criterion.CHANGES
        remark = (
            f", and none of {tried} tried passes with a lower {result.criterion}"
            if is_minimizing
            else ""
        )
        return f"Nothing needs to change: every scenario passes{remark}."
    nearest = min([result.current, *result.ranked[:1]], key=lambda each: each.distance)
    if nearest.is_confirmed is False:
        why = "passes on these seeds, but not on others, so it is on the edge of the objective"
    else:
        reports = map(_score_report, names, nearest.scores)
        failures = [
            f"{quoted(each.name)} ({_failure(each)})" for each in reports if each.passes is False
        ]
        verb = "leaves undecided" if _tone(nearest, result.current) is Tone.UNDECIDED else "fails"
        why = f"{verb} {listed(failures[:_MOST_REASONS], 'and')}"
    return f"None of {tried} tried passes. The nearest, {_summary(nearest)}, {why}."


def _failure(score: ScoreReport) -> str:
    return score.message or "; ".join(map(describe_mismatch, score.mismatches or ()))


def _search_notes(result: SearchResult) -> Iterator[str]:
    if any(
        score and score.is_dropped for each in result.ranked[:_MOST_SHOWN] for score in each.scores
    ):
        yield "~ marks the rough figures of a candidate that was dropped early."
    for reason, count in result.left_out.most_common(_MOST_REASONS):
        yield f"Left out {counted(count, 'candidate')}: {reason.removesuffix('.')}."
    if result.untried:
        yield (
            f"The search stopped at --max-candidates with {result.untried:,} more waiting, "
            "and one of those may be better."
        )
    for change in result.best.changes if result.best else ():
        if change.knob in (Knob.FALLBACK, Knob.GATEWAY, Knob.MODEL, Knob.MODELS) and change.value:
            stand_in = change.value[-1] if isinstance(change.value, tuple) else str(change.value)
            yield (
                f"Check that {quoted(stand_in)} can do the work of {quoted(change.agent)}: "
                "no dry run judges what an answer says."
            )
