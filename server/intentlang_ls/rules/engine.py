"""Runs the rules, again only where something changed, and applies levels and ignore comments.

A declaration's findings are kept in its program's memo, so its checks run again only after an edit
to something that they read. Checks of a whole file run every time. Programs that share a library
take its findings, and check again only those of its declarations that their own files affect.
The rules about AgentSpec's server cost nothing until a program's runtime asks for them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from intentlang_ls.model.layered_program import LayeredProgram
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.language.unused_suppression import UNUSED_SUPPRESSION, Suppressions
from intentlang_ls.rules.overlays import check_strategy
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Finding, Fix, Level, Rule, Scope
from intentlang_ls.scenario.runtime_names import RuntimeName

Levels = Mapping[str, Level]
# This gives the runtime that a program is deployed on, or None where its settings name none.
RuntimeOf = Callable[[Program], RuntimeName | None]
DEFAULT_LEVELS: Levels = {name: rule.level for name, rule in RULES.items()}

_CHECKS = {
    kind: [
        (rule, check)
        for rule in RULES.values()
        for kinds, check in rule.declaration_checks
        if not kinds or kind in kinds
    ]
    for kind in BLOCKS["file"]
}
_ATTRIBUTE_CHECKS = {
    attribute: [
        (rule, check)
        for rule in RULES.values()
        for wanted, check in rule.attribute_checks
        if wanted(attribute)
    ]
    for block in BLOCKS.values()
    for attribute in block.values()
}
_STRATEGY_CHECKS = [check for rule in RULES.values() for check in rule.strategy_checks]
_FILE_CHECKS = [(rule, check) for rule in RULES.values() for check in rule.file_checks]
_PROGRAM_RULES = [rule for rule in RULES.values() if rule.program_checks]
_AGENTSPEC_RULES = [rule for rule in RULES.values() if rule.scope is Scope.AGENTSPEC]
_Filed = tuple[Rule, Declaration, list[Finding]]


class Diagnostic(NamedTuple):
    """A finding as it is reported, with its rule and the level in effect."""

    rule: Rule
    level: Level
    finding: Finding
    program: Program
    # The declaration whose check found it, which need not be the one that it is reported on.
    origin: Declaration | None

    def refreshed(self) -> Finding | None:
        """Returns the finding as it is after edits elsewhere, or None if it may be gone."""
        span = self.finding.span
        if not span.file.has(span.chunk) or span.file not in self.program.files:
            return None
        if self.origin is None:
            return self.finding
        found = _check(self.program, self.origin) if self.origin in self.program.members else ()
        return next((f for rule, f in found if rule is self.rule and f.span == span), None)


def _check(program: Program, declaration: Declaration) -> list[tuple[Rule, Finding]]:
    return _index_of(program).check(declaration)


def _run_checks(
    program: Program, declaration: Declaration, *, with_agentspec: bool
) -> list[tuple[Rule, Finding]]:
    found = [
        (rule, finding)
        for rule, check in _CHECKS[declaration.kind]
        if with_agentspec or rule.scope is not Scope.AGENTSPEC
        for finding in check(program, declaration)
    ]
    found += [
        (rule, finding)
        for node, attribute in declaration.attributes.items()
        for rule, check in _ATTRIBUTE_CHECKS[attribute]
        for finding in check(program, declaration, node, attribute)
    ]
    if declaration.kind == "agent":
        found += check_strategy(program, declaration, _STRATEGY_CHECKS)
    return found


def _check_program(program: Program, rule: Rule) -> dict[SourceFile, list[Finding]]:
    def by_file() -> dict[SourceFile, list[Finding]]:
        found: dict[SourceFile, list[Finding]] = {}
        for finding in (each for check in rule.program_checks for each in check(program)):
            found.setdefault(finding.span.file, []).append(finding)
        return found

    return program.memo.get(rule, by_file)


def _fixes_in(program: Program, origin: Declaration, rule: Rule, shared: Finding) -> Iterable[Fix]:
    """Returns the fixes of a library's finding, which must suit the whole of this program."""
    for each, finding in _check(program, origin) if origin in program.members else ():
        if each is rule and (finding.span, finding.message) == (shared.span, shared.message):
            return finding.fixes()
    return ()


