"""Puts each mistake of a document on the text that causes it, with a fix where one is known."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from itertools import islice

from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.config.toml_layout import Extent, Replacement
from intentlang_ls.common.config.toml_problems import toml_problems
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import counted
from intentlang_ls.ide.scenario_files import profile_checks
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.fixes import fix_for, source_fix
from intentlang_ls.ide.scenario_files.marks import extents_of
from intentlang_ls.ide.scenario_files.needs import NeedKind
from intentlang_ls.ide.scenario_files.own_checks import own_mistakes
from intentlang_ls.ide.scenario_files.scenario_checks import ProgramChecks, missing_source
from intentlang_ls.ide.scenario_files.section import Section
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.rules.rule import Level
from intentlang_ls.scenario.files import repeated_names

# While an agent's name is being changed, every scenario may have the same mistake.
MOST_SECTIONS_MARKED = 50
_MOST_TOML_PROBLEMS = 100


class FindingKind(StrEnum):
    """What an editor shows as the code of a finding."""

    TOML = "invalid-toml"
    SCENARIO = "invalid-scenario"
    PROFILE = "invalid-profile"
    UNUSED_TABLE = "unused-profile-table"
    MISSING_PRICE = "missing-price"
    MORE = "more-findings"

    @property
    def level(self) -> Level:
        is_error = self in (FindingKind.TOML, FindingKind.SCENARIO, FindingKind.PROFILE)
        return Level.ERROR if is_error else Level.WARNING


@dataclass(frozen=True)
class ScenarioFinding:
    """One thing that is wrong, by offsets in the document."""

    extent: Extent
    message: str
    kind: FindingKind
    # A fix is looked for only when it is asked for.
    find_fix: Callable[[], Replacement | None] = field(default=lambda: None, compare=False)

    @property
    def fix(self) -> Replacement | None:
        return self.find_fix()


def findings(
    document: ScenarioDocument, around: Surroundings, within: Extent | None = None
) -> list[ScenarioFinding]:
    """Returns the findings of a document, or of the sections that an extent touches, in order."""
    if document.is_profile:
        return _Marker(document, around, 0).findings(_profile_mistakes(document.head, around))
    try:
        checks = ProgramChecks(document.head, around)
        of_file = list(checks.file_mistakes(document.needs))
    except UserError as error:
        checks, of_file = None, [missing_source(document.head, error)]
    suspects = _suspects(document, checks)
    if within:
        first, last = map(document.index_at, within)
        suspects = [each for each in suspects if first <= each <= last]
    found = []
    for index in sorted(suspects[:MOST_SECTIONS_MARKED]):
        marker = _Marker(document, around, index)
        section, earlier = marker.section, document.repeated_names.get(index, ())
        errors = list(repeated_names(section.top, earlier))
        errors += own_mistakes(section) if document.summaries[index].has_own_mistakes else ()
        errors += [*(() if index else of_file), *(checks.mistakes(section) if checks else ())]
        warnings = checks.price_warnings(section) if checks else ()
        found += marker.findings(
            {FindingKind.SCENARIO: errors, FindingKind.MISSING_PRICE: warnings}
        )
    if left := suspects[MOST_SECTIONS_MARKED:]:
        found.append(_more(document, left))
    return sorted(found, key=lambda each: each.extent)


def _suspects(document: ScenarioDocument, checks: ProgramChecks | None) -> list[int]:
    """Returns the first section, and each other that has a finding, with own mistakes first."""
    summaries = document.summaries
    suspects = [0, *(index for index, each in enumerate(summaries) if each.has_own_mistakes)]
    suspects += document.repeated_names
    unmet = {each for each in document.needs if not checks.is_met(each)} if checks else set()
    errors = {each for each in unmet if each.kind is not NeedKind.PRICES}
    for needs in filter(None, [errors, unmet - errors]):
        suspects += (i for i, each in enumerate(summaries) if not needs.isdisjoint(each.needs))
    return list(dict.fromkeys(suspects))


def _more(document: ScenarioDocument, left: list[int]) -> ScenarioFinding:
    start = document.starts[min(left)]
    extent = Extent(start, document.text.index("]]", start) + 2)
    message = (
        f"The findings of {counted(len(left), 'more scenario')} are not shown, from this one on. "
        "Mend the others first, or run `intentlang test`."
    )
    return ScenarioFinding(extent, message, FindingKind.MORE)


def _profile_mistakes(
    section: Section, around: Surroundings
) -> dict[FindingKind, Iterable[Mistake]]:
    programs = around.programs(section)
    return {
        FindingKind.PROFILE: profile_checks.profile_mistakes(section, programs),
        FindingKind.UNUSED_TABLE: [
            *profile_checks.unused_tables(section, programs),
            *profile_checks.unused_entries(section, programs),
        ],
        FindingKind.MISSING_PRICE: profile_checks.missing_prices(section, around),
    }


class _Marker:
    """Makes the findings of one section."""

    def __init__(self, document: ScenarioDocument, around: Surroundings, index: int) -> None:
        self._document, self._around, self._index = document, around, index
        self._start = document.starts[index]
        self.section = document.section(index)

    def findings(self, groups: dict[FindingKind, Iterable[Mistake]]) -> list[ScenarioFinding]:
        """A line that is not TOML gets that one finding, and one with an error gets no warning."""
        found, line_of = list(self._toml_findings()), self.section.layout.line_of
        for kind, mistakes in groups.items():
            taken = {line_of(each.extent.start - self._start) for each in found}
            for mistake in {(each.origin.path, each.message): each for each in mistakes}.values():
                for extent in extents_of(self.section, mistake):
                    if line_of(extent.start) not in taken:
                        place, fix = (
                            extent.shifted(self._start),
                            partial(self._fix, mistake, extent),
                        )
                        found.append(ScenarioFinding(place, mistake.message, kind, fix))
        return sorted(found, key=lambda each: each.extent)

    def _toml_findings(self) -> Iterator[ScenarioFinding]:
        section = self.section
        if section.draft.error is None:
            return
        first_line = self._document.first_lines[self._index]
        problems = toml_problems(section.draft, section.schema, first_line)
        for extent, message, repair in islice(problems, _MOST_TOML_PROBLEMS):
            fix = partial(self._in_document, repair)
            yield ScenarioFinding(extent.shifted(self._start), message, FindingKind.TOML, fix)

    def _fix(self, mistake: Mistake, extent: Extent) -> Replacement | None:
        if mistake.origin.path == ("source",) and not (self._index or self.section.is_profile):
            return source_fix(self._document, self._around)
        return self._in_document(fix_for(self.section, self._around, mistake, extent))

    def _in_document(self, fix: Replacement | None) -> Replacement | None:
        return fix and fix.shifted(self._start)
