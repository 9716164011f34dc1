"""Builds edits that keep the layout and comments around them."""

import re
from itertools import count

from intentlang_ls.common.text import quoted
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.rule import Edit, Fix
from intentlang_ls.syntax.lexer import is_word
from intentlang_ls.syntax.table import KEYWORDS
from intentlang_ls.syntax.tree import Node, string_literal

_ONLY_COMMENT = re.compile(r"[ \t]*+(?:(?:#|//).*)?")


def indent_of(span: Span) -> str:
    line = span.chunk.text[slice(*span.chunk.line_around(span.start))]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _rest_of_line(span: Span) -> str:
    return span.chunk.text[span.end : span.chunk.line_around(span.end)[1]]


def _start_of_line(span: Span) -> str:
    return span.chunk.text[span.chunk.line_around(span.start)[0] : span.start]


def _ignore_comments(span: Span) -> list[int]:
    """Returns where this line's ignore comments start. No edit may make them apply to another."""
    directives = span.file.directives.get(span.chunk, ())
    return [each.start for each in directives if span.start in (each.covers or ())]


def _remove_with_comments(span: Span, comments: list[int]) -> Edit:
    text, line_around = span.chunk.text, span.chunk.line_around
    cuts = sorted([(span.start, span.end), *((each, line_around(each)[1]) for each in comments)])
    start = position = line_around(cuts[0][0])[0]
    end = text.find("\n", span.end) + 1 or len(text)
    rest = ""
    for cut_start, cut_end in [*cuts, (end, end)]:
        rest, position = rest + text[position:cut_start], cut_end
    lines = (line.rstrip() + "\n" for line in rest.split("\n") if line.strip())
    return Edit(span.between(start, end), "".join(lines))


def remove(span: Span) -> Edit:
    """Removes a span, and its line if nothing else is on it.

    The line's ignore comments go with it, and its other comments stay.
    """
    before, after = _start_of_line(span), _rest_of_line(span)
    start, end = span.start, span.end
    is_alone = not before.strip() and _ONLY_COMMENT.fullmatch(after)
    if is_alone and (comments := _ignore_comments(span)):
        return _remove_with_comments(span, comments)
    if before.strip() or after.strip():
        if before.strip():
            return Edit(span.between(start - len(before) + len(before.rstrip()), end), "")
        return Edit(span.between(start, end + len(after) - len(after.lstrip())), "")
    next_line = span.chunk.text.find("\n", end) + 1 or len(span.chunk.text)
    return Edit(span.between(start - len(before), next_line), "")


def insert_after(span: Span, attribute: str) -> Edit:
    """Inserts an attribute after a span, on its own line if the span has one."""
    rest = _rest_of_line(span)
    if _start_of_line(span).strip() or not _ONLY_COMMENT.fullmatch(rest):
        return Edit(span.between(span.end, span.end), f" {attribute}")
    end = span.end + len(rest)
    return Edit(span.between(end, end), f"\n{indent_of(span)}{attribute}")


def insert_before(span: Span, attribute: str) -> Edit:
    """Inserts an attribute before a span, and above the ignore comments of its line."""
    if _start_of_line(span).strip():
        return Edit(span.between(span.start, span.start), f"{attribute} ")
    top = span.chunk.line_around(min([span.start, *_ignore_comments(span)]))[0]
    start = top + len(indent_of(span.between(top, top)))
    return Edit(span.between(start, start), f"{attribute}\n{indent_of(span)}")


def add_declaration(after: Declaration, text: str) -> Edit:
    """Adds a declaration after another, changing its two-space indentation to that one's."""
    inner = after.node.children[-1:]
    if unit := indent_of(after.span(inner[0])) if inner else "":
        text = re.sub(r"(?m)^(?:  )+", lambda match: unit * (len(match[0]) // 2), text)
    end = len(after.chunk.text.rstrip("\r\n"))
    return Edit(after.name_span.between(end, end), f"\n\n{text}")


def rewrite_name(span: Span, node: Node, name: str) -> Edit:
    """Writes `name` over a name or a reference to it, bare where that was and can stay bare."""
    literal = string_literal(name)
    if node.kind in ("tool_mcp", "content"):
        return Edit(span, literal[1:-1])
    stays_bare = not span.text.startswith('"') and is_word(name) and name not in KEYWORDS
    return Edit(span, name if stays_bare else literal)


def replace_name(span: Span, node: Node, name: str) -> Fix:
    """Returns the fix that goes with a "Did you mean ...?" hint."""
    return Fix(f"Replace with {quoted(name)}", [rewrite_name(span, node, name)])


def unused_name(program: Program, kind: str, wanted: str) -> str:
    """Returns `wanted`, with a number after it if the program has that name already."""
    names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if not program.declares(kind, name))
