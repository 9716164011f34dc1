"""Compares whole programs: their errors, what they declare, and what they withstand."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import quoted
from intentlang_ls.diff.agentspec import contrast_with_agentspec
from intentlang_ls.diff.differences import Difference, DiffReport, Item, Measure, Place
from intentlang_ls.diff.pairing import Member, Pairing
from intentlang_ls.diff.plan_comparison import PlanComparison
from intentlang_ls.diff.sides import Sides, root_of
from intentlang_ls.model.idempotence import Idempotence
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.reports.findings import report_finding
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.strategy.cycles import DELEGATION_CYCLE, FALLBACK_CYCLE
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.planner import build_plan


class ProgramComparison:
    """Adds to a report what differs between the programs that the change reaches."""

    def __init__(self, sides: Sides, report: DiffReport) -> None:
        self._sides, self._report = sides, report
        self._old, self._new = sides.old.programs, sides.new.programs
        self._side_of = dict.fromkeys(self._old, sides.old) | dict.fromkeys(self._new, sides.new)
        self._errors = cache(self._find_errors)
        self._pairing = Pairing(self._old, self._new)
        self._subjects: dict[tuple[Program, Program], dict[Subject, Subject]] = defaultdict(dict)
        for old, new in self._pairing.pairs:
            self._subjects[old.program, new.program][new.subject] = old.subject
        # The item of the first new error, by the root of its program.
        self.broken: dict[Path, Item] = {}

    def run(self, progress: Progress) -> None:
        self._compare_unreadable()
        self._compare_errors(progress)
        asked = self._sides.is_asked_for
        for done, ((old, new), subjects) in enumerate(self._subjects.items()):
            if (asked(old) or asked(new)) and self._can_run(old) and self._can_run(new):

                def advance(part: int, whole: int, done: int = done) -> None:
                    progress(done * whole + part, len(self._subjects) * whole)

                self._compare_pair(old, new, subjects, advance)
        self._list_declarations()

    def _find_errors(self, program: Program) -> list[Diagnostic]:
        sources = self._side_of[program].sources
        found = (
            x for file in reversed(program.files) for x in sources.diagnostics(file, [program])
        )
        return [each for each in found if each.level is Level.ERROR]

    def _can_run(self, program: Program) -> bool:
        """Returns whether the program has no error that stops a dry run.

        As in a dry run, neither a cycle nor a warning that the settings raise stops it.
        """
        return not any(
            each.rule.level is Level.ERROR
            and each.rule.stops_deployment
            and each.rule not in (FALLBACK_CYCLE, DELEGATION_CYCLE)
            for each in self._errors(program)
        )

    def _compare_unreadable(self) -> None:
        for path, problem in self._sides.new.unreadable.items():
            if path in self._sides.named and path not in self._sides.old.unreadable:
                detail = f"cannot be read: {problem}"
                self.broken[path] = self._add(
                    Difference(
                        Place(path), _program(path), Measure.ERRORS, 0, 1, True, detail=detail
                    )
                )
        for path, problem in self._sides.old.unreadable.items():
            if path in self._sides.named:
                self._skip(Place(path), _program(path), f"the old one cannot be read: {problem}")

    def _compare_errors(self, progress: Progress) -> None:
        at_root = {root_of(each): each for each in self._old}
        earlier = defaultdict(list)
        for old, new in self._subjects:
            earlier[new].append(old)
        for old in filter(self._sides.is_asked_for, self._old):
            if not self._can_run(old):
                root = root_of(old)
                self._skip(Place(root), _program(root), "it had errors in the old revision")
        for done, new in enumerate(self._new):
            progress(done, len(self._new))
            root = root_of(new)
            olds = [at_root[root]] if root in at_root else earlier[new]
            if not any(map(self._sides.is_asked_for, [new, *olds])):
                continue
            known: Counter[tuple[str, str]] = Counter()
            for old in olds:
                known |= Counter(map(_identity, self._errors(old)))
            counts, errors = (known.total(), len(self._errors(new))), []
            for error in self._errors(new):
                known[key := _identity(error)] -= 1
                if known[key] < 0:
                    errors.append(report_finding(error))
            for each in errors:
                place = Place(each.location.path, each.location.line)
                detail = f"has a new error, {each.code}: {each.message}"
                change = Difference(
                    place, _program(root), Measure.ERRORS, *counts, True, detail=detail
                )
                item = self._add(change)
                if not self._can_run(new):
                    self.broken.setdefault(root, item)

    def _compare_pair(
        self, old: Program, new: Program, subjects: dict[Subject, Subject], progress: Progress
    ) -> None:
        if _obstacle(old, list(subjects.values())) or _obstacle(new, list(subjects)):
            for subject, was in list(subjects.items()):
                place = _place(Member(new, subject).declaration)
                if obstacle := _obstacle(old, [was]):
                    self._skip(place, subject, f"in the old revision {obstacle}")
                elif obstacle := _obstacle(new, [subject]):
                    detail = f"can no longer be analysed: {obstacle}"
                    self._add(
                        Difference(
                            place, subject, Measure.COMPARED, True, False, True, detail=detail
                        )
                    )
                if obstacle:
                    del subjects[subject]
        runtime, known = self._runtime_of(old, new), len(self._report.items)
        PlanComparison(old, new, subjects, self._report, runtime or DEFAULT_RUNTIME).run(progress)
        if runtime is None:
            documented = self._report.items[known:]
            self._report.items += contrast_with_agentspec(old, new, subjects, documented)
        self._list_removed_marks(old, new)

    def _runtime_of(self, old: Program, new: Program) -> RuntimeName | None:
        """Returns the runtime that the settings name, now or else before."""
        named = (self._side_of[x].settings.for_file(root_of(x)).runtime for x in (new, old))
        return next(filter(None, named), None)

    def _list_removed_marks(self, old: Program, new: Program) -> None:
        """Warns of each, since without its mark a later change may repeat the skill freely."""
        for skill in new.all("skill"):
            was, now = (each.idempotence(skill.name) for each in (old, new))
            if was is Idempotence.UNSAFE and now is not was:
                change = Difference(
                    _place(skill),
                    Subject("skill", skill.name),
                    Measure.IDEMPOTENT,
                    False,
                    True if now is Idempotence.SAFE else None,
                    is_warning=True,
                    detail='is no longer marked idempotent "false"',
                )
                self._add(change)

    def _list_declarations(self) -> None:
        """Lists the agents, pipelines and environments that are added, removed or renamed.

        A program with new errors may only seem to have lost one, so its losses are left out.
        """
        pairing = self._pairing
        renamed = [(old, new) for old, new in pairing.pairs if old.subject != new.subject]
        for old, new in renamed:
            detail = f"is added, and compared with {quoted(old.subject.name)}, which it resembles"
            self._list(new.program, new.declaration, detail, exists=True)
        gone = [*pairing.removed, *(old for old, _ in renamed)]
        removed = [(each.program, each.declaration) for each in gone]
        added = [(each.program, each.declaration) for each in pairing.added]
        for before, after in self._subjects:
            removed += _environments_only_in(before, after)
            added += _environments_only_in(after, before)
        for program, each in removed:
            if root_of(program) not in self.broken:
                self._list(program, each, "is removed", exists=False)
        for program, each in added:
            self._list(program, each, "is added", exists=True)

    def _list(
        self, program: Program, declaration: Declaration, detail: str, *, exists: bool
    ) -> None:
        if self._sides.is_asked_for(program):
            place, subject = _place(declaration), Subject(declaration.kind, declaration.name)
            self._add(Difference(place, subject, Measure.EXISTS, not exists, exists, detail=detail))

    def _skip(self, place: Place, subject: Subject, reason: str) -> None:
        detail = f"is not compared: {reason}"
        self._add(
            Difference(
                place, subject, Measure.COMPARED, False, False, is_warning=True, detail=detail
            )
        )

    def _add(self, change: Difference) -> Item:
        self._report.items.append(item := Item([change]))
        return item


def _obstacle(program: Program, subjects: list[Subject]) -> str | None:
    """Returns why no plan can be made, as for an agent from a registry's package."""
    try:
        for environment in "", *program.names("environment"):
            build_plan(program, subjects, environment)
    except UserError as error:
        return str(error)
    return None


def _environments_only_in(
    program: Program, other: Program
) -> Iterator[tuple[Program, Declaration]]:
    for each in program.all("environment"):
        if not other.declares("environment", each.name):
            yield program, each


def _identity(error: Diagnostic) -> tuple[str, str]:
    """Returns what an error is recognised by, even when its declaration has moved."""
    report = report_finding(error)
    return report.code, report.declaration


def _program(root: Path) -> Subject:
    return Subject("program", relative(root))


def _place(declaration: Declaration) -> Place:
    (line, _), _ = declaration.name_span.range
    return Place(declaration.file.path or Path(), line + 1)
