"""Applies fixes to parsed files until none is left."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Edit, Fix
from intentlang_ls.syntax.tree import Chunk
from intentlang_ls.workspace.sources import Sources

# One fix can uncover the next, as when a line has two slips. Nothing real goes this deep.
_MOST_ROUNDS = 50


def apply_edits(sources: Sources, edits: Iterable[Edit]) -> None:
    """As one replacement for each chunk, from the bottom up, so that none is parsed twice."""
    by_chunk: dict[Chunk, list[Edit]] = defaultdict(list)
    for edit in sorted(edits, key=lambda each: (each.span.start, each.span.end)):
        by_chunk[edit.span.chunk].append(edit)
    replacements = []
    for chunk, found in by_chunk.items():
        first = found[0].span
        pieces, end = [], first.start
        for span, text in found:
            pieces += [chunk.text[end : span.start], with_line_ends(span.file, text)]
            end = span.end
        replacements.append((first.file, first.between(first.start, end).range, "".join(pieces)))
    for file, replaced, text in sorted(replacements, key=lambda each: each[1], reverse=True):
        sources.project.edit(file, replaced, text)


def with_line_ends(file: SourceFile, text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", file.document.newline)


def safe_fixes(diagnostics: Iterable[Diagnostic]) -> list[Fix]:
    """As many as can be applied together. A safe fix is a single edit."""
    chosen: list[Fix] = []
    edits: set[Edit] = set()
    reach: dict[Chunk, int] = {}
    for diagnostic in diagnostics:
        fixes = diagnostic.finding.fixes() if diagnostic.rule.has_safe_fixes else ()
        if fix := next((each for each in fixes if each.safe), None):
            chosen.append(fix)
    together = []
    for fix in sorted(chosen, key=lambda each: each.edits[0].span.start):
        span = fix.edits[0].span
        if span.start >= reach.get(span.chunk, 0) and fix.edits[0] not in edits:
            together.append(fix)
            edits.update(fix.edits)
            reach[span.chunk] = span.end
    return together


def fix_files(sources: Sources, files: Collection[SourceFile], *, unsafe: bool) -> int:
    """Edits only `files`, and only in memory. Returns how many fixes were applied."""
    applied, allowed = 0, set(files)
    for _ in range(_MOST_ROUNDS):
        diagnostics = [each for file in files for each in sources.diagnostics(file)]
        if fixes := safe_fixes(diagnostics):
            apply_edits(sources, (edit for fix in fixes for edit in fix.edits))
            applied += len(fixes)
        elif unsafe and (count := _apply_one_by_one(sources, diagnostics, allowed)):
            applied += count
        else:
            break
    return applied


def _apply_one_by_one(
    sources: Sources, diagnostics: list[Diagnostic], allowed: set[SourceFile]
) -> int:
    """Each fix sees those before it, or two agents might be made each other's fallback."""
    applied = 0
    for diagnostic in diagnostics:
        is_current = diagnostic.program in sources.project.programs_of(diagnostic.finding.span.file)
        finding = diagnostic.refreshed() if is_current else None
        fix = next(iter(finding.fixes()), None) if finding else None
        if fix and all(edit.span.file in allowed for edit in fix.edits):
            apply_edits(sources, fix.edits)
            applied += 1
    return applied
