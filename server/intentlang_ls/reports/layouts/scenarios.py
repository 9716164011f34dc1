"""Lays out the test of a stored scenario, for an editor's test view or a review."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from intentlang_ls.common.text import counted
from intentlang_ls.reports.agentspec import agentspec_parts, basis_parts
from intentlang_ls.reports.assumptions import assumed, other_notes
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.layouts.forecasts import (
    answers_table,
    causes_table,
    cost_parts,
    time_figures,
)
from intentlang_ls.reports.layouts.objectives import checks_table, verdict_tone
from intentlang_ls.reports.layouts.traces import ending_parts, shown_events, step_item, trace_table
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.parts import ItemList, ListItem, Part, Section, Sentence, Verdict
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.reports.types.tones import MARKS, Tone


def scenario_parts(report: ScenarioReport) -> Iterator[Part]:
    remark = "" if report.undecided else scenario_remark(report)
    status = ", ".join(filter(None, [f"{report.name}: {status_word(report)}", remark]))
    yield Verdict(status, status_tone(report))
    yield from deciding_parts(report)
    yield from agentspec_parts(report.on_agentspec)
    yield from _judged_parts(report)
    if not report.checks:
        return
    if forecast := report.forecast:
        yield Verdict(forecast.verdict, forecast.tone)
        yield answers_table(forecast)
        if forecast.causes:
            yield causes_table(forecast.causes)
        yield from time_figures(forecast)
        yield from cost_parts(forecast)
    yield from _mismatch_parts(report)
    yield from _run_parts(report)
    yield from _caveats(report)
    yield from basis_parts(report.runtime)


def review_parts(reports: Mapping[str, Sequence[ScenarioReport]]) -> Iterator[Part]:
    """Yields a page for a review of the scenarios of each file, by the file's name."""
    every = [each for of_file in reports.values() for each in of_file]
    yield Verdict(tally(every) or "No scenario was run.", Tone.PLAIN)
    for name, of_file in reports.items():
        yield Section(name, list(map(_review_section, of_file)))
    for runtime in {each.runtime for each in every}:
        yield from basis_parts(runtime)


def _review_section(report: ScenarioReport) -> Section:
    tone = status_tone(report)
    parts: list[Part] = [Verdict(f"{MARKS[tone]} {status_word(report)}", tone)]
    parts += deciding_parts(report)
    if report.forecast:
        parts.append(Sentence(report.forecast.verdict))
    parts += agentspec_parts(report.on_agentspec)
    return Section(report.name, [*parts, *_judged_parts(report), *_caveats(report)])


def _judged_parts(report: ScenarioReport) -> Iterator[Part]:
    if report.checks:
        yield checks_table(report.checks)
    yield from map(Sentence, report.message.split("\n") if report.message else ())
    yield from map(Sentence, report.sampling or ())


def _caveats(report: ScenarioReport) -> Iterator[Part]:
    assumptions = report.assumptions or []
    yield from (Sentence(f"warning: {each}") for each in report.warnings or ())
    yield from (Sentence(f"note: {each}") for each in other_notes(report.notes or (), assumptions))
    yield from (Sentence(assumed(each)) for each in assumptions)


def status_word(report: ScenarioReport) -> str:
    if report.undecided:
        return "undecided"
    return "could not run" if report.status is ScenarioStatus.ERROR else str(report.status)


def status_tone(report: ScenarioReport) -> Tone:
    return verdict_tone(report.status is ScenarioStatus.PASSED, bool(report.undecided))


def tally(reports: Iterable[ScenarioReport]) -> str:
    """Counts the scenarios by how their tests ended, as in "5 passed, 1 undecided."."""
    counts = Counter(map(status_word, reports))
    words = "passed", "failed", "undecided", "could not run"
    return (
        ", ".join(f"{counts[each]:,} {each}" for each in words if counts[each]) + "."
        if counts
        else ""
    )


def failure_parts(report: ScenarioReport) -> Iterator[Part]:
    """Yields the deciding step, what was expected in vain, and the run. A pass has none."""
    # VS Code shows the first line beside the scenario, where a list item's link stays raw Markdown.
    lead = [step.text] if (step := deciding_step(report)) else []
    lead += [each.text for each in _mismatch_parts(report)]
    if lead:
        yield Sentence(". ".join(lead))
    yield from _run_parts(report)


def deciding_step(report: ScenarioReport) -> ListItem | None:
    if report.result is None or report.deciding_event is None:
        return None
    lead = "One run was decided" if report.forecast else "Decided"
    return step_item(lead, report.result.events, report.deciding_event)


def deciding_parts(report: ScenarioReport) -> Iterator[ItemList]:
    if step := deciding_step(report):
        yield ItemList([step])


def _mismatch_parts(report: ScenarioReport) -> Iterator[Sentence]:
    if report.mismatches:
        yield Sentence("; ".join(map(describe_mismatch, report.mismatches)))


def _run_parts(report: ScenarioReport) -> Iterator[Part]:
    if trace := report.result:
        yield Sentence(f"The run with seed {report.seed}:")
        yield trace_table(shown_events(trace))
        yield from ending_parts(trace)


def scenario_remark(report: ScenarioReport) -> str:
    """Returns what a tick or a cross leaves unsaid, such as "5% degraded, 1 warning"."""
    if report.undecided:
        return status_word(report)
    remarks = []
    if report.degraded:
        share = f"{percent(report.forecast.degraded_rate)} " if report.forecast else ""
        remarks.append(f"{share}degraded")
    if report.warnings:
        remarks.append(counted(len(report.warnings), "warning"))
    if report.on_agentspec:
        remarks.append("otherwise on AgentSpec")
    return ", ".join(remarks)
