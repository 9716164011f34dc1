"""Turns the fixes of a block's findings into new texts of its Markdown file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.ide.actions import ignore_fixes
from intentlang_ls.model.source import Span
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Edit
from intentlang_ls.syntax.fences import FencedBlock, Marker, fenced_blocks
from intentlang_ls.workspace.markdown_blocks import BLOCK_WITHOUT_PACKAGE

_LINE_WITH_END = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class MarkdownFix(NamedTuple):
    """A fix, as the whole text that the Markdown has after it."""

    title: str
    markdown: str
    safe: bool = False


def markdown_fixes(markdown: str, block: FencedBlock, found: Diagnostic) -> Iterator[MarkdownFix]:
    """Yields a finding's fixes, except those that would reach beyond its block."""
    lines = _LINE_WITH_END.findall(markdown)
    fence = block.first_line - 1
    newline = lines[fence][len(lines[fence].rstrip("\r\n")) :]
    above = "".join(lines[: block.first_line])
    below = "".join(lines[fence + len(block.written) :]).removeprefix(block.written[-1])
    # A comment above a fence that starts a list item would be outside that item.
    if found.finding.message == BLOCK_WITHOUT_PACKAGE and lines[fence].startswith(block.margin):
        comment = f"{block.margin}<!-- {Marker.FRAGMENT} -->{newline}"
        marked = "".join([*lines[:fence], comment, *lines[fence:]])
        yield MarkdownFix("Mark the block as a fragment", marked)
    for fix in (*found.finding.fixes(), *ignore_fixes(found)):
        if any(each.span.file is not found.finding.span.file for each in fix.edits):
            continue
        code = _edited(block.text, fix.edits)
        fixed = above + newline.join(block.written_as(code)) + below
        if _code_at(fixed, block.first_line) == code.removesuffix("\n"):
            yield MarkdownFix(fix.title, fixed, fix.safe)


def _edited(text: str, edits: list[Edit]) -> str:
    """Applies edits to the text of the file that they are in."""
    pieces, end = [], 0
    for span, replacement in sorted(edits, key=lambda each: each.span.range):
        offset = _chunk_offset(span)
        pieces += [text[end : offset + span.start], replacement]
        end = offset + span.end
    return "".join([*pieces, text[end:]])


def _chunk_offset(span: Span) -> int:
    chunks = span.file.document.chunks
    return sum(len(each.text) for each in chunks[: chunks.index(span.chunk)])


def _code_at(markdown: str, first_line: int) -> str | None:
    blocks = (each for each in fenced_blocks(markdown) if each.first_line == first_line)
    return next((each.text.removesuffix("\n") for each in blocks), None)
