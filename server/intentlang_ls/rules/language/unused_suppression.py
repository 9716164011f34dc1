"""Applies a file's ignore comments, and finds those that silence nothing."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Set
from itertools import filterfalse

from intentlang_ls.common.spelling import nearest
from intentlang_ls.common.text import code, listed
from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.rules.rule import Finding, Level, Rule
from intentlang_ls.syntax.directives import Directive
from intentlang_ls.syntax.tree import Chunk

UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    Level.WARNING,
    finds="An ignore comment that silences nothing, or names no rule.",
    consequence="It will hide the next real finding on that line.",
    bad="""
        agent "triage" { prompt system model "gpt-4o"
            on_error "fail" # intentlang: ignore[retry-without-max-retries]
        }""",
    good='agent "triage" { prompt system model "gpt-4o" on_error "fail" }',
)


class Suppressions:
    """Holds one file's ignore comments, and notes which of them have silenced something."""

    def __init__(self, file: SourceFile, known_rules: Collection[str]) -> None:
        self._file = file
        self._known_rules = known_rules
        # Each chunk has the comments that have silenced a finding in it.
        self._uses: dict[Chunk, set[tuple[Chunk, Directive]]] = {}
        self._directives: dict[Chunk, list[Directive]] = {}
        self._of_whole_file: list[tuple[Chunk, Directive]] = []
        self._mentions: Counter[str] = Counter()
        self.named_rules: set[str] = set()

    @property
    def chunks_of_whole_file(self) -> set[Chunk]:
        return {chunk for chunk, _ in self._of_whole_file}

    def follow_edits(self) -> list[Chunk]:
        """Catches up with the file, and returns the chunks with comments that came or went."""
        now, known = self._file.directives, self._directives
        gone = list(filterfalse(now.__contains__, known))
        new = list(filterfalse(known.__contains__, now))
        for chunk in gone:
            self._mentions.subtract(self._rules_in(known.pop(chunk)))
        self._of_whole_file = [each for each in self._of_whole_file if each[0] in now]
        for chunk in new:
            known[chunk] = now[chunk]
            self._mentions.update(self._rules_in(now[chunk]))
            self._of_whole_file += ((chunk, each) for each in now[chunk] if each.covers is None)
        self.named_rules = set(+self._mentions)
        return gone + new

    def _rules_in(self, directives: list[Directive]) -> Iterator[str]:
        return (name for each in directives for name in each.rules if name in self._known_rules)

    def forget_uses(self, chunks: Iterable[Chunk]) -> None:
        """Forgets what was silenced in chunks whose findings are about to be offered again."""
        for chunk in chunks:
            self._uses.pop(chunk, None)

    def silence(self, rule: Rule, span: Span) -> bool:
        """Tells whether a comment silences this finding, and marks each such comment as used."""
        if rule.name not in self.named_rules:
            return False
        nearby = self._directives.get(span.chunk, ())
        covering = [(span.chunk, each) for each in nearby if span.start in (each.covers or ())]
        candidates = (*covering, *self._of_whole_file)
        matching = {(chunk, each) for chunk, each in candidates if rule.name in each.rules}
        if matching:
            self._uses.setdefault(span.chunk, set()).update(matching)
        return bool(matching)

    def _is_used(self, chunk: Chunk, directive: Directive) -> bool:
        if directive.covers is None:
            return any((chunk, directive) in each for each in self._uses.values())
        return (chunk, directive) in self._uses.get(chunk, ())

    def unused(self, chunks: Set[Chunk], *, program_is_complete: bool) -> Iterator[Finding]:
        commented = self._directives.keys() & chunks
        for chunk, directive in [(c, each) for c in commented for each in self._directives[c]]:
            span = Span(self._file, chunk, directive.start, directive.end)
            unknown = [name for name in directive.rules if name not in self._known_rules]
            # While something cannot be read, the finding that it silences may only be out of sight.
            unreadable = (
                chunk.errors if directive.covers is not None else self._file.chunks_with_errors
            )
            if unknown:
                match = nearest(unknown[0], self._known_rules)
                advice = f"Did you mean `{match}`?" if match else "`intentlang explain` lists them."
                yield Finding(span, f"There is no rule {code(unknown[0])}", advice)
            elif not directive.rules:
                advice = "Write `# intentlang: ignore[RULE]`."
                yield Finding(span, "This comment names no rule, so it silences nothing", advice)
            elif self._is_used(chunk, directive) or UNUSED_SUPPRESSION.name in directive.rules:
                continue
            elif directive.rules == ("syntax-error",):
                yield Finding(span, "Syntax errors cannot be silenced", "Remove the comment.")
            elif program_is_complete and not unreadable:
                message = f"There is no {listed(map(code, directive.rules))} here to silence"
                yield Finding(span, message, "Remove the comment.")
