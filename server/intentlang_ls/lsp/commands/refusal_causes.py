"""Says why a scenario cannot run, for a test view, which shows only a message's start in line."""

from dataclasses import dataclass
from pathlib import Path

from intentlang_ls.commands.dry_run import BrokenProgram
from intentlang_ls.common.config.origin import InvalidInput
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import counted, markdown_text


@dataclass(frozen=True)
class Cause:
    """One reason in Markdown, which links to its place, and the scenario file's line for it."""

    text: str
    line: int


def causes_of(error: UserError, file: Path, line: int) -> list[Cause]:
    """`line` is that of the scenario, which stands in for a place in another file."""
    if isinstance(error, BrokenProgram) and (span := error.findings[0].span).file.path:
        row, column = span.range.start
        place = _link(span.file.path, row + 1, column + 1)
        count = counted(len(error.findings), "error")
        text = f"{_sentence(error.findings[0].message)} See {place}. The program has {count}."
        return [Cause(text, line)]
    if not isinstance(error, InvalidInput):
        return [Cause(_sentence(each), line) for each in error.messages]
    causes = []
    for origin, message in error.mistakes:
        path, own_line = absolute(origin.input.name), origin.line or 1
        text = f"{_sentence(message)} See {_link(path, own_line, 1)}."
        causes.append(Cause(text, own_line if path == file else line))
    return causes


def _sentence(message: str) -> str:
    return markdown_text(message if message.endswith((".", "?")) else f"{message}.")


def _link(path: Path, line: int, column: int) -> str:
    return f"[{markdown_text(f'{relative(path)}:{line}')}]({path.as_uri()}#L{line},{column})"
