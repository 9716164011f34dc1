"""What a change does otherwise on AgentSpec's server, where no runtime is named."""

from collections.abc import Mapping
from dataclasses import replace

from intentlang_ls.common.progress import no_progress
from intentlang_ls.common.text import code, listed, quoted
from intentlang_ls.diff.differences import Answer, Difference, DiffReport, Item, Measure
from intentlang_ls.diff.plan_comparison import PlanComparison
from intentlang_ls.model.program import Program
from intentlang_ls.reports.agentspec import subject_report
from intentlang_ls.reports.links import Linker
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.planner import build_plan

_IGNORED = ("fallback", "max_retries", "on_error", "timeout", "delegate", "validate", "strategy")


def contrast_with_agentspec(
    old: Program, new: Program, subjects: Mapping[Subject, Subject], documented: list[Item]
) -> list[Item]:
    """Marks the documented items that change nothing there, and returns its own regressions.

    Those are warnings, since the documented runtime gives the exit status.
    """
    report = DiffReport()
    PlanComparison(old, new, subjects, report, RuntimeName.AGENTSPEC).run(no_progress)
    changed = {each.first.subject for lead in report.items for each in (lead, *lead.inheritors)}
    for item in documented:
        attributes = {each.attribute for each in item.causes}
        ignored = [code(each) for each in _IGNORED if each in attributes]
        if ignored and item.first.subject not in changed:
            because = f"it ignores {listed(ignored, 'and')}"
            item.on_agentspec = f"On AgentSpec this changes nothing: {because}."
    known = {
        _identity(change)
        for lead in documented
        for item in (lead, *lead.inheritors)
        for change in item.changes
        if change.is_regression
    }
    return [
        Item([replace(loss, detail=_message(new, loss))], item.causes)
        for item in report.regressions
        for loss in _healthy_losses(item)
        if _identity(loss) not in known
    ]


def _identity(change: Difference) -> object:
    return change.subject, change.case, change.after


def _healthy_losses(item: Item) -> list[Difference]:
    """Returns the first loss of an answer that needs no outage, as a warning.

    Nothing there survives an outage, so that is all that a change can cost.
    """
    losses = (x for x in item.changes if x.measure is Measure.CASE and "healthy" in x.case)
    return [
        replace(each, measure=Measure.ON_AGENTSPEC, is_regression=False, is_warning=True)
        for each in losses
    ][:1]


def _message(program: Program, loss: Difference) -> str:
    written = build_plan(program, [loss.subject], is_shallow=True)
    plan = RUNTIMES[RuntimeName.AGENTSPEC].plan_from(written)
    fate = "fails" if loss.after is Answer.NONE else "gets only a degraded answer"
    what = f"a healthy request to {loss.subject.kind} {quoted(loss.subject.name)} now {fate}"
    report = subject_report(plan, loss.subject, Linker(None))
    because = f": it {report.departures[0].reason}" if report else ""
    return f"On AgentSpec {what}{because}."
