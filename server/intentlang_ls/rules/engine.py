"""Turns findings into a file's diagnostics, by applying levels and ignore comments."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from functools import partial
from typing import NamedTuple

from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.rules.finding_index import FindingIndex, found_among_suspects, index_of
from intentlang_ls.rules.finding_store import FindingStore, Revisions
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.language.unused_suppression import UNUSED_SUPPRESSION, Suppressions
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Finding, Fix, Level, Rule, Scope
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.syntax.tree import Chunk

Levels = Mapping[str, Level]
# This gives the runtime that a program is deployed on, or None where its settings name none.
RuntimeOf = Callable[[Program], RuntimeName | None]
DEFAULT_LEVELS: Levels = {name: rule.level for name, rule in RULES.items()}

_FILE_CHECKS = [(rule, check) for rule in RULES.values() for check in rule.file_checks]
_CHUNK_CHECKS = [(rule, check) for rule in RULES.values() for check in rule.chunk_checks]
_SUSPECT_CHECKS = [check for rule in RULES.values() for check in rule.suspect_checks]
_AGENTSPEC_RULES = [rule for rule in RULES.values() if rule.scope is Scope.AGENTSPEC]


class Diagnostic(NamedTuple):
    """A finding as it is reported, with its rule and the level in effect."""

    rule: Rule
    level: Level
    finding: Finding
    program: Program
    # The declaration whose check found it, which need not be the one that it is reported on.
    origin: Declaration | None

    @property
    def order(self) -> tuple[int, int, str, str]:
        """Returns a key that sorts the diagnostics of one chunk in the order of the text."""
        return self.finding.span.start, self.finding.span.end, self.rule.name, self.finding.text

    def refreshed(self) -> Finding | None:
        """Returns the finding as it is after edits elsewhere, or None if it may be gone."""
        span = self.finding.span
        if not span.file.has(span.chunk) or span.file not in self.program.files:
            return None
        if self.origin is None:
            return self.finding
        index = index_of(self.program)
        found = index.check(self.origin) if self.origin in self.program.members else ()
        return next((f for rule, f in found if rule is self.rule and f.span == span), None)


def _fixes_in(program: Program, origin: Declaration, rule: Rule, shared: Finding) -> Iterable[Fix]:
    """Returns the fixes of a library's finding, which must suit the whole of this program."""
    for each, finding in index_of(program).check(origin) if origin in program.members else ():
        if each is rule and (finding.span, finding.message) == (shared.span, shared.message):
            return finding.fixes()
    return ()


def files_with_findings(program: Program, runtime: RuntimeName | None) -> Iterator[SourceFile]:
    """Yields the files in which a check of a declaration found something."""
    for check in _SUSPECT_CHECKS:
        if check.rule.scope.includes(runtime):
            yield from found_among_suspects(program, check).by_file
    index = index_of(program)
    index.refresh()
    for each in filter(None, (index, index.shared)):
        yield from each.store.by_file


