"""What the test of a scenario comes to, and which changes of that are regressions."""

from enum import StrEnum

from intentlang_ls.common.text import listed
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.simulation.assumptions import OBJECTIVES, PINS


class Verdict(StrEnum):
    """A status, with the two kinds of error told apart. The values say it of the old revision."""

    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "was undecided"
    CANNOT_RUN = "could not run"

    @classmethod
    def of(cls, report: ScenarioReport) -> "Verdict":
        if report.status is ScenarioStatus.ERROR:
            return cls.UNDECIDED if report.undecided else cls.CANNOT_RUN
        return cls(report.status)


def has_regressed(before: ScenarioReport, after: ScenarioReport) -> bool:
    """Returns whether a scenario that could run has a new verdict that is not a pass.

    A failure that becomes undecided is not mended: an assumption only hides it.
    """
    was, now = Verdict.of(before), Verdict.of(after)
    return was is not Verdict.CANNOT_RUN and now not in (was, Verdict.PASSED)


def verdict_now(report: ScenarioReport) -> str:
    match Verdict.of(report):
        case Verdict.PASSED:
            return "now passes"
        case Verdict.FAILED:
            return f"now fails: {'; '.join(map(describe_mismatch, report.mismatches or ()))}"
        case Verdict.UNDECIDED:
            return f"is now undecided on {_undecided_keys(report)}"
        case Verdict.CANNOT_RUN:
            return f"cannot run now: {'; '.join((report.message or '').splitlines())}"


def verdict_change(before: ScenarioReport, after: ScenarioReport) -> str:
    """Says what became of the verdict, even if that is the same."""
    was = Verdict.of(before)
    if was is not Verdict.of(after):
        return f"{was}, and {verdict_now(after)}"
    if was is Verdict.UNDECIDED:
        return f"is still undecided on {_undecided_keys(after)}"
    return {Verdict.PASSED: "still passes", Verdict.FAILED: "still fails"}.get(
        was, "still cannot run"
    )


def deciding_assumptions(report: ScenarioReport) -> list[AssumptionReport]:
    """Returns the assumptions that leave a scenario undecided."""
    measured = ((OBJECTIVES | PINS)[key] for key in report.undecided or ())
    open_quantities = {str(each.name).lower() for quantities in measured for each in quantities}
    return [x for x in report.assumptions or () if open_quantities.intersection(x.affects)]


def _undecided_keys(report: ScenarioReport) -> str:
    return listed(report.undecided or (), "and")
