"""Finds the settings of a file: `intentlang.toml`, or `[tool.intentlang]` in `pyproject.toml`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.rules.engine import DEFAULT_LEVELS, Levels
from intentlang_ls.scenario.breaker_limits import BreakerLimits
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.workspace.diff_thresholds import DiffThresholds
from intentlang_ls.workspace.file_system import DISK, FileSystem
from intentlang_ls.workspace.patterns import Patterns

FILE_NAMES = ("intentlang.toml", "pyproject.toml")


@dataclass(frozen=True)
class Settings:
    """The settings that hold in a folder. Those without a path are the defaults."""

    path: Path | None = None
    exclude: Patterns | None = None
    levels: Levels = field(default_factory=lambda: DEFAULT_LEVELS)
    breakers: BreakerLimits = field(default_factory=BreakerLimits)
    diff: DiffThresholds = field(default_factory=DiffThresholds)
    # The agents and attributes that `tune` leaves alone.
    freeze: tuple[str, ...] = ()
    # What the project deploys on, or None where it does not say.
    runtime: RuntimeName | None = None
    # The Markdown files that `check` finds in a folder.
    include: Patterns | None = None


def _parse(path: Path, text: str) -> Settings | None:
    # The TOML reader is slow to import, and many runs find no settings.
    from intentlang_ls.workspace.settings_file import read_settings_table

    table = read_settings_table(path, text)
    if table is None:
        return None
    exclude = Patterns(path.parent, table.exclude) if table.exclude else None
    include = Patterns(path.parent, table.include) if table.include else None
    levels = {**DEFAULT_LEVELS, **table.rules}
    return Settings(
        path, exclude, levels, table.breakers, table.diff, table.tune.freeze, table.runtime, include
    )


def _is_present(file_system: FileSystem, path: Path) -> bool:
    """Returns whether there is a file or a link at the path.

    A link that leads nowhere, as into a submodule that was not fetched, is to be reported.
    """
    return file_system.is_file(path) or file_system.is_link(path)


def _settings_in(file_system: FileSystem, folder: Path) -> Settings | None:
    own, shared = (folder / name for name in FILE_NAMES)
    if _is_present(file_system, own):
        return _parse(own, file_system.read_text(own))
    # A mistake in a `pyproject.toml` that does not mention us is none of our business.
    if file_system.is_file(shared) and "intentlang" in (text := file_system.read_text(shared)):
        return _parse(shared, text)
    return None


class SettingsFinder:
    """Finds and remembers the settings of each folder of one file system.

    A wrong settings file raises `UserError`. A `lenient` finder notes it in `problems` instead,
    and applies the defaults.
    """

    def __init__(self, file_system: FileSystem = DISK, *, lenient: bool = False) -> None:
        self.file_system = file_system
        self._lenient = lenient
        self._by_folder: dict[Path, Settings] = {}
        self.problems: dict[Path, UserError] = {}

    def for_folder(self, folder: Path) -> Settings:
        """Returns the nearest settings at or above `folder`."""
        if known := self._by_folder.get(folder):
            return known
        below = []
        for ancestor in folder, *folder.parents:
            found = self._by_folder.get(ancestor) or self._read(ancestor)
            below.append(ancestor)
            if found:
                break
        settings = found or Settings()
        self._by_folder.update(dict.fromkeys(below, settings))
        return settings

    def for_file(self, path: Path | None) -> Settings:
        return self.for_folder(path.parent) if path else Settings()

    def exclusions(self, folder: Path) -> list[Patterns]:
        """Returns the `exclude` of every settings file at or above `folder`."""
        return [each.exclude for each in self._all_above(folder) if each.exclude]

    def inclusions(self, folder: Path) -> list[Patterns]:
        """Returns the `include` of every settings file at or above `folder`."""
        return [each.include for each in self._all_above(folder) if each.include]

    def freezes(self, folder: Path) -> dict[Path, tuple[str, ...]]:
        """Returns the `tune.freeze` of every settings file at or above `folder`."""
        return {each.path: each.freeze for each in self._all_above(folder) if each.path}

    def is_excluded(self, path: Path, is_folder: bool = False) -> bool:
        """Returns whether any `exclude` above matches. A nested file cannot take one back."""
        return any(each.excludes(path, is_folder) for each in self.exclusions(path.parent))

    def is_read_only(self, path: Path) -> bool:
        """Returns whether a file is excluded, or is a link to one that is."""
        target = self.file_system.real_path(path)
        # A wrong settings file beside a link's target is no reason to refuse the link.
        lenient = SettingsFinder(self.file_system, lenient=True)
        return self.is_excluded(path) or (target != path and lenient.is_excluded(target))

    def import_scope(self, folder: Path) -> Path | None:
        """Returns the folder in which importers are looked for.

        That is the repository, or else the outermost folder with settings.
        """
        with_settings = (each.path.parent for each in self._all_above(folder) if each.path)
        return repository_root(folder, self.file_system) or min(with_settings, default=None)

    def project_root(self, folder: Path) -> Path | None:
        """Returns the nearest folder with settings or `.git`, where the history is stored."""
        settings = self.for_folder(folder).path
        roots = [repository_root(folder, self.file_system), settings and settings.parent]
        return max(filter(None, roots), key=lambda root: len(root.parts), default=None)

    def _all_above(self, folder: Path) -> Iterator[Settings]:
        """Yields the settings at or above `folder`, the nearest first."""
        while (settings := self.for_folder(folder)).path:
            yield settings
            folder = settings.path.parent.parent
            if folder == settings.path.parent:
                break

    def _read(self, folder: Path) -> Settings | None:
        try:
            return _settings_in(self.file_system, folder)
        except UserError as error:
            if not self._lenient:
                # A plain `UserError` can be sent back from a worker process.
                raise UserError(*error.messages) from None
            own, shared = (folder / name for name in FILE_NAMES)
            path = own if _is_present(self.file_system, own) else shared
            self.problems[path] = error
            return Settings(path)


def repository_root(folder: Path, file_system: FileSystem = DISK) -> Path | None:
    """Returns the nearest folder at or above `folder` that holds `.git`."""
    ancestors = folder, *folder.parents
    return next((each for each in ancestors if file_system.exists(each / ".git")), None)
