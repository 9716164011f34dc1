"""Parses a declaration that has syntax errors, to one error for each bad line and a whole tree.

Recovery finds where the declaration ends (`extent`) and balances its braces (`braces`). It then
feeds the tokens to the parser one by one. A rejected token is repaired if it is a known slip
(`slips`); otherwise the rest of its line is skipped. The repaired tokens are built into nodes like
any others. Where an unclosed string could end in several places, the cheapest reading wins.
"""

from intentlang_ls.syntax.bad_lines import BadLines
from intentlang_ls.syntax.braces import balance
from intentlang_ls.syntax.builder import build
from intentlang_ls.syntax.certainty import LONG_TEXTS, is_lone_quote, values_that_may_go_on
from intentlang_ls.syntax.error_site import ErrorSite
from intentlang_ls.syntax.extent import DeclarationExtent, trim_to_first_line
from intentlang_ls.syntax.slips import general_error, possible_slips
from intentlang_ls.syntax.stack import EMPTY_STACK, Stack
from intentlang_ls.syntax.tree import NEWLINE, STRING, UNCLOSED, WORD, Chunk, ParseError, Token

_SLIPS_PER_LINE = 1000


def recover(text: str, start: int) -> tuple[Chunk, int]:
    """Returns the chunk at `start`, and the last offset that its parse depends on."""
    extent = DeclarationExtent(text, start)
    best, cost = _parse(text, start, extent)
    examined = extent.examined
    for string_end in extent.other_string_ends() if cost > 1 else ():
        other = DeclarationExtent(text, start, string_end)
        examined = max(examined, other.examined)
        chunk, other_cost = _parse(text, start, other)
        if other_cost < cost:
            best, cost = chunk, other_cost
    return best, examined


def _parse(text: str, start: int, extent: DeclarationExtent) -> tuple[Chunk, int]:
    """Returns the chunk and its cost, which counts what is wrong with this reading of the text."""
    tokens = extent.tokens
    source = text[start : start + trim_to_first_line(tokens)]
    balanced, brace_errors = balance(source, tokens)
    mender = _Mender(source, balanced)
    nodes = build(mender.mend(), one_chunk=False)[1] or []
    bad_lines = mender.bad_lines
    for declaration in nodes:
        for node in declaration.walk():
            node.broken = not node.braces and bad_lines.holds(node.start)
        bad_lines.mark_ambiguous(values_that_may_go_on(source, declaration))
    # Where it is unclear which string or block a line is in, so is what the line means.
    if mender.lost_quotes or mender.lost_braces or brace_errors:
        bad_lines.mark_all_ambiguous()
    errors = bad_lines.errors() + [e for e in brace_errors if not bad_lines.holds(e.start)]
    if not errors:
        # Braces inside an expression can make an error vanish when the lines are read alone.
        first = next(token for token in tokens if token.kind != NEWLINE)
        advice = "Look for a missing quote or brace."
        errors = [ParseError(first.start, first.end, "This declaration is never closed", advice)]
    errors.sort(key=lambda error: error.start)
    cost = len(errors) + bad_lines.silenced
    if not extent.followed_by_declaration:
        cost += 1
    return Chunk(source, tokens, nodes, tuple(errors)), cost


