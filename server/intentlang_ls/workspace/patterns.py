import re
from collections.abc import Iterable
from pathlib import Path


class Patterns:
    """Lines in the syntax of `.gitignore`, relative to a folder."""

    def __init__(self, folder: Path, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec  # many runs need none

        self._folder = folder
        self.invalid: list[str] = []
        valid = []
        for line in lines:
            try:
                GitIgnoreSpec.from_lines([line], backend="simple")
                valid.append(line)
            except (ValueError, re.error):
                self.invalid.append(line)
        self._spec = GitIgnoreSpec.from_lines(valid, backend="simple")

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """True if ignored, False if taken back by a `!` line, and None if no line matches."""
        if self._folder not in path.parents:
            return None
        name = path.relative_to(self._folder).as_posix()
        return self._spec.check_file(name + "/" * is_folder).include