class _Round:
    """One pass over a file's findings, under the settings and ignore comments of the moment."""

    def __init__(
        self,
        file: SourceFile,
        programs: Iterable[Program],
        levels: Levels,
        runtime_of: RuntimeOf,
        suppressions: Suppressions,
    ) -> None:
        self._file = file
        self._levels = levels
        self._suppressions = suppressions
        self._runtimes = {program: runtime_of(program) for program in programs}
        self._is_complete = all(program.is_complete for program in self._runtimes)
        self._found: dict[Hashable, Diagnostic] = {}
        self.indexes = [index_of(program) for program in self._runtimes]
        self._of_suspects: list[tuple[Program, FindingStore]] = []
        for index in self.indexes:
            program = index.program
            if any(self._is_wanted(rule, program) for rule in _AGENTSPEC_RULES):
                index.add_agentspec()
            checks = (each for each in _SUSPECT_CHECKS if self._is_wanted(each.rule, program))
            self._of_suspects += ((program, found_among_suspects(program, c)) for c in checks)
        for index in self.indexes:
            index.refresh()
        self._of_file = [
            (rule, finding)
            for index in self.indexes[:1]
            for rule, check in _FILE_CHECKS
            for finding in check(index.program, file)
        ]

    def conditions(self) -> object:
        """Returns what bears on the diagnostics of every chunk."""
        ignored = self._suppressions.named_rules, self._suppressions.chunks_of_whole_file
        return list(self._runtimes.items()), dict(self._levels), ignored, self._is_complete

    def revisions(self) -> dict[FindingStore, Revisions]:
        libraries = (index.shared for index in self.indexes if index.shared)
        stores = {index.store for index in (*self.indexes, *libraries)}
        stores.update(store for _, store in self._of_suspects)
        return {s: s.snapshot(self._file) for s in stores if self._file in s.by_file}

    def chunks_of_whole_file(self) -> set[Chunk]:
        """Returns the chunks whose diagnostics any edit of the file may change."""
        found = {finding.span.chunk for _, finding in self._of_file}
        return found | self._suppressions.chunks_of_whole_file

    def diagnose(self, chunks: Set[Chunk]) -> Iterable[Diagnostic]:
        """Returns the findings of each program in these chunks, once each."""
        if not self.indexes:
            return ()
        for program, store in self._of_suspects:
            for _, rule, finding in store.in_chunks(chunks):
                self._add(rule, finding, program, None)
        self._add_indexed(chunks)
        file, first = self._file, self.indexes[0].program
        for rule, finding in self._of_file:
            self._add(rule, finding, first, None)
        for chunk in (file.chunks_with_errors & chunks) | (file.chunks_with_bare_cr & chunks):
            for rule, check in _CHUNK_CHECKS:
                for finding in check(file, chunk):
                    self._add(rule, finding, first, None)
        for finding in self._suppressions.unused(chunks, program_is_complete=self._is_complete):
            self._add(UNUSED_SUPPRESSION, finding, first, None)
        return self._found.values()

    def _add_indexed(self, chunks: Set[Chunk]) -> None:
        # A library's finding waits here for the first program that it holds in.
        waiting: dict[FindingIndex, list[tuple[Declaration, Rule, Finding]]] = {}
        for index in self.indexes:
            program = index.program
            for origin, rule, finding in index.store.in_chunks(chunks):
                self._add(rule, finding, program, origin)
            if shared := index.shared:
                offered = waiting[shared] if shared in waiting else shared.store.in_chunks(chunks)
                waiting[shared] = []
                for origin, rule, finding in offered:
                    holds = origin not in index.affected
                    if holds and self._is_wanted(rule, program):
                        fixes = partial(_fixes_in, program, origin, rule, finding)
                        self._add(rule, finding._replace(fixes=fixes), program, origin)
                    if not (holds and self._is_on(rule, program)) and self._is_enabled(rule):
                        waiting[shared].append((origin, rule, finding))

    def _is_on(self, rule: Rule, program: Program) -> bool:
        is_off = self._levels[rule.name] is Level.OFF
        return not is_off and rule.scope.includes(self._runtimes[program])

    def _is_wanted(self, rule: Rule, program: Program) -> bool:
        """Tells whether a rule is on, or must run to show that an ignore comment is needed."""
        return self._is_on(rule, program) or rule.name in self._suppressions.named_rules

    def _is_enabled(self, rule: Rule) -> bool:
        """Tells whether a rule is wanted under some runtime."""
        is_off = self._levels[rule.name] is Level.OFF
        return not is_off or rule.name in self._suppressions.named_rules

    def _add(
        self, rule: Rule, finding: Finding, program: Program, origin: Declaration | None
    ) -> None:
        is_silenced = rule is not SYNTAX_ERROR and self._suppressions.silence(rule, finding.span)
        if is_silenced or not self._is_on(rule, program):
            return
        level = self._levels[rule.name]
        if rule.help_on_agentspec and self._runtimes[program] is RuntimeName.AGENTSPEC:
            finding = finding._replace(help=rule.help_on_agentspec, fixes=tuple)
        if finding.level and level is rule.level:
            level = finding.level
        diagnostic = Diagnostic(rule, level, finding, program, origin)
        self._found.setdefault((rule, finding.span, finding.message), diagnostic)