class _Mender:
    """Turns a declaration's tokens into ones that the grammar accepts."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self._text = text
        self._tokens = tokens
        self._index = 0
        self._stack = EMPTY_STACK
        self._accepted: list[Token] = []
        # When a line is given up, parsing goes back to just after the last line end or brace.
        self._checkpoint = 0, EMPTY_STACK
        self._blocks: list[str] = []
        self._given_up_until = -1
        self.bad_lines = BadLines(text)
        self.lost_quotes = False
        self.lost_braces = False

    def mend(self) -> list[Token]:
        while self._index < len(self._tokens):
            token = self._tokens[self._index]
            repeated = token.kind == NEWLINE and self._follows_line_end()
            if repeated or self._accept([token]):
                self._index += 1
            else:
                self._mend_token()
        if not self._is_between_items():
            self._open_missing_block()
        self._finish()
        return self._accepted

    def _follows_line_end(self) -> bool:
        return bool(self._accepted) and self._accepted[-1].kind == NEWLINE

    def _is_between_items(self) -> bool:
        return self._stack.is_at_top_level or self._stack.allows("}")

    def _accept(self, tokens: list[Token]) -> bool:
        """Takes all of `tokens` if the grammar allows them, and otherwise none."""
        stacks: list[Stack] = [self._stack]
        for token in tokens:
            if (stack := stacks[-1].after(token)) is None:
                return False
            stacks.append(stack)
        for token, self._stack in zip(tokens, stacks[1:], strict=True):
            opens = token.kind == "{" and not self._stack.allows("==")
            if opens:
                item = self._item()
                self._blocks.append(item[0].text if item and item[0].text.isidentifier() else "")
            elif token.kind == "}" and self._blocks:
                self._blocks.pop()
            self._accepted.append(token)
            if opens or token.kind == "}" or (token.kind == NEWLINE and self._is_between_items()):
                self._checkpoint = len(self._accepted), self._stack
        return True

    def _item(self) -> list[Token]:
        """Returns the tokens of the attribute or header that is being read."""
        return [t for t in self._accepted[self._checkpoint[0] :] if t.kind != NEWLINE and t.text]

    def _mend_token(self) -> None:
        token = self._tokens[self._index]
        block = (self._blocks[-1] or "nested") if self._blocks else ""
        site = ErrorSite(self._text, self._tokens, self._index, self._stack, self._item(), block)
        awaits_block = self._follows_line_end() and not self._is_between_items()
        if awaits_block and (token.kind == "}" or not site.in_expression):
            self._open_missing_block()
            return
        if self.bad_lines.slips_at(token.start) < _SLIPS_PER_LINE:
            for slip in possible_slips(site):
                if self._accept(slip.meant):
                    self.bad_lines.add(slip.error, self._tokens[max(slip.resume - 1, self._index)])
                    if not (slip.error.repair and slip.error.repair.safe):
                        self._note_lost_quotes([token])
                    self._index = slip.resume
                    return
        self._give_up(site)

    def _note_lost_quotes(self, unread: list[Token]) -> None:
        self.lost_quotes |= any(is_lone_quote(self._text, token) for token in unread)

    def _open_missing_block(self) -> None:
        """Supplies the `{` of a header that the next line does not continue with one."""
        if item := self._item():
            last = item[-1]
            message = f"Expected `{{` after this `{item[0].text}`"
            self.bad_lines.add(ParseError(last.start, last.end, message, "Open its block."), last)
            self.lost_braces = True
        at = item[-1].end if item else 0
        # At the top level the lines that follow are its attributes, with no braces around them.
        closing = [Token("}", "", at)] if self._blocks else []
        if not self._accept([Token("{", "", at), *closing]):
            self._roll_back()

    def _give_up(self, site: ErrorSite) -> None:
        """Skips the rest of the line. A block that it opens is kept if its header can be mended."""
        tokens, first = self._tokens, self._index - len(site.item)
        stop = self._index
        while tokens[stop].kind not in (NEWLINE, "}") and tokens[stop].text != "{":
            stop += 1
        # Prose that lost its quotes is one mistake, however many lines it has.
        looks_like_attribute = stop - first == 2 and tokens[first + 1].kind not in (WORD, UNCLOSED)
        prose = first == self._given_up_until and not (looks_like_attribute and site.block)
        self.bad_lines.add(
            general_error(site), tokens[stop - 1 if stop > self._index else stop], silent=prose
        )
        if tokens[stop].kind == "{" and site.item and self._complete([tokens[stop]]):
            self._index = stop + 1
            return
        end = self._end_of_item(stop)
        self._note_lost_quotes(tokens[self._index : end])
        self.lost_quotes |= tokens[first].text in LONG_TEXTS
        at = site.item[-1].end if site.item else 0
        endings = [Token(NEWLINE, "", at)], [Token("{", "", at), Token("}", "", at)]
        if site.block or not site.item or not any(map(self._complete, reversed(endings))):
            self._roll_back()
        # A `}` that is itself the error must not be tried again.
        self._index = end + 1 if end == self._index and not site.item else end
        self._given_up_until = end + 1

    def _end_of_item(self, index: int) -> int:
        depth = 0
        for end in range(index, len(self._tokens) - 1):
            token = self._tokens[end]
            if depth == 0 and token.kind == "}":
                return end
            if (
                depth == 0
                and token.kind == NEWLINE
                and self._tokens[end + 1].text not in ("else", "{")
            ):
                return end
            if token.kind == "{" or token.text == "{":
                depth += 1
            elif token.kind == "}":
                depth -= 1
        return len(self._tokens) - 1

    def _complete(self, ending: list[Token]) -> bool:
        """Accepts `ending` after supplying what a header still lacks."""
        at = self._accepted[-1].end
        for kinds in (), (STRING,), ("target", STRING), (STRING, "target", STRING), ("]",):
            if self._accept([*(Token(kind, "", at) for kind in kinds), *ending]):
                return True
        return False

    def _roll_back(self) -> None:
        length, self._stack = self._checkpoint
        del self._accepted[length:]

    def _finish(self) -> None:
        at = self._tokens[-1].start
        while self._accept([Token("}", "", at)]):
            pass
        if not self._follows_line_end():
            self._accept([Token(NEWLINE, "", at)])
