"""Words the results of a drill: what differed in one scenario, and the sum of them all."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from intentlang_ls.common.text import printable
from intentlang_ls.drill.report import side_by_side
from intentlang_ls.drill.report_types import DrillReport, DrillStatus
from intentlang_ls.drill.user_runtime import last_lines
from intentlang_ls.reports.parts import Table

_VERBS = {
    DrillStatus.AGREES: "agreed",
    DrillStatus.DIFFERS: "differed",
    DrillStatus.SKIPPED: "skipped",
}


def difference_lines(report: DrillReport, render: Callable[[Table], str]) -> Iterator[str]:
    """Yields why a scenario differs, both sides' calls, and the end of the runtime's output."""
    assert report.reason and report.predicted and report.observed
    yield f"{printable(report.reason)}."
    yield from render(side_by_side(report.predicted, report.observed, report.parts_at)).split("\n")
    output = last_lines(report.output or "")
    lead_in = " The end of its output:" if output else ""
    yield f"Your runtime: {printable(report.runtime_status or '')}.{lead_in}"
    yield from map(printable, output)


def summary(reports: Sequence[DrillReport]) -> str:
    counts = Counter(each.status for each in reports)
    parts = (f"{counts[status]:,} {verb}" for status, verb in _VERBS.items() if counts[status])
    return f"{', '.join(parts)}."


def missing_evidence(reports: Sequence[DrillReport]) -> str | None:
    """Returns why the drill has shown too little of the runtime for a verdict, if it has."""
    played = [each for each in reports if each.observed]
    if not played:
        return "no scenario could be played, so nothing is known of the runtime"
    if not any(each.observed and each.observed.calls for each in played):
        return (
            f"no call reached the stand-in ({played[0].runtime_status}). The runtime must call "
            "OpenAI, Anthropic or Ollama, at OPENAI_BASE_URL, ANTHROPIC_BASE_URL or OLLAMA_HOST."
        )
    is_evidence = (each.faults_played or each.status is DrillStatus.DIFFERS for each in played)
    if any(each.has_faults for each in reports) and not any(is_evidence):
        return "no fault could be played, so nothing is known of how the runtime fails"
    return None