class FileDiagnostics:
    """Holds a file's diagnostics by chunk, and redoes only the chunks that an edit bears on."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        # Each list is in the order of the text, and none is empty.
        self.by_chunk: dict[Chunk, list[Diagnostic]] = {}
        self._suppressions = Suppressions(file, RULES)
        # These tell what the diagnostics were made from.
        self._conditions: object = None
        self._revisions: dict[FindingStore, Revisions] = {}
        self._affected: dict[FindingIndex, set[Declaration]] = {}
        self._damaged_chunks: set[Chunk] = set()
        self._chunks_of_whole_file: set[Chunk] = set()

    def update(
        self, programs: Iterable[Program], levels: Levels, runtime_of: RuntimeOf
    ) -> set[Chunk]:
        """Catches up with all edits, and returns the chunks whose diagnostics may have changed."""
        commented = self._suppressions.follow_edits()
        current = _Round(self.file, programs, levels, runtime_of, self._suppressions)
        stale = self._take_stale(current).union(commented)
        self._suppressions.forget_uses(stale)
        for chunk in stale:
            self.by_chunk.pop(chunk, None)
        for each in sorted(current.diagnose(stale), key=lambda each: each.order):
            self.by_chunk.setdefault(each.finding.span.chunk, []).append(each)
        return stale

    def all(self) -> list[Diagnostic]:
        chunks = sorted(self.by_chunk, key=self.file.document.first_line)
        return [each for chunk in chunks for each in self.by_chunk[chunk]]

    def _take_stale(self, current: _Round) -> set[Chunk]:
        """Returns the chunks for which this round differs from the last, and remembers it."""
        file, conditions, revisions = self.file, current.conditions(), current.revisions()
        damaged = file.chunks_with_errors | file.chunks_with_bare_cr
        of_whole_file = current.chunks_of_whole_file()
        stale = (damaged ^ self._damaged_chunks) | of_whole_file | self._chunks_of_whole_file
        if conditions != self._conditions:
            stale.update(damaged, file.directives, *revisions.values(), *self._revisions.values())
        else:
            for store in revisions.keys() | self._revisions.keys():
                now, before = revisions.get(store, {}), self._revisions.get(store, {})
                if now is not before:
                    stale.update(chunk for chunk, _ in now.items() ^ before.items())
            stale.update(self._chunks_taken_over(current.indexes))
        self._conditions, self._revisions = conditions, revisions
        self._affected = {index: index.affected for index in current.indexes}
        self._damaged_chunks, self._chunks_of_whole_file = damaged, of_whole_file
        return stale

    def _chunks_taken_over(self, indexes: list[FindingIndex]) -> Iterator[Chunk]:
        """Yields the chunks with a library's finding that a program took over, or gave back."""
        for index in indexes:
            if index.shared:
                for origin in index.affected ^ self._affected.get(index, set()):
                    spans = (each.span for _, each in index.shared.store.by_origin.get(origin, ()))
                    yield from (span.chunk for span in spans if span.file is self.file)


def diagnose(
    file: SourceFile,
    programs: Iterable[Program],
    levels: Levels = DEFAULT_LEVELS,
    runtime_of: RuntimeOf = lambda _: None,
) -> list[Diagnostic]:
    """Returns the findings of each program in this file, once each, in the order of the text."""
    diagnostics = FileDiagnostics(file)
    diagnostics.update(programs, levels, runtime_of)
    return diagnostics.all()
