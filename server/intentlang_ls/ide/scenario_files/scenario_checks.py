"""Finds all that would make `intentlang test` refuse a scenario file's own text."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from intentlang_ls.common.config.origin import InvalidInput, Mistake, Mistakes, Origin
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.ide.scenario_files.document import ScenarioDocument, text_of
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.faults import FaultType
from intentlang_ls.scenario.files import CONTENTS, STORED_SCENARIO, repeated_names
from intentlang_ls.scenario.name_checks import unknown_mentions, wrong_routes
from intentlang_ls.scenario.profile import read_profile
from intentlang_ls.scenario.profile_fit import unused_table_notes


def scenario_mistakes(document: ScenarioDocument, around: Surroundings) -> list[Mistake]:
    """Returns the mistakes of a scenario file. One may be listed more than once."""
    mistakes = Mistakes(repeated_names(document.top))
    with mistakes.collected():
        CONTENTS.read(document.top)
    for scenario in document.scenarios:
        mistakes += _own_mistakes(scenario)
    try:
        source = around.load(document.source)
    except UserError as error:
        return [*mistakes, _missing_source(document, error)]

    @cache
    def profile_problem(written: str, program: Program, environment: str) -> str:
        return _profile_problem(document, around, written, program, environment)

    for scenario in document.scenarios:
        program = around.program_of(source, scenario)
        environment = text_of(scenario.child("environment")) or ""
        mistakes += _name_mistakes(program, scenario, environment)
        profile = (scenario if scenario.has("profile") else document.top).child("profile")
        cost = scenario.child("expect").child("max_mean_cost")
        if written := text_of(profile):
            if problem := profile_problem(written, program, environment):
                mistakes.append(profile.mistake(problem))
        elif cost.value is not None:
            mistakes.append(cost.mistake("needs a `profile` with prices"))
    return mistakes


def _own_mistakes(scenario: Origin) -> Mistakes:
    """Returns the mistakes that show without the program.

    Keys are judged together only once each is valid, so a wrong fault is kept from the rest.
    """
    mistakes = Mistakes()
    with mistakes.collected():
        STORED_SCENARIO.read(scenario)
    if mistakes and isinstance(scenario.value, dict):
        with mistakes.collected():
            STORED_SCENARIO.read(replace(scenario, value=scenario.value | {"fault": []}))
    if isinstance(scenario.child("fault").value, dict):
        with mistakes.collected():
            FaultType().read(scenario.child("fault"))
    return mistakes


def _name_mistakes(program: Program, scenario: Origin, environment: str) -> Iterator[Mistake]:
    yield from unknown_mentions(program, scenario, STORED_SCENARIO.mentions(scenario), environment)
    written = ((router, text_of(each)) for router, each in scenario.child("route").entries())
    yield from wrong_routes(program, scenario, {router: to for router, to in written if to})


def _missing_source(document: ScenarioDocument, error: UserError) -> Mistake:
    source = document.top.child("source")
    if source.value is None:
        advice = 'Name the program at the top of this file: `source = "FILE.ias"`.'
        return Mistake(source, f"The program cannot be read: {error}. {advice}")
    return source.mistake(f"cannot be read: {error}")


def _profile_problem(
    document: ScenarioDocument,
    around: Surroundings,
    written: str,
    program: Program,
    environment: str,
) -> str:
    if "\0" in written:
        return ""  # The key's type has refused it.
    path = absolute(document.path.parent / written)
    try:
        profile = read_profile(path, around.file_system.read_text(path))
        unused_table_notes(program, profile, environment)
    except InvalidInput as error:
        return f"has a mistake at {error.messages[0]}"
    except UserError as error:
        return f"cannot be used: {error.messages[0]}"
    return ""
