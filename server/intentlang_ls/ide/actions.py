"""Offers the code actions that are no rule's own fix."""

from collections.abc import Iterator

from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.rules.backups import best_backups
from intentlang_ls.rules.edits import indent_of
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.gateway import harmless_gateway_fixes
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.language.unused_suppression import UNUSED_SUPPRESSION
from intentlang_ls.rules.rule import Edit, Fix, Rule
from intentlang_ls.syntax.document import Range
from intentlang_ls.syntax.tree import NEWLINE

_MOST_BACKUPS = 3
_NOTHING = ("", "\ufeff")


def is_fixable_at(diagnostic: Diagnostic, lines: Range) -> bool:
    """Tells whether a finding's fixes are offered on these lines of its file."""
    finding = diagnostic.finding
    places = (span for span in (finding.span, finding.also_fixed_at) if span)
    return any(
        span.file is finding.span.file
        and span.range.start.line <= lines.end.line
        and lines.start.line <= span.range.end.line
        for span in places
    )


def ignore_fixes(diagnostic: Diagnostic) -> Iterator[Fix]:
    """Yields the fix that silences a diagnostic with a comment, if it can be silenced."""
    rule, span = diagnostic.rule, diagnostic.finding.span
    if rule in (SYNTAX_ERROR, UNUSED_SUPPRESSION):
        return
    if span.chunk is span.file.document.chunks[0] and span.start == 0 and span.text in _NOTHING:
        # A finding about the file's very start stays above any comment that is put there.
        yield _ignore_in_file(span.file, rule)
        return
    yield _ignore_here(span, rule)
    # Ignoring one place of a shared cause only moves the finding to the next.
    if diagnostic.finding.cause:
        yield _ignore_in_file(span.file, rule)


def _ignore_in_file(file: SourceFile, rule: Rule) -> Fix:
    chunk = file.document.chunks[0]
    start = 1 if chunk.text.startswith("\ufeff") else 0
    edit = Edit(Span(file, chunk, start, start), f"# intentlang: ignore-file[{rule.name}]\n")
    return Fix(f"Ignore {rule.name} in this file", [edit])


def _ignore_here(span: Span, rule: Rule) -> Fix:
    title = f"Ignore {rule.name} here"
    for directive in span.file.directives.get(span.chunk, ()):
        if span.start in (directive.covers or ()) and directive.rules:
            bracket = directive.end - 1
            return Fix(title, [Edit(span.between(bracket, bracket), f", {rule.name}")])
    # A line starts after a line end between tokens, never inside a string.
    ends = [t.end for t in span.chunk.tokens if t.kind == NEWLINE and t.end <= span.start]
    start = span.chunk.line_around(max(ends, default=0))[0]
    line = span.between(start, start)
    return Fix(title, [Edit(line, f"{indent_of(line)}# intentlang: ignore[{rule.name}]\n")])


def runnable_at(cursor: Cursor) -> Declaration | None:
    declaration = cursor.declaration
    if declaration is None or not is_runnable(declaration):
        return None
    first_line, _ = cursor.chunk.line_around(declaration.node.start)
    return declaration if first_line <= cursor.offset else None


def is_runnable(declaration: Declaration) -> bool:
    return declaration.kind in ("agent", "pipeline") and bool(declaration.name)


def gateway_refactorings(cursor: Cursor) -> Iterator[Fix]:
    """Yields a gateway to the agent's own `fallback`, or else one to each likely backup."""
    declaration = runnable_at(cursor)
    if declaration is None or declaration.kind != "agent":
        return
    program = cursor.programs[0]
    agent = program.agent_of(declaration)
    if agent.max_retries.value <= 0:
        return
    own = agent.fallback.value
    for backup in [own] if own else best_backups(program, agent, _MOST_BACKUPS):
        yield from harmless_gateway_fixes(program, agent, backup)
