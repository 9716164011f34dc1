"""Holds a scenario file against its program and its profiles."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from intentlang_ls.common.config.origin import NOWHERE, InvalidInput, Mistake
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.ide.scenario_files.needs import (
    Need,
    NeedKind,
    price_need,
    profile_need,
    routes_of,
)
from intentlang_ls.ide.scenario_files.section import Section
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.files import STORED_SCENARIO
from intentlang_ls.scenario.name_checks import is_among, known_names, unknown_mentions, wrong_routes
from intentlang_ls.scenario.profile import Profile, read_profile
from intentlang_ls.scenario.profile_fit import unused_table_notes
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.gaps import missing_prices
from intentlang_ls.simulation.planner import build_plan
from intentlang_ls.workspace.subjects import program_for


class ProgramChecks:
    """One check of a scenario file. Raises `UserError` if its program cannot be read."""

    def __init__(self, head: Section, around: Surroundings) -> None:
        self._head, self._around = head, around
        source = around.load(head.source)
        self._settings = around.sources.settings.for_file(source.path)
        self._program_of = cache(partial(program_for, around.sources, source))
        self._known_names = cache(known_names)
        self._profile = cache(self._read_profile)
        self._problem_of_profile = cache(self._find_problem_of_profile)
        self._price_gap = cache(self._find_price_gap)
        self._written = cache(head.profile_or_default)

    def is_met(self, need: Need) -> bool:
        """Returns whether a scenario is spared the mistake or warning that this need may give."""
        program = self._program_of(need.subject)
        match need.kind:
            case NeedKind.NAME:
                kind, name = need.words
                return is_among(kind, name, self._known_names(program, kind, need.environment))
            case NeedKind.ROUTE:
                router, delegate = need.words
                return not any(wrong_routes(program, NOWHERE, {router: delegate}))
            case NeedKind.PROFILE:
                # The file's own `profile` is marked once, and not in each scenario.
                return need.profile is None or not self._profile_problem(need)
            case NeedKind.PRICES:
                return bool(self._written(need.profile)) and not self._price_gap(need)

    def file_mistakes(self, needs: Iterable[Need]) -> Iterator[Mistake]:
        """Yields what is wrong with the `profile` at the top of the file."""
        users = (x for x in needs if x.kind is NeedKind.PROFILE and x.profile is None)
        for problem in sorted(set(map(self._profile_problem, users)) - {""}):
            yield self._head.top.child("profile").mistake(problem)

    def mistakes(self, section: Section) -> Iterator[Mistake]:
        for scenario in section.scenarios:
            need = profile_need(scenario)
            program, mentions = self._program_of(need.subject), STORED_SCENARIO.mentions(scenario)
            yield from unknown_mentions(program, scenario, mentions, need.environment)
            yield from wrong_routes(program, scenario, routes_of(scenario))
            if not self.is_met(need):
                yield scenario.child("profile").mistake(self._profile_problem(need))
            if price_need(scenario) and not self._written(need.profile):
                cost = scenario.child("expect").child("max_mean_cost")
                yield cost.mistake("needs a `profile` with prices")

    def price_warnings(self, section: Section) -> Iterator[Mistake]:
        for scenario in section.scenarios:
            if (need := price_need(scenario)) and (gap := self._price_gap(need)):
                cost = scenario.child("expect").child("max_mean_cost")
                yield cost.mistake(f"may be undecided. {gap.statement} {gap.remedy}")

    def price_gap(self, need: Need, profile: Profile) -> Assumption | None:
        """Returns what the profile leaves unpriced of all that the scenario's subject may call."""
        program, subject = self._program_of(need.subject), need.subject
        if subject is None or not program.declares(*subject):
            return None
        [written] = need.words
        named = RuntimeName(written) if written in RUNTIMES else self._settings.runtime
        scenario = Scenario(runtime=named or DEFAULT_RUNTIME).sent_to(subject)
        with suppress(UserError):  # A program that cannot be planned has findings of its own.
            plan = build_plan(program, [subject], need.environment, self._settings.breakers)
            plan = RUNTIMES[scenario.runtime].plan_from(replace(plan, profile=profile))
            return missing_prices(plan, scenario)
        return None

    def _find_price_gap(self, need: Need) -> Assumption | None:
        profile = self._profile(self._written(need.profile))
        return self.price_gap(need, profile) if isinstance(profile, Profile) else None

    def _profile_problem(self, need: Need) -> str:
        written, program = self._written(need.profile), self._program_of(need.subject)
        return self._problem_of_profile(written, program, need.environment)

    def _find_problem_of_profile(self, written: str, program: Program, environment: str) -> str:
        profile = self._profile(written)
        if not isinstance(profile, Profile):
            return _worded(profile) if profile else ""
        try:
            unused_table_notes(program, profile, environment)
        except UserError as error:
            return _worded(error)
        return ""

    def _read_profile(self, written: str) -> Profile | UserError | None:
        if not written or "\0" in written:
            return None  # There is none, or the key's type has refused it.
        path = absolute(self._head.path.parent / written)
        try:
            return read_profile(path, self._around.file_system.read_text(path))
        except UserError as error:
            return error


def _worded(error: UserError) -> str:
    lead = "has a mistake at" if isinstance(error, InvalidInput) else "cannot be used:"
    return f"{lead} {error.messages[0]}"


def missing_source(head: Section, error: UserError) -> Mistake:
    source = head.top.child("source")
    if source.value is None:
        advice = 'Name the program at the top of this file: `source = "FILE.ias"`.'
        return Mistake(source, f"The program cannot be read: {error}. {advice}")
    return source.mistake(f"cannot be read: {error}")
