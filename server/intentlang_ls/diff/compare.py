"""Compares a revision with the working tree."""

from collections.abc import Sequence
from pathlib import Path

from intentlang_ls.common.progress import Progress
from intentlang_ls.diff.differences import Change, DiffReport, Item
from intentlang_ls.diff.programs import ProgramComparison
from intentlang_ls.diff.scenarios import ScenarioComparison
from intentlang_ls.diff.sides import Sides
from intentlang_ls.workspace.file_system import FileSystem


def compare(
    revision: FileSystem, root: Path, paths: Sequence[Path], progress: Progress
) -> DiffReport:
    """Covers each program that holds a file under `paths`, in the repository at `root`."""
    sides = Sides(revision, root, paths)
    report = DiffReport(problems=[*sides.new.problems])
    programs = ProgramComparison(sides, report)
    programs.run(progress)
    ScenarioComparison(sides, report, programs.broken).run(progress)
    report.items = _merged(report.items)
    report.problems = list(dict.fromkeys(report.problems))
    return report


def _merged(items: list[Item]) -> list[Item]:
    """An agent that several programs import is one item, with the inheritors of them all."""
    merged: dict[tuple[Change, ...], Item] = {}
    for item in items:
        first = merged.setdefault(tuple(item.changes), item)
        inheritors = {tuple(each.changes): each for each in first.inheritors + item.inheritors}
        first.inheritors = list(inheritors.values())
    return list(merged.values())
