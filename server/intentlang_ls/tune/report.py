"""The result of `tune`, as JSON and as a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isinf
from typing import TypeVar

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import quoted
from intentlang_ls.reports.agentspec import agentspec_parts
from intentlang_ls.reports.assumptions import assumption_reports
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.parts import Apply, Cell, ColumnKind, Part, Sentence, Table, Verdict
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.tune.candidates import Candidate, SearchResult
from intentlang_ls.tune.report_types import CandidateReport, LossReport, ScoreReport, TuningReport
from intentlang_ls.tune.scores import Score
from intentlang_ls.tune.wording import Wording, spelt_value, summary

T = TypeVar("T")

_MOST_SHOWN = 8
_ROUGH = "~ marks the rough figures of a candidate that was stopped early."
_UNSETTLED = "An unsettled candidate needs more runs, which only a possible winner gets."


def tuning_report(
    result: SearchResult, names: Sequence[str], notes: list[str], objective: Sequence[str]
) -> TuningReport:
    """Returns the report of a search. `names` are those of the file's scenarios.

    `objective` has the keys that an unsaved scenario expects, and is empty for a saved file.
    """
    report_of = partial(_candidate_report, current=result.current, names=names)
    wording = Wording(result, names, objective)
    shown = (score for each in result.ranked[:_MOST_SHOWN] for score in each.scores)
    legend = [_ROUGH] if any(each and each.is_dropped for each in shown) else []
    if any(each.may_pass and not each.passes for each in result.ranked[:_MOST_SHOWN]):
        legend.append(_UNSETTLED)
    return TuningReport(
        current=report_of(result.current),
        best=report_of(result.best) if result.best else None,
        candidates=list(map(report_of, result.ranked)),
        yardstick=names[result.current.yardstick],
        left_out=dict(result.left_out),
        untried=result.untried,
        conflicts=wording.conflicts(),
        verdict=wording.verdict(),
        notes=[*legend, *wording.notes(), *notes],
    )


def tuning_parts(report: TuningReport, applicable: int = 0) -> Iterator[Part]:
    """Yields the candidates and the verdict. The first `applicable` candidates get a button."""
    yield _candidates_table(report, applicable)
    if len(report.current.scenarios) > 1:
        yield Sentence(f"The figures are those of {quoted(report.yardstick)}.")
    yield from map(Sentence, [*report.notes, *report.conflicts])
    yield Verdict(report.verdict, (report.best or report.current).tone)
    yield from agentspec_parts(report.on_agentspec)


def _candidate_report(
    candidate: Candidate, current: Candidate, names: Sequence[str]
) -> CandidateReport:
    return CandidateReport(
        changes={f"{each.agent}.{each.knob}": spelt_value(each) for each in candidate.changes},
        summary=summary(candidate),
        passes=candidate.passes,
        confirmed=candidate.is_confirmed,
        tone=_tone(candidate, current),
        mean_cost=candidate.mean_cost,
        p95_ms=candidate.p95_ms,
        worst_case_ms=None if isinf(candidate.worst_case_ms) else int(candidate.worst_case_ms),
        scenarios=list(map(_score_report, names, candidate.scores)),
        outdates=candidate.outdated or None,
    )


def _score_report(name: str, score: Score | None) -> ScoreReport:
    if score is None or score.problem:
        return ScoreReport(
            name=name, passes=False if score else None, message=score.problem if score else None
        )
    return ScoreReport(
        name=name,
        passes=None if score.is_open else score.passes,
        unsettled=score.is_open or None,
        dropped=score.is_dropped,
        requests=score.requests,
        success_rate=score.success_rate,
        full_rate=score.full_rate,
        p95_ms=score.p95_ms,
        mean_cost=score.mean_cost,
        mismatches=[] if score.is_open else list(score.mismatch_reports),
        message=" ".join(score.undecided) or None,
        undecided=(score.is_lost and bool(score.undecided)) or None,
        assumptions=assumption_reports(score.assumptions),
        losses=[LossReport(rate=x.rate, before=x.before, after=x.after) for x in score.losses]
        or None,
        stop_gaps=list(score.stop_gaps) or None,
    )


def _tone(candidate: Candidate, current: Candidate) -> Tone:
    if candidate.is_undecided or (candidate.may_pass and not candidate.passes):
        return Tone.UNDECIDED
    if not candidate.passes or candidate.is_confirmed is False:
        return Tone.BAD
    return Tone.DEGRADED if candidate.leans_on_stop_gaps(current) else Tone.GOOD


def _status(candidate: CandidateReport) -> str:
    if candidate.confirmed is False:
        return "fails on other seeds"
    if not candidate.passes:
        undecided = sum(bool(each.undecided) for each in candidate.scenarios)
        if failing := sum(each.passes is False for each in candidate.scenarios) - undecided:
            return f"{failing:,} failing"
        if candidate.tone is Tone.BAD:
            return "loses answers"
        return f"{undecided:,} undecided" if undecided else "unsettled"
    words = ["all pass" if len(candidate.scenarios) > 1 else "passes"]
    if candidate.tone is Tone.DEGRADED:
        words.append("degraded")
    if candidate.outdates:
        words.append(f"outdates {len(candidate.outdates):,} saved")
    return ", ".join(words)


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
