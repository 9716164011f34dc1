"""Finds where a declaration with a syntax error ends, and where its unclosed strings do.

The grammar cannot tell, so the scan goes by lines. It stops before a line that looks like the
header of another declaration, judging by indentation and by the braces that are still open.
"""

import re
from collections.abc import Iterator

from intentlang_ls.syntax.lexer import lex
from intentlang_ls.syntax.table import DECLARATION_KEYWORDS, KEYWORDS
from intentlang_ls.syntax.tree import NEWLINE, STRING, UNCLOSED, WORD, Token

_NAME = r"""(?:"[^"\n]*+"|'[^'\n]*+'|[\w-]++)"""
_HEADER = re.compile(
    rf"""[ \t]*+(?:
        (?:{"|".join(sorted(DECLARATION_KEYWORDS))})[ \t]++{_NAME}\s*+\{{
      | state\s*+\{{
      | (?:package|import|plugin)[ \t]++"
      | (?:deploy|binding|type)[ \t]++{_NAME}[ \t]++(?:target|adapter|enum|list)[ \t]++["\[\w]
    )""",
    re.VERBOSE,
)
_INDENT = re.compile(r"[ \t]*+")
_LINE_OPENING = re.compile(r"\n[ \t]*+(\}|\w++)")
_AFTER_CLOSING_QUOTE = re.compile(r"[\s,\]})#]|//|\Z")
_BEFORE_OPENING_QUOTE = re.compile(r'[ \t]*+(?:[a-z_]++ )++[\[(]?"')
_CODE_AFTER_STRING = re.compile(r"(?<!\s)(?:[ \t]++[{}])*+(?:[ \t]++(?:#|//).*+)?\s*+\Z")


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def indentation(text: str, line_start: int) -> int:
    match = _INDENT.match(text, line_start)
    return len(match[0].expandtabs(4)) if match else 0


def depth_change(tokens: list[Token]) -> int:
    """Returns how many more braces the tokens open than they close."""
    texts = [token.text for token in tokens]
    return texts.count("{") - texts.count("}")


def is_header(text: str, line_start: int, lines: int = 2) -> bool:
    """Tells whether a declaration seems to start on this line. Its `{` may be on the next."""
    end = line_start - 1
    for _ in range(lines):
        end = line_end(text, end + 1)
    return _HEADER.match(text, line_start, end) is not None


def trim_to_first_line(tokens: list[Token]) -> int:
    """Leaves the comments and blank lines after a chunk to the next. Returns where it ends."""
    last = tokens[-1]
    last.text = last.value = last.text[: last.text.find("\n") + 1 or None]
    return last.end


class DeclarationExtent:
    """Holds the tokens of one broken declaration.

    A missing quote turns every later string inside out. So a string whose closing quote looks like
    an opening one is taken as unclosed: the first such ends at `first_suspect_end`, if that is
    given, and the others with their own line.
    """

    def __init__(self, text: str, start: int, first_suspect_end: int | None = None) -> None:
        self._text = text
        self._start = start
        self._first_suspect_end = first_suspect_end
        self._first_suspect: tuple[int, int] | None = None
        self.examined = start
        self.tokens = self._scan(nested_headers=True)
        next_line = start + self.tokens[-1].end
        self.followed_by_declaration = next_line == len(text) or is_header(text, next_line)

    def other_string_ends(self) -> list[int]:
        """Returns other places where the first suspect string may have been meant to end."""
        if self._first_suspect is None:
            return []
        text, (opening, closing) = self._text, self._first_suspect
        ends = [
            match.start()
            for match in _LINE_OPENING.finditer(text, opening, closing)
            if match[1] == "}" or match[1] in KEYWORDS
        ]
        ends = sorted({*ends[:2], *ends[-4:]})
        if closing == len(text) or not is_header(text, text.rfind("\n", 0, closing) + 1, lines=1):
            ends.append(closing)
        return ends

    def _review_string(self, token: Token) -> Token:
        text, opening = self._text, self._start + token.start
        closing = len(text) if token.kind == UNCLOSED else opening + len(token.text)
        self.examined = max(self.examined, closing)
        if token.kind == STRING and not _looks_inside_out(text, opening, closing):
            return token
        self._first_suspect = self._first_suspect or (opening, closing)
        if self._first_suspect_end is None or opening != self._first_suspect[0]:
            piece = _CODE_AFTER_STRING.sub("", text[opening : line_end(text, opening)], count=1)
            return Token(UNCLOSED, piece, token.start)
        if token.kind == STRING and self._first_suspect_end == closing:
            return token
        return Token(UNCLOSED, text[opening : self._first_suspect_end].rstrip(), token.start)

    def _lines(self) -> Iterator[tuple[int, list[Token]]]:
        """Yields where each line of code starts, and its tokens, including the line end."""
        line_start, line = self._start, []
        for token in lex(self._text, self._start, self._review_string):
            line.append(token)
            if token.kind == NEWLINE:
                end = self._start + token.end
                # A header is recognised by two lines.
                self.examined = max(self.examined, line_end(self._text, end) + 1)
                yield line_start, line
                line_start, line = end, []

    def _scan(self, nested_headers: bool) -> list[Token]:
        text = self._text
        tokens: list[Token] = []
        depth, own_indent, body_indent = 0, -1, -1
        is_environment = False
        first_nested_header = 0
        for line_start, line in self._lines():
            first, indent = line[0], indentation(text, line_start)
            if own_indent < 0:
                if first.kind != NEWLINE:
                    own_indent, is_environment = indent, first.text == "environment"
            elif is_header(text, line_start):
                body_indent = indent if body_indent < 0 else body_indent
                # An environment's blocks look like declarations, even to their indentation.
                flat = is_environment and body_indent <= own_indent and nested_headers
                overlay = flat and depth == 1 and first.text != "environment"
                if (depth <= 0 and not is_environment) or (indent <= own_indent and not overlay):
                    break
                first_nested_header = first_nested_header or len(tokens)
            elif (
                depth <= 0
                and indent <= own_indent
                and first.kind == WORD
                and tokens[-2].text == "}"
            ):
                break
            tokens += line
            depth += depth_change(line)
        if depth > 0 and first_nested_header:
            if not is_environment:
                return tokens[:first_nested_header]
            if body_indent <= own_indent and nested_headers:
                return self._scan(nested_headers=False)
        return tokens


def _looks_inside_out(text: str, opening: int, closing: int) -> bool:
    last_line = text.rfind("\n", opening, closing) + 1
    return last_line > 0 and (
        not _AFTER_CLOSING_QUOTE.match(text, closing)
        or _BEFORE_OPENING_QUOTE.fullmatch(text, last_line, closing) is not None
    )
