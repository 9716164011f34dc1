"""Compares a revision with the working tree."""

from intentlang_ls.common.progress import Progress
from intentlang_ls.diff.differences import Difference, DiffReport, Item
from intentlang_ls.diff.program_comparison import ProgramComparison
from intentlang_ls.diff.scenario_comparison import ScenarioComparison
from intentlang_ls.diff.scope import Scope
from intentlang_ls.diff.sides import Sides
from intentlang_ls.diff.thresholds import raised_thresholds
from intentlang_ls.workspace.git_revision import GitRevision


def compare(scope: Scope, progress: Progress) -> DiffReport:
    """Compares each program that holds a file under the scope's paths, and its scenarios."""
    sides = Sides(GitRevision(scope.git, scope.commit), scope.git.root, scope.paths)
    report = DiffReport(problems=[*sides.new.problems])
    programs = ProgramComparison(sides, report)
    programs.run(progress)
    ScenarioComparison(sides, report, programs.broken).run(progress)
    report.items += raised_thresholds(sides)
    report.items = _merged(report.items)
    report.problems = list(dict.fromkeys(report.problems))
    return report


def _merged(items: list[Item]) -> list[Item]:
    """Merges the items that hold the same differences.

    An agent that several programs import is one item, with the inheritors of them all.
    """
    merged: dict[tuple[Difference, ...], Item] = {}
    for item in items:
        first = merged.setdefault(tuple(item.changes), item)
        inheritors = {tuple(each.changes): each for each in first.inheritors + item.inheritors}
        first.inheritors = list(inheritors.values())
    return list(merged.values())
