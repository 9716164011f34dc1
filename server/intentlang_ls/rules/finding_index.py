"""Runs the checks of a program's declarations, again only where something changed.

A declaration's findings are kept in its program's memo, so its checks run again only after an edit
to something that they read. Programs that share a library take its findings, and check again only
those of its declarations that their own files affect. The rules about AgentSpec's server cost
nothing until a program's runtime asks for them.
"""

from functools import partial
from itertools import filterfalse, repeat

from intentlang_ls.model.layered_program import LayeredProgram
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.finding_store import FindingStore, Found
from intentlang_ls.rules.overlays import check_strategy
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Scope, SuspectCheck

_CHECKS = {
    (kind, with_agentspec): [
        (rule, check)
        for rule in RULES.values()
        if with_agentspec or rule.scope is not Scope.AGENTSPEC
        for kinds, check in rule.declaration_checks
        if not kinds or kind in kinds
    ]
    for kind in BLOCKS["file"]
    for with_agentspec in (False, True)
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


def _run_checks(program: Program, declaration: Declaration, with_agentspec: bool) -> Found:
    found = [
        (rule, finding)
        for rule, check in _CHECKS[declaration.kind, with_agentspec]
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


class FindingIndex:
    """Indexes one program's findings, so that listing them visits no clean declaration.

    It leaves to the index of the program's library those that are the same there.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self._revision = -1
        self.store = FindingStore()
        self.shared = index_of(program.library) if isinstance(program, LayeredProgram) else None
        # These are the library's declarations whose findings are filed here instead.
        self.affected: set[Declaration] = set()
        # Whether the checks of declarations include those about AgentSpec's server.
        self._has_agentspec = False

    def add_agentspec(self) -> None:
        """Has every declaration checked for AgentSpec's server too, from now on."""
        if self.shared:
            self.shared.add_agentspec()
        if not self._has_agentspec:
            self._has_agentspec, self._revision = True, -1
            memo = self.program.memo
            memo.invalidate(each for each in self.program.members if each in memo)
            # A program that shares this index, and has not changed, would not refresh it.
            self.refresh()

    def check(self, declaration: Declaration) -> Found:
        run = partial(_run_checks, self.program, declaration, self._has_agentspec)
        return self.program.memo.get(declaration, run)

    def refresh(self) -> None:
        program, store = self.program, self.store
        if self._revision == program.revision:
            return
        if self.shared and isinstance(program, LayeredProgram):
            self.shared.refresh()
            self._take_over(program.affected(), program.library)
        for gone in list(filterfalse(program.members.__contains__, store.by_origin)):
            store.withdraw(gone)
        for origin in program.unchecked:
            store.replace(origin, self.check(origin))
        program.unchecked = {}
        self._revision = program.revision

    def _take_over(self, affected: set[Declaration], library: Program) -> None:
        """Has exactly the `affected` ones of the library's declarations checked in this program."""
        program = self.program
        for origin in self.affected - affected:
            self.store.withdraw(origin)
        due = (
            each for each in program.unchecked if each in affected or each.file not in library.files
        )
        program.unchecked = dict.fromkeys([*due, *(affected - self.affected)])
        self.affected = affected


def index_of(program: Program) -> FindingIndex:
    return program.memo.get(FindingIndex, partial(FindingIndex, program))


class _SuspectIndex:
    """Holds what one check found among its suspects in one program."""

    def __init__(self, program: Program, check: SuspectCheck) -> None:
        self._program = program
        self._check = check
        self._revision = -1
        self._suspects: set[Declaration] = set()
        self.store = FindingStore()

    def refresh(self) -> None:
        program, memo, check = self._program, self._program.memo, self._check
        if self._revision == program.revision:
            return
        suspects = set(check.suspects(program))
        for gone in self._suspects - suspects:
            self.store.withdraw(gone)
            memo.invalidate([(check, gone)])
        for key in memo.missing(zip(repeat(check), suspects)):
            self.store.replace(key[1], memo.get(key, partial(self._run, key[1])))
        self._suspects, self._revision = suspects, program.revision

    def _run(self, suspect: Declaration) -> Found:
        return [(self._check.rule, each) for each in self._check.run(self._program, suspect)]


def found_among_suspects(program: Program, check: SuspectCheck) -> FindingStore:
    index = program.memo.get(check, partial(_SuspectIndex, program, check))
    index.refresh()
    return index.store
