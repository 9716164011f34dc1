"""Applies a file's ignore comments, and finds those that silence nothing."""

from collections.abc import Collection, Iterator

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
        self._all = [(chunk, each) for chunk, found in file.directives.items() for each in found]
        self._file_wide = [(chunk, each) for chunk, each in self._all if each.covers is None]
        self._used: set[tuple[Chunk, Directive]] = set()
        self.named_rules = {name for _, each in self._all for name in each.rules}

    def silence(self, rule: Rule, span: Span) -> bool:
        """Tells whether a comment silences this finding, and marks each such comment as used."""
        if rule.name not in self.named_rules:
            return False
        nearby = self._file.directives.get(span.chunk, ())
        covering = [(span.chunk, each) for each in nearby if span.start in (each.covers or ())]
        candidates = (*covering, *self._file_wide)
        matching = {(chunk, each) for chunk, each in candidates if rule.name in each.rules}
        self._used |= matching
        return bool(matching)

    def unused(self, program_is_complete: bool) -> Iterator[Finding]:
        for chunk, directive in self._all:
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
            elif (chunk, directive) in self._used or UNUSED_SUPPRESSION.name in directive.rules:
                continue
            elif directive.rules == ("syntax-error",):
                yield Finding(span, "Syntax errors cannot be silenced", "Remove the comment.")
            elif program_is_complete and not unreadable:
                message = f"There is no {listed(map(code, directive.rules))} here to silence"
                yield Finding(span, message, "Remove the comment.")
