"""Finds byte-order marks and bare CR line ends, which the toolchain cannot read."""

from collections.abc import Iterator
from functools import partial

from intentlang_ls.model.program import Program
from intentlang_ls.model.source import BARE_CR, SourceFile, Span, bare_carriage_returns
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Rule
from intentlang_ls.syntax.document import Document
from intentlang_ls.syntax.tree import NEWLINE, Chunk

_EXAMPLE = 'package "support" version "1.0.0" lang "3.0"'
FILE_ENCODING = Rule(
    "file-encoding",
    Level.WARNING,
    finds="A file that is saved with a byte-order mark, or whose lines end with CR alone.",
    consequence="The toolchain rejects the mark. It takes a CR for a space, so a comment swallows "
    "all that follows it.",
    fixes="Remove the mark, or end the lines with a line feed. Safe, unless that changes a "
    "program that parses.",
    has_safe_fixes=True,
    bad=f"\ufeff{_EXAMPLE}",
    good=_EXAMPLE,
    stops_deployment=True,
)


@FILE_ENCODING.checks_file
def check_mark(program: Program, file: SourceFile) -> Iterator[Finding]:
    chunk = file.document.chunks[0]
    # Some editors pass the mark on as part of the text.
    mark = Span(file, chunk, 0, 1 if chunk.text.startswith("\ufeff") else 0)
    if file.has_bom or mark.text:
        fix = Fix("Remove the byte-order mark", [Edit(mark, "")], safe=True, removes_bom=True)
        yield Finding(
            mark,
            "This file is saved with a byte-order mark, which the toolchain rejects",
            "Save it as UTF-8 without one, or run `intentlang check --fix`.",
            fixes=lambda: [fix],
        )


@FILE_ENCODING.checks_chunk
def check_line_ends(file: SourceFile, chunk: Chunk) -> Iterator[Finding]:
    if chunk in file.chunks_with_bare_cr:
        first = next(bare_carriage_returns(chunk))
        line = Span(file, chunk, chunk.line_around(first)[0], first)
        yield Finding(
            line,
            "This line ends with CR alone, which the toolchain takes for a space, so a comment "
            "swallows the lines after it",
            "Save the file with LF or CRLF line ends.",
            fixes=partial(_line_feeds, line.between(0, len(chunk.text))),
        )


def _line_feeds(whole: Span) -> Iterator[Fix]:
    if "\n" not in whole.file.document.text.rstrip():
        mended, safe = BARE_CR.sub("\n", whole.text), True
    else:
        # Among proper line ends, a CR may be meant as a space or as part of a string.
        ends = set(bare_carriage_returns(whole.chunk))
        mended = BARE_CR.sub(lambda cr: "\n" if cr.start() in ends else cr[0], whole.text)
        safe = bool(whole.chunk.errors) or _reads_alike(whole.chunk, Document(mended).chunks)
    yield Fix("End the lines with a line feed", [Edit(whole, mended)], safe)


def _reads_alike(before: Chunk, after: list[Chunk]) -> bool:
    """Returns whether the text has the same tokens, and no error, with its line ends mended.

    A line end may split an attribute, or bring to life what a comment has swallowed.
    """

    def code(chunks: list[Chunk]) -> list[str]:
        return [token.text for each in chunks for token in each.tokens if token.kind != NEWLINE]

    return not any(each.errors for each in after) and code([before]) == code(after)
