"""Formats files in memory. The caller decides whether to write the result or to show it."""

from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.syntax.document import Document
from intentlang_ls.syntax.fences import is_markdown
from intentlang_ls.syntax.formatter import format_document
from intentlang_ls.workspace.file_set import FileSet
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.writer import Rewrite


class FormatResult(NamedTuple):
    """A rewrite for each file that could be formatted, changed or not, and a line for the rest."""

    rewrites: list[Rewrite]
    problems: list[str]


def format_files(file_set: FileSet) -> FormatResult:
    result = FormatResult([], [])
    for path in file_set.paths:
        try:
            before = file_set.file_system.read_file(path)
            after = before if path in file_set.read_only else _formatted(path, before)
            result.rewrites.append(Rewrite(path, before, after))
        except UserError as error:
            result.problems.append(str(error))
    return result


def _formatted(path: Path, content: Content) -> Content:
    if is_markdown(path.name):
        raise UserError(f"{relative(path)}: Markdown is not formatted; `check` reads its blocks")
    try:
        return content._replace(text=format_document(Document(content.text)))
    except UserError as error:
        raise UserError(f"{relative(path)}: {error}") from None
