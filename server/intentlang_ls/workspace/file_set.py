"""Turns the paths on a command line into the files to work on and the project around them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from glob import glob
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.syntax.fences import is_markdown
from intentlang_ls.workspace.discovery import Discovery
from intentlang_ls.workspace.file_system import DISK, FileSystem
from intentlang_ls.workspace.importers import ImporterIndex
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore


class LoadedFiles(NamedTuple):
    """Parsed files, in a store that also holds their imports and importers."""

    sources: SourceStore
    files: dict[Path, SourceFile]
    # Each file that could not be read has one line here.
    problems: list[str]


class FileSet:
    """The files that one command works on."""

    def __init__(self, file_system: FileSystem = DISK, paths: Iterable[Path] = ()) -> None:
        self.file_system = file_system
        self.settings = SettingsFinder(file_system)
        self.paths = list(paths)
        # Each name or folder that could not be searched has one line here.
        self.problems: list[str] = []
        # A file is in `paths` once. These are its further names, such as links to it.
        self.other_names: dict[Path, list[Path]] = {}
        # These are links to excluded files, which are checked and never rewritten.
        self.read_only: set[Path] = set()
        # These were named, and left out because of `force_exclude`.
        self.excluded: list[Path] = []
        self._found_in: dict[Path, list[Path]] = {}

    @property
    def program_paths(self) -> list[Path]:
        return [each for each in self.paths if not is_markdown(each.name)]

    @property
    def markdown_paths(self) -> list[Path]:
        return [each for each in self.paths if is_markdown(each.name)]

    def add(
        self,
        names: Sequence[str],
        suffix: str = ".ias",
        *,
        force_exclude: bool = False,
        with_markdown: bool = False,
    ) -> None:
        """Adds the named files, whatever their suffix, and those found in the named folders.

        What is named counts even if the settings exclude it, unless `force_exclude` is set.
        `with_markdown` also finds the Markdown files that the settings include.
        """
        found: list[Path] = []
        # Whoever names what is excluded means it, through a link too.
        insisted_on: set[Path] = set()
        # A wrong settings file beside a link's target is no reason to refuse the link.
        lenient = SettingsFinder(self.file_system, lenient=True)
        for path in map(absolute, self._expand(names)):
            is_folder = self.file_system.is_folder(path)
            if force_exclude and _is_excluded(self.settings, path, is_folder):
                self.excluded.append(path)
                continue
            discovery = Discovery(self.settings, suffix, with_markdown=with_markdown)
            files = self._search(path, discovery) if is_folder else [path]
            found += files
            if not force_exclude and (
                not is_folder or _is_excluded(lenient, self.file_system.real_path(path), is_folder)
            ):
                insisted_on.update(files)
        # Links go first, so that a file's real name is its last.
        found.sort(key=self.file_system.is_link, reverse=True)
        names_of: defaultdict[Path, list[Path]] = defaultdict(list)
        for path in found:
            names_of[self.file_system.real_path(path)].append(path)
        for target, (*others, path) in names_of.items():
            if others:
                self.other_names[path] = others
            if target != path and path not in insisted_on and lenient.is_excluded(target):
                self.read_only.add(path)
        self.paths += sorted(each[-1] for each in names_of.values())

    def _search(self, folder: Path, discovery: Discovery) -> list[Path]:
        found = list(discovery.files(folder))
        self._found_in[folder] = [each for each in found if not is_markdown(each.name)]
        self.problems += discovery.problems
        return sorted(found)

    def _expand(self, names: Sequence[str]) -> Iterator[str]:
        """Expands patterns on the disk, as a shell does. Those of Windows leave that to us."""
        for name in names:
            if not {"*", "?"}.intersection(name) or self._is_present(absolute(name)):
                yield name
            elif matches := glob(name, recursive=True):  # noqa: PTH207 - It may be absolute.
                yield from matches
            else:
                self.problems.append(f"{name}: the pattern matches no file")

    def _is_present(self, path: Path) -> bool:
        return self.file_system.exists(path) or self.file_system.is_link(path)

    def project_files(self) -> list[Path]:
        """Returns these `.ias` files and every other one of the projects that they are in."""
        folders = {path.parent for path in self.program_paths}
        files = dict.fromkeys(self.program_paths)
        # A wrong settings file elsewhere in the project is no reason to refuse these files.
        discovery = Discovery(SettingsFinder(self.file_system, lenient=True))
        for root in sorted(filter(None, {self.settings.import_scope(each) for each in folders})):
            known = self._found_in.get(root)
            files.update(dict.fromkeys(discovery.files(root) if known is None else known))
        return list(files)

    def importers(self) -> ImporterIndex:
        index = ImporterIndex(self.file_system)
        for path in self.project_files():
            index.add(path)
        return index

    def load(
        self, paths: Sequence[Path], context: list[Path], selection: RuleSelection | None = None
    ) -> LoadedFiles:
        """Parses `paths`, and what can be read of `context`."""
        sources = SourceStore(self.settings, selection)
        files = {}
        problems = []
        for path in paths:
            try:
                files[path] = sources.add(path)
            except UserError as error:
                problems.append(str(error))
        sources.add_readable([path for path in context if path not in files])
        return LoadedFiles(sources, files, problems)


def _is_excluded(settings: SettingsFinder, path: Path, is_folder: bool) -> bool:
    if is_folder and any(each.empties(path) for each in settings.exclusions(path)):
        return True
    return settings.is_excluded(path, is_folder)


def load_programs(paths: list[Path], file_system: FileSystem = DISK) -> SourceStore:
    """Loads what can be read of these files and of those that import them."""
    file_set = FileSet(file_system, paths)
    sources = SourceStore(file_set.settings)
    sources.add_readable(file_set.importers().with_importers(paths))
    return sources
