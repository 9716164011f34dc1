"""Finds the mistakes of a profile, and its tables that apply to no program."""

from collections.abc import Iterator

from intentlang_ls.common.config.origin import Mistake, Mistakes
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import quoted
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.surroundings import environments
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.name_checks import is_among
from intentlang_ls.scenario.profile import profile_at
from intentlang_ls.scenario.profile_fit import table_names, unused_names, wrong_weights


def profile_mistakes(document: ScenarioDocument, programs: list[Program]) -> list[Mistake]:
    """Returns the mistakes of a profile.

    Routes are wrong if they fit none of the programs that have their agent.
    """
    mistakes = Mistakes()
    with mistakes.collected():
        profile_at(document.top)
    for name, table in document.top.child("agent").entries():
        holders = (each for each in programs if each.declares("agent", name))
        verdicts = (list(wrong_weights(each, name, table)) for each in holders)
        fewest = min(verdicts, key=len, default=None)
        mistakes += fewest or []
    return mistakes


def unused_entries(document: ScenarioDocument, programs: list[Program]) -> Iterator[Mistake]:
    """Yields the names inside tables that no program uses, of those that the table applies to."""
    findings = [
        (program, {each.origin.path: each for each in unused_names(program, document.top, name)})
        for program in programs
        for name in environments(document, (), program)
    ]
    for path, mistake in {path: x for _, found in findings for path, x in found.items()}.items():
        if all(
            path in found
            for program, found in findings
            if path[0] != "agent" or program.declares("agent", str(path[1]))
        ):
            yield mistake


def unused_tables(document: ScenarioDocument, programs: list[Program]) -> Iterator[Mistake]:
    for kind, name, origin, *_ in document.mentions() if programs else ():
        if len(origin.path) != 2:
            continue  # It is a name inside a table.
        known: set[str] = set()
        for program in programs:
            for environment in environments(document, origin.path, program):
                known.update(table_names(program, kind, environment))
            if is_among(kind, name, known):
                break
        else:
            problem = f"No program here has the {kind} {quoted(name)}, so its table is unused."
            yield Mistake(origin, f"{problem} {did_you_mean(name, known)}")
            continue
        agents = (each.agent(name) for each in programs if kind == "agent")
        has_items = document.top.child(kind).child(name).has("items")
        if (
            kind == "agent"
            and not has_items
            and all(each.script is not None for each in agents if each)
        ):
            yield Mistake(origin, f"{quoted(name)} calls no model, so its table is unused.")
