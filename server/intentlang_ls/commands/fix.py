"""Applies fixes to parsed files until none is left."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level
from intentlang_ls.syntax.tree import Chunk
from intentlang_ls.workspace.sources import SourceStore

# One fix can uncover the next, so a round need not leave fewer findings. Only such rounds count.
_MOST_ROUNDS_WITHOUT_GAIN = 50
# The fixes of these rules do not bear on each other, so a declaration takes them all at once.
_INDEPENDENT_RULES = frozenset(
    {
        "syntax-error",
        "invalid-value",
        "suspicious-value",
        "undeclared-variable",
        "unknown-reference",
    }
)


class FixResult(NamedTuple):
    """How many fixes were applied, and whether that settled the files."""

    applied: int
    # Fixing stops early where fixes undo each other or keep calling for more.
    stopped_early: bool


def apply_edits(sources: SourceStore, edits: Iterable[Edit]) -> None:
    """Applies edits as one replacement for each chunk, bottom up, so that none is parsed twice."""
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


def apply_fixes(sources: SourceStore, fixes: Collection[Fix]) -> None:
    for fix in fixes:
        if fix.removes_bom:
            fix.edits[0].span.file.has_bom = False
    apply_edits(sources, (edit for fix in fixes for edit in fix.edits))


def with_line_ends(file: SourceFile, text: str) -> str:
    """Returns `text` with the line ends that `file` uses."""
    return text.replace("\r\n", "\n").replace("\n", file.document.newline)


def safe_fixes(diagnostics: Iterable[Diagnostic]) -> list[Fix]:
    """Returns as many of the safe fixes as can be applied together."""
    offers = (each.finding.fixes() for each in diagnostics if each.rule.has_safe_fixes)
    firsts = (next((fix for fix in fixes if fix.safe), None) for fixes in offers)
    return _compatible(filter(None, firsts))


def _compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Leaves out each fix that repeats or overlaps an edit of an earlier one."""
    chosen: list[Fix] = []
    edits: set[Edit] = set()
    taken: dict[Chunk, list[tuple[int, int]]] = defaultdict(list)

    def clashes(edit: Edit) -> bool:
        span, others = edit.span, taken[edit.span.chunk]
        before = bisect_left(others, (span.end, span.end))
        return edit in edits or (before > 0 and others[before - 1][1] > span.start)

    for fix in fixes:
        if not any(map(clashes, fix.edits)):
            chosen.append(fix)
            edits.update(fix.edits)
            for span, _ in fix.edits:
                insort(taken[span.chunk], (span.start, span.end))
    return chosen


def fix_until_settled(
    sources: SourceStore, files: Collection[SourceFile], *, unsafe: bool
) -> FixResult:
    """Applies fixes in rounds until none is left. It edits only `files`, and only in memory."""
    allowed = set(files)
    applied = rounds_without_gain = findings_before = 0
    # Fixes that undo each other bring the files back to a state, and do not count as applied.
    applied_by_state: dict[int, int] = {}
    while rounds_without_gain <= _MOST_ROUNDS_WITHOUT_GAIN:
        state = hash(tuple((file.document.text, file.has_bom) for file in files))
        if state in applied_by_state:
            return FixResult(applied_by_state[state], stopped_early=True)
        applied_by_state[state] = applied
        diagnostics = [each for file in files for each in sources.diagnostics(file)]
        if fixes := [fix for fix in safe_fixes(diagnostics) if _stays_within(fix, allowed)]:
            apply_fixes(sources, fixes)
            applied += len(fixes)
        elif unsafe and (count := _apply_unsafe_fixes(sources, diagnostics, allowed)):
            applied += count
        else:
            return FixResult(applied, stopped_early=False)
        if len(diagnostics) >= findings_before:
            rounds_without_gain += 1
        findings_before = len(diagnostics)
    return FixResult(applied, stopped_early=True)


def _stays_within(fix: Fix, files: set[SourceFile]) -> bool:
    return all(edit.span.file in files for edit in fix.edits)


def _apply_unsafe_fixes(
    sources: SourceStore, diagnostics: list[Diagnostic], allowed: set[SourceFile]
) -> int:
    """Applies unsafe fixes in turn, or two agents might be made each other's fallback."""
    applied = 0
    for batch in _batches(diagnostics):
        first = batch[0]
        if first.program not in sources.project.programs_of(first.finding.span.file):
            continue
        findings = filter(None, (each.refreshed() for each in batch))
        firsts = filter(None, map(_best_guess, findings))
        fixes = _compatible(fix for fix in firsts if _stays_within(fix, allowed))
        apply_fixes(sources, fixes)
        applied += len(fixes)
    return applied


def _best_guess(finding: Finding) -> Fix | None:
    return next((fix for fix in finding.fixes() if not fix.is_listed_only), None)


def _batches(diagnostics: list[Diagnostic]) -> Iterable[list[Diagnostic]]:
    """Groups the findings that can be fixed at once.

    Errors come first: once a fallback exists, the warning about it has a better fix.
    """
    batches: dict[object, list[Diagnostic]] = defaultdict(list)
    for number, each in enumerate(sorted(diagnostics, key=lambda d: d.level is not Level.ERROR)):
        together = each.rule, each.program, each.origin, each.finding.span.chunk
        batches[together if each.rule.name in _INDEPENDENT_RULES else number].append(each)
    return batches.values()
