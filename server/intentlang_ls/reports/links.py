"""Turns the locations of a plan into the links of a report."""

from pathlib import Path

from intentlang_ls.common.paths import relative
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.simulation.plan import Location


class Linker:
    """Spells paths from `folder`, which is that of the file that is run."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._paths: dict[Path, str] = {}

    def link(self, location: Location) -> SourceLink:
        path, line, column = location
        if path and path not in self._paths:
            self._paths[path] = relative(path, self._folder)
        return SourceLink(path=self._paths[path] if path else None, line=line, column=column)
