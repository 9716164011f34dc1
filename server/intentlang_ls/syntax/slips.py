"""Recognises slips: the usual syntax mistakes, such as wrong quotes or `=` after an attribute.

Each recogniser takes an error site, and returns what to say and what the author meant, or None.
Recovery takes the first slip, in the order of `_SLIPS`, whose tokens the grammar accepts.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from intentlang_ls.common.spelling import nearest
from intentlang_ls.common.text import code, listed, with_article
from intentlang_ls.syntax.certainty import (
    are_quotes,
    is_only_separator,
    is_whole_value,
    may_be_prose,
)
from intentlang_ls.syntax.error_site import ErrorSite
from intentlang_ls.syntax.lexer import MAX_NESTING, foreign_character, lex
from intentlang_ls.syntax.table import KEYWORDS
from intentlang_ls.syntax.tree import (
    FLOAT,
    INT,
    MISQUOTED,
    NEWLINE,
    NUMERAL,
    STRAY,
    STRING,
    TOO_DEEP,
    UNCLOSED,
    WORD,
    ParseError,
    Repair,
    Token,
)

_BARE_VALUE = re.compile(r'((?:[^\s,;\[\](){}"]|[,;](?=\w))++)("?)')
_BARE_LIST_ITEM = re.compile(r'([^\s,;\[\](){}"]++)("?)')
# An apostrophe ends a string in single quotes too early for the lexer.
_TO_LAST_QUOTE = re.compile(r"""['‘](?:[^'’\n]|(?<=\w)['’](?=\w)|(?<=\\)')*+['’]""")
_END_OF_VALUE = re.compile(r"[ \t\r]*+(?:[\n,;\]){}#]|//|\Z)|[ \t]++(?:version|lang|target|when)\b")
_REQUOTED = {'"': '\\"', "\\": "\\\\", "\\'": "'"}
_STRINGS = STRING, MISQUOTED
_OPERATORS = {"&&": "and", "||": "or", "!": "not", "=": "=="}
_DESCRIPTIONS = {
    STRING: "a string in double quotes",
    WORD: "a name",
    FLOAT: "a number",
    INT: "a whole number",
}


class Slip(NamedTuple):
    """A recognised mistake, with the tokens that the author meant."""

    error: ParseError
    # These tokens are parsed in place of those from the error up to the index `resume`.
    meant: list[Token]
    resume: int


def _string_up_to(site: ErrorSite, end: int, error: ParseError) -> Slip:
    """Reads all from the site's token to `end` as one string."""
    resume = site.at
    while site.tokens[resume].start < end and site.tokens[resume].kind != NEWLINE:
        resume += 1
    start = site.token.start
    return Slip(error, [Token(STRING, site.text[start:end], start)], resume)


def _unclosed_string(site: ErrorSite) -> Slip | None:
    token = site.token
    if token.kind != UNCLOSED:
        return None
    if token.text == '"' and site.item and (bare := site.item[-1]).end == token.start:
        repair = Repair("Open the string", bare.start, bare.start, '"', safe=False)
        message = "This quote closes a string that was never opened"
        return Slip(site.error(message, 'Add `"` where it starts.', repair), [], site.at + 1)
    if re.fullmatch(r'"[^“”„\n]*(?<!\\)”', token.text):
        repair = Repair("Close the string", token.end - 1, token.end, '"', safe=True)
    else:
        repair = Repair("Close the string", token.end, token.end, '"', safe=False)
    end = token.start + len(token.text.partition("\n")[0].rstrip())
    error = ParseError(
        token.start, end, "This string is never closed", 'Add `"` where it ends.', repair
    )
    return Slip(error, [Token(STRING, token.text, token.start)], site.at + 1)


def _wrong_quotes(site: ErrorSite) -> Slip | None:
    token = site.token
    if token.kind != MISQUOTED:
        return None
    if site.item and site.item[-1].end == token.start and site.item[-1].kind == WORD:
        return None  # an apostrophe
    whole = _TO_LAST_QUOTE.match(site.text, token.start)
    end = max(token.end, whole.end()) if whole else token.end
    written = site.text[token.start + 1 : end - 1]
    inside = re.sub(r'\\.|["\\]', lambda match: _REQUOTED.get(match[0], match[0]), written)
    safe = end == token.end and are_quotes(site)
    repair = Repair("Use double quotes", token.start, end, f'"{inside}"', safe)
    message, advice = "Strings take straight double quotes", f"Write {code(repair.text)}."
    return _string_up_to(site, end, ParseError(token.start, end, message, advice, repair))


def _foreign_operator(site: ErrorSite) -> Slip | None:
    token = site.token
    if token.kind != STRAY or token.text not in _OPERATORS or not site.in_expression:
        return None
    if site.item and site.item[-1].text in ("respond", "when") and token.text == "=":
        return None
    meant = _OPERATORS[token.text]
    before = "" if site.text[token.start - 1] in " \t\n(" else " "
    after = "" if site.text[token.end : token.end + 1].isspace() else " "
    # `not` binds more loosely than `!` would, and `=` may be half of `<=` or `>=`.
    safe = token.text in ("&&", "||") and not may_be_prose(site)
    repair = site.replacing(f"Replace with `{meant}`", before + meant + after, safe=safe)
    error = site.error(f"IntentLang has no `{token.text}`", f"Write `{meant}`.", repair)
    return Slip(error, [Token(WORD, token.text, token.start)], site.at + 1)


def _needless_separator(site: ErrorSite) -> Slip | None:
    token = site.token
    if token.text not in ("=", ":", ",", ";") or not site.item:
        return None
    following = site.tokens[site.at + 1]
    if token.text in ",;" and not site.stack.after(following):
        return None
    ends_line = following.kind == NEWLINE
    start, end = site.item[-1].end, token.end if ends_line else following.start
    title, safe = f"Remove the `{token.text}`", is_only_separator(site)
    # Punctuation inside a sentence is the author's text, which no guess should drop.
    is_text = may_be_prose(site) and not (safe or ends_line)
    repair = None if is_text else Repair(title, start, end, "" if ends_line else " ", safe)
    message = f"No `{token.text}` goes after {code(site.item[-1].text)}"
    advice = "Put the text in double quotes." if is_text else "Remove it: a space is enough."
    return Slip(site.error(message, advice, repair), [], site.at + 1)


def _value_cut_short(site: ErrorSite) -> Slip | None:
    """Recognises a bare value such as a URL, of which the grammar takes only the first word."""
    if not site.item or site.in_expression or not site.stack.allows("}"):
        return None
    word = site.item[-1]
    if word.kind != WORD or word.text in KEYWORDS or word.end != site.token.start:
        return None
    bare = _bare_value(site, word.start)
    if site.token.kind == NEWLINE or not bare or len(bare[1]) <= len(word.text) + 1:
        return None
    error = _needs_quotes(bare, safe=False)
    return _string_up_to(site, bare.end(), error)._replace(meant=[])


def _needless_quotes(site: ErrorSite) -> Slip | None:
    token = site.token
    if token.kind != STRING or not site.item:
        return None
    bare, *rest = lex(token.text[1:-1])
    if bare.text != token.text[1:-1] or not rest or bare.kind not in (WORD, INT, FLOAT):
        return None
    repair = site.replacing("Remove the quotes", bare.text, safe=True)
    message = f"The value of {code(site.item[-1].text)} takes no quotes"
    error = site.error(message, f"Write {code(bare.text)}.", repair)
    kind = bare.text if bare.text in ("true", "false") else bare.kind
    return Slip(error, [Token(kind, token.text, token.start)], site.at + 1)


def _misspelt_keyword(site: ErrorSite) -> Slip | None:
    token = site.token
    if token.kind != WORD:
        return None
    meant = nearest(token.text, KEYWORDS.intersection(site.stack.expected()))
    if meant is None:
        return None
    repair = site.replacing(f"Replace with `{meant}`", meant, safe=False)
    if token.text.startswith(meant) and site.tokens[site.at + 1].kind == NEWLINE:
        spaced = f"{meant} {token.text.removeprefix(meant)}"
        repair = site.replacing(f"Replace with {code(spaced)}", spaced, safe=False)
    error = site.error(general_error(site).message, f"Did you mean {code(repair.text)}?", repair)
    return Slip(error, [Token(meant, token.text, token.start)], site.at + 1)


def _missing_quotes(site: ErrorSite) -> Slip | None:
    if not site.item or site.in_expression or site.token.kind in (NEWLINE, STRING):
        return None
    previous, start = site.item[-1], site.token.start
    if previous.end == start and previous.kind not in ("[", "(", ","):
        return None
    if not (bare := _bare_value(site, start)):
        return None
    error = _needs_quotes(bare, safe=is_whole_value(site, bare[1], bare.end()))
    return _string_up_to(site, bare.end(), error)


def _bare_value(site: ErrorSite, start: int) -> re.Match[str] | None:
    pattern = _BARE_LIST_ITEM if site.stack.allows("]") else _BARE_VALUE
    bare = pattern.match(site.text, start)
    if not bare or "\\" in bare[0] or not _END_OF_VALUE.match(site.text, bare.end()):
        return None
    return bare


def _needs_quotes(bare: re.Match[str], *, safe: bool) -> ParseError:
    repair = Repair("Add the quotes", bare.start(), bare.end(), f'"{bare[1]}"', safe)
    message = f"{code(bare[1])} needs double quotes here"
    return ParseError(bare.start(), bare.end(), message, f"Write {code(repair.text)}.", repair)


def _broken_list(site: ErrorSite) -> Slip | None:
    if site.token.kind != NEWLINE or site.in_expression or not site.stack.allows("]"):
        return None
    bracket = next(token for token in reversed(site.item) if token.kind == "[")
    end = site.at
    while end < len(site.tokens) - 1 and site.tokens[end].kind in (*_STRINGS, ",", NEWLINE):
        end += 1
    if site.tokens[end].kind != "]":
        at = site.item[-1].end
        repair = Repair("Close the list", at, at, "]", safe=False)
        message = "This list is never closed"
        error = ParseError(
            bracket.start, bracket.end, message, "Add `]` after its last item.", repair
        )
        return Slip(error, [Token("]", "", at)], site.at)
    rest = site.tokens[site.at : end + 1]
    items = [t.text for t in [*site.item, *rest] if t.kind in _STRINGS and t.start > bracket.start]
    # Joining the lines would lose any comments among them.
    has_comments = any(token.kind == NEWLINE and token.text.strip() for token in rest)
    one_line = f"[{', '.join(items)}]"
    joined = Repair("Join the lines", bracket.start, rest[-1].end, one_line, safe=True)
    message, advice = "A list must stay on one line", "Put `[`, the items and `]` on one line."
    error = ParseError(
        bracket.start, bracket.end, message, advice, None if has_comments else joined
    )
    meant = [Token(STRING, t.text, t.start) if t.kind == MISQUOTED else t for t in rest]
    return Slip(error, [token for token in meant if token.kind != NEWLINE], end + 1)


def _broken_line(site: ErrorSite) -> Slip | None:
    if site.token.kind != NEWLINE or not site.item or site.at + 1 == len(site.tokens):
        return None
    following, last = site.tokens[site.at + 1], site.item[-1]
    if following.kind in (WORD, "}") or not site.stack.after(following):
        return None
    repair = Repair("Join the lines", last.end, following.start, " ", safe=False)
    message = f"{code(following.text)} must stand on the same line as {code(last.text)}"
    error = site.error(message, "Join the two lines.", None if site.token.text.strip() else repair)
    return Slip(error, [following], site.at + 2)


_SLIPS: tuple[Callable[[ErrorSite], Slip | None], ...] = (
    _unclosed_string,
    _wrong_quotes,
    _foreign_operator,
    _value_cut_short,
    _needless_separator,
    _needless_quotes,
    _misspelt_keyword,
    _missing_quotes,
    _broken_list,
    _broken_line,
)


def possible_slips(site: ErrorSite) -> Iterator[Slip]:
    return filter(None, (recognise(site) for recognise in _SLIPS))


def general_error(site: ErrorSite) -> ParseError:
    """Returns the error for a token that is none of the usual slips."""
    token, previous = site.token, site.item[-1] if site.item else None
    if token.kind == TOO_DEEP:
        return site.error(f"Blocks are nested more than {MAX_NESTING} deep", "Flatten them.")
    if slip := _unclosed_string(site):
        return slip.error._replace(repair=None)
    if previous and previous.kind == STRING and previous.end == token.start and token.text.strip():
        advice = (
            'A quote is missing before it, or a quote inside the string needs writing as `\\"`.'
        )
        return site.error(f"{code(token.text)} stands outside the string", advice)
    if site.text.startswith("/*", token.start):
        return site.error("There are no block comments", "Start each line with `#` or `//`.")
    if token.text[:1] in ("'", "’") and previous and previous.end == token.start:
        return site.error(
            "An apostrophe needs a string around it", "Put the text in double quotes."
        )
    if token.kind == STRAY:
        shown = code(token.text) if token.text.isascii() and token.text.isprintable() else None
        name = shown or f"The character U+{ord(foreign_character(token.text) or token.text[0]):04X}"
        return site.error(
            f"{name} is allowed only in strings and comments", "Remove or replace it."
        )
    options = site.stack.expected()
    keywords = [code(kind) for kind in options if kind in KEYWORDS]
    if "}" in options or (not site.block and "agent" in options):
        block = f"{with_article(site.block)} block" if site.block else "a file"
        what = "an attribute of" if site.block else "a declaration in"
        if token.kind == WORD:
            message = f"{code(token.text)} is not {what} {block}"
        else:
            message = f"{code(token.text)} cannot stand here in {block}"
        return site.error(message, f"Expected {listed(keywords)}." if keywords else "Remove it.")
    wanted = [text for kind, text in _DESCRIPTIONS.items() if kind in options]
    if FLOAT in options:
        wanted.remove(_DESCRIPTIONS[INT])
    marks = [code(kind) for kind in options if kind in ("{", "[", "]", "(", ")", ":")]
    choices = ["`{`"] if site.in_expression else [*wanted, *keywords, *marks]
    after = f" after {code(previous.text)}" if previous else ""
    found = "the end of the line" if token.kind == NEWLINE else code(token.text or token.kind)
    advice = "It is too large." if token.text.isdigit() and INT in options else ""
    if token.kind == NUMERAL:
        advice = "A number has at most one `.`, and a `-` only in front."
    return site.error(f"Expected {listed(choices)}{after}, found {found}", advice)
