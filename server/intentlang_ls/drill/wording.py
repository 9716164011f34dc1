"""Words the results of a drill: what differed in one scenario, and the sum of them all."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from intentlang_ls.common.errors import UserError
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


def require_evidence(reports: Sequence[DrillReport]) -> None:
    """Raises `UserError` if the drill has shown nothing of the runtime, which is no pass."""
    played = [each for each in reports if each.observed]
    if not played:
        raise UserError("no scenario could be played, so nothing is known of the runtime")
    if not any(each.observed and each.observed.calls for each in played):
        raise UserError(
            f"no call reached the stand-in ({played[0].runtime_status}). The runtime must take its "
            "addresses from OPENAI_BASE_URL, ANTHROPIC_BASE_URL and OLLAMA_HOST."
        )
