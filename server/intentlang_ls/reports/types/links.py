"""A place in a file that a report points to."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SourceLink:
    """A place, from 1. The path is from the program's folder, and null for an unsaved file."""

    path: str | None
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path or 'line'}:{self.line}"
