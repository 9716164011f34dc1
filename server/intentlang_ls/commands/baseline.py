"""Findings that a project has accepted for now, keyed so that they survive edits around them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from intentlang_ls.commands.baseline_file import (
    BaselineKey,
    baseline_text,
    entries_to_replace,
    read_entries,
)
from intentlang_ls.common.paths import relative
from intentlang_ls.reports.findings import FindingReport
from intentlang_ls.rules.engine import Levels
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.files import read_text
from intentlang_ls.workspace.output_guard import guard_output
from intentlang_ls.workspace.writer import update_text


class Baseline:
    """A baseline file that has been read, which tells new findings from accepted ones."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._accepted = _normalised(
            read_entries(read_text(path), path, known_rules_only=True), path
        )

    def new_findings(self, findings: Iterable[FindingReport]) -> list[FindingReport]:
        left, new = self._accepted.copy(), []
        for finding in findings:
            key = _key(finding, self._path)
            left[key] -= 1
            if left[key] < 0 or finding.code == SYNTAX_ERROR.name:
                new.append(finding)
        return new


def require_replaceable(path: Path) -> None:
    """Refuses another file, as when the name was forgotten in `--write-baseline *.ias`."""
    guard_output(path, "--write-baseline")
    entries_to_replace(read_text(path) if path.exists() else "", path)


def write_baseline(
    path: Path, findings: list[FindingReport], checked: Mapping[Path, Levels]
) -> list[FindingReport]:
    """Accepts `findings`, and returns the syntax errors, which a baseline cannot accept.

    `checked` has the levels that each file was checked with. An earlier entry stays unless its
    file is gone, or its rule has just been run on the whole of its file.
    """
    found = Counter(_key(each, path) for each in findings if each.code != SYNTAX_ERROR.name)
    syntax_errors = [each for each in findings if each.code == SYNTAX_ERROR.name]
    # A syntax error hides other findings, which are back once it is mended.
    damaged = {each.location.path for each in syntax_errors}
    levels = {_name(file, path): each for file, each in checked.items() if file not in damaged}

    def stays(key: BaselineKey) -> bool:
        if key.rule not in RULES:
            return False
        if key.path in levels:
            return levels[key.path][key.rule] is Level.OFF
        return not _is_gone(_file(key, path))

    def merge(text: str) -> str:
        present = _normalised(entries_to_replace(text, path), path)
        counts = found | Counter({key: count for key, count in present.items() if stays(key)})
        merged = baseline_text(counts)
        return merged.replace("\n", "\r\n") if "\r\n" in text else merged

    update_text(path, merge)
    return syntax_errors


def _key(finding: FindingReport, baseline: Path) -> BaselineKey:
    return BaselineKey(_name(finding.location.path, baseline), finding.declaration, finding.code)


def _name(file: Path, baseline: Path) -> str:
    """Returns the file's path from the baseline, though one of them is named through a link."""
    name = relative(file, baseline.parent)
    if not name.startswith("../") or not DISK.is_folder(file.parent):
        return name
    direct = relative(file.parent.resolve() / file.name, Path(os.path.realpath(baseline.parent)))
    return direct if direct.count("../") < name.count("../") else name


def _file(key: BaselineKey, baseline: Path) -> Path:
    return Path(os.path.normpath(baseline.parent / key.path))


def _normalised(entries: Counter[BaselineKey], baseline: Path) -> Counter[BaselineKey]:
    """Names the files of stored entries as `_name` does."""
    result: Counter[BaselineKey] = Counter()
    for key, count in entries.items():
        normalised = key._replace(path=_name(_file(key, baseline), baseline))
        result[normalised] = max(result[normalised], count)
    return result


def _is_gone(path: Path) -> bool:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:  # A folder that we may not look into may still hold the file.
        return False
    return False
