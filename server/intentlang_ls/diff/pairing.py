"""Finds what became of each agent and pipeline, through moved files and new names."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.diff.sides import root_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.planner import all_subjects

# As for git's renamed files, half of a declaration must have stayed.
_LEAST_SIMILARITY = 0.5


class Member(NamedTuple):
    """An agent or pipeline of one program."""

    program: Program
    subject: Subject

    @property
    def declaration(self) -> Declaration:
        return self.program.declarations(*self.subject)[0]


class Pairing:
    """Pairs the members of the old programs with those of the new."""

    def __init__(self, old: list[Program], new: list[Program]) -> None:
        before = [Member(each, subject) for each in old for subject in all_subjects(each)]
        after = [Member(each, subject) for each in new for subject in all_subjects(each)]
        at_root = {(root_of(each.program), each.subject): each for each in after}
        self.pairs = [
            (each, at_root[key])
            for each in before
            if (key := (root_of(each.program), each.subject)) in at_root
        ]
        self.removed, self.added = before, after
        self._drop_paired()
        self._pair_moved()
        self._drop_paired()
        # One that a program starts or stops importing is still there.
        self.removed = _not_among(self.removed, after)
        self.added = _not_among(self.added, before)
        self._pair_renamed({root_of(each) for each in old} & {root_of(each) for each in new})
        self._drop_paired()

    def _drop_paired(self) -> None:
        paired = {member for pair in self.pairs for member in pair}
        self.removed = [each for each in self.removed if each not in paired]
        self.added = [each for each in self.added if each not in paired]

    def _pair_moved(self) -> None:
        namesakes = defaultdict(list)
        for each in self.added:
            namesakes[each.subject].append(each)
        for member in self.removed:
            if candidates := namesakes[member.subject]:
                best = max(candidates, key=lambda each: _closeness(member, each))
                self.pairs.append((member, best))

    def _pair_renamed(self, kept_roots: set[Path]) -> None:
        related = {(old.program, new.program) for old, new in self.pairs}

        def may_be_one(old: Program, new: Program) -> bool:
            roots = {root_of(old), root_of(new)}
            return (old, new) in related or len(roots) == 1 or roots.isdisjoint(kept_roots)

        def may_be_renamed(old: Member, new: Member) -> bool:
            return old.subject.kind == new.subject.kind and may_be_one(old.program, new.program)

        # Those that only have a new name are looked up, so that many renames stay quick.
        attributes = {each: _attributes(each) for each in (*self.removed, *self.added)}
        twins: defaultdict[Hashable, deque[Member]] = defaultdict(deque)
        for new in self.added:
            twins[frozenset(attributes[new].items())].append(new)
        for old in self.removed:
            alike = twins[frozenset(attributes[old].items())]
            if twin := next((each for each in alike if may_be_renamed(old, each)), None):
                alike.remove(twin)
                self.pairs.append((old, twin))
        self._drop_paired()
        candidates = [
            (similarity, old, new)
            for old in self.removed
            for new in self.added
            if may_be_renamed(old, new)
            and (similarity := _similarity(attributes[old], attributes[new])) >= _LEAST_SIMILARITY
        ]
        taken: set[Member] = set()
        for _, old, new in sorted(candidates, key=lambda each: -each[0]):
            if taken.isdisjoint((old, new)):
                taken.update((old, new))
                self.pairs.append((old, new))


def _not_among(members: list[Member], others: list[Member]) -> list[Member]:
    known = {(each.declaration.file.path, each.subject) for each in others}
    return [each for each in members if (each.declaration.file.path, each.subject) not in known]


def _closeness(old: Member, new: Member) -> tuple[bool, int, float]:
    """Returns a key by which the nearest of several namesakes is the greatest.

    The nearest is in the same file, or at the most similar path.
    """
    paths = (reversed(root_of(each.program).parts) for each in (old, new))
    shared_parts = sum(a == b for a, b in zip(*paths, strict=False))
    is_same_file = old.declaration.file.path == new.declaration.file.path
    return is_same_file, shared_parts, _similarity(_attributes(old), _attributes(new))


def _attributes(member: Member) -> Counter[Hashable]:
    declaration = member.declaration
    return Counter(
        (node.kind, *(token.value for token in attribute.values_in(node)))
        for node, attribute in declaration.attributes.items()
        if node is not declaration.node
    )


def _similarity(old: Counter[Hashable], new: Counter[Hashable]) -> float:
    """Returns the share of the attributes that both have."""
    total = old.total() + new.total()
    return 2 * (old & new).total() / total if total else 1