class _FindingIndex:
    """Indexes one program's findings, so that listing them visits no clean declaration.

    It leaves to the index of the program's library those that are the same there.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._revision = -1
        self._by_origin: dict[Declaration, list[tuple[Rule, Finding]]] = {}
        self.by_file: dict[SourceFile, dict[Rule, dict[Declaration, list[Finding]]]] = {}
        self.shared = _index_of(program.library) if isinstance(program, LayeredProgram) else None
        # These are the library's declarations whose findings are filed here instead.
        self.affected: set[Declaration] = set()
        # Whether the checks of declarations include those about AgentSpec's server.
        self.has_agentspec = False

    def add_agentspec(self) -> None:
        """Has every declaration checked for AgentSpec's server too, from now on."""
        if self.shared:
            self.shared.add_agentspec()
        if not self.has_agentspec:
            self.has_agentspec, self._revision = True, -1
            memo = self._program.memo
            memo.invalidate(each for each in self._program.members if each in memo)
            # A program that shares this index, and has not changed, would not refresh it.
            self.refresh()

    def check(self, declaration: Declaration) -> list[tuple[Rule, Finding]]:
        run = partial(_run_checks, self._program, declaration, with_agentspec=self.has_agentspec)
        return self._program.memo.get(declaration, run)

    def refresh(self) -> None:
        program = self._program
        if self._revision == program.revision:
            return
        if self.shared and isinstance(program, LayeredProgram):
            self.shared.refresh()
            self._take_over(program.affected(), program.library)
        for gone in [each for each in self._by_origin if each not in program.members]:
            self._withdraw(gone)
        for origin in program.unchecked:
            self._withdraw(origin)
            for rule, finding in (found := self.check(origin)):
                self._by_origin[origin] = found
                by_rule = self.by_file.setdefault(finding.span.file, {})
                by_rule.setdefault(rule, {}).setdefault(origin, []).append(finding)
        program.unchecked = {}
        self._revision = program.revision

    def _take_over(self, affected: set[Declaration], library: Program) -> None:
        """Has exactly the `affected` ones of the library's declarations checked in this program."""
        program = self._program
        for origin in self.affected - affected:
            self._withdraw(origin)
        due = (
            each for each in program.unchecked if each in affected or each.file not in library.files
        )
        program.unchecked = dict.fromkeys([*due, *(affected - self.affected)])
        self.affected = affected

    def _withdraw(self, origin: Declaration) -> None:
        for rule, finding in self._by_origin.pop(origin, ()):
            self.by_file[finding.span.file][rule].pop(origin, None)


def _index_of(program: Program) -> _FindingIndex:
    return program.memo.get(_FindingIndex, partial(_FindingIndex, program))


def _findings_of(program: Program) -> _FindingIndex:
    index = _index_of(program)
    index.refresh()
    return index


def files_with_findings(program: Program, runtime: RuntimeName | None) -> Iterator[SourceFile]:
    """Yields the files in which a check of the program or of a declaration found something."""
    for rule in _PROGRAM_RULES:
        if rule.scope.includes(runtime):
            yield from _check_program(program, rule)
    index = _findings_of(program)
    for each in filter(None, (index, index.shared)):
        yield from (file for file, found in each.by_file.items() if any(found.values()))


def diagnose(
    file: SourceFile,
    programs: Iterable[Program],
    levels: Levels = DEFAULT_LEVELS,
    runtime_of: RuntimeOf = lambda _: None,
) -> list[Diagnostic]:
    """Returns the findings of each program in this file, once each, in the order of the text."""
    suppressions = Suppressions(file, RULES)
    found: dict[tuple[object, ...], Diagnostic] = {}
    programs = list(programs)
    runtimes = {program: runtime_of(program) for program in programs}

    def is_on(rule: Rule, program: Program) -> bool:
        return levels[rule.name] is not Level.OFF and rule.scope.includes(runtimes[program])

    def is_wanted(rule: Rule, program: Program) -> bool:
        return is_on(rule, program) or rule.name in suppressions.named_rules

    def add(rule: Rule, finding: Finding, program: Program, origin: Declaration | None) -> None:
        silenced = rule is not SYNTAX_ERROR and suppressions.silence(rule, finding.span)
        if not silenced and is_on(rule, program):
            level = levels[rule.name]
            if rule.help_on_agentspec and runtimes[program] is RuntimeName.AGENTSPEC:
                finding = finding._replace(help=rule.help_on_agentspec, fixes=tuple)
            if finding.level and level is rule.level:
                level = finding.level
            diagnostic = Diagnostic(rule, level, finding, program, origin)
            found.setdefault((rule, finding.span, finding.message), diagnostic)

    def wanted(index: _FindingIndex) -> Iterator[_Filed]:
        for rule, by_origin in index.by_file.get(file, {}).items():
            if any(is_wanted(rule, program) for program in programs):
                yield from ((rule, origin, findings) for origin, findings in by_origin.items())

    for program in programs:
        if any(is_wanted(rule, program) for rule in _AGENTSPEC_RULES):
            _index_of(program).add_agentspec()
        for rule in (each for each in _PROGRAM_RULES if is_wanted(each, program)):
            for finding in _check_program(program, rule).get(file, ()):
                add(rule, finding, program, None)
    # A library's finding waits here for the first program that it holds in.
    waiting: dict[_FindingIndex, list[_Filed]] = {}
    for program in programs:
        index = _findings_of(program)
        for rule, origin, findings in wanted(index):
            for finding in findings:
                add(rule, finding, program, origin)
        if shared := index.shared:
            offered = waiting[shared] if shared in waiting else wanted(shared)
            waiting[shared] = []
            for rule, origin, findings in offered:
                if origin in index.affected or not is_wanted(rule, program):
                    waiting[shared].append((rule, origin, findings))
                    continue
                for finding in findings:
                    fixes = partial(_fixes_in, program, origin, rule, finding)
                    add(rule, finding._replace(fixes=fixes), program, origin)
    if programs:
        for rule, check in _FILE_CHECKS:
            for finding in check(programs[0], file):
                add(rule, finding, programs[0], None)
        certain = all(program.is_complete for program in programs)
        for finding in suppressions.unused(certain):
            add(UNUSED_SUPPRESSION, finding, programs[0], None)
    return sorted(found.values(), key=lambda d: (d.finding.span.range, d.rule.name, d.finding.text))
