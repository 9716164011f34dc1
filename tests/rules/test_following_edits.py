"""Diagnostics that follow edits chunk by chunk equal those of a fresh check."""

from random import Random

import pytest

from intentlang_ls.ide.shown_findings import ShownFindings
from intentlang_ls.reports.findings import one_for_each_cause, report_finding
from intentlang_ls.rules.engine import DEFAULT_LEVELS, FileDiagnostics, diagnose
from tests.rules.test_shared_libraries import EVERY_RULE, IMPORTS, declaration, imports, runtime_of
from tests.support.damage import range_of
from tests.support.texts import agent, load

IGNORED = ["unknown-provider", "unknown-fallback", "retry-in-pipeline", "agentspec-ignored", "nope"]


def piece(random):
    rule, name = random.choice(IGNORED), random.choice(["alpha", "beta", "zeta", "A"])
    model = random.choice(["llama3", "phi"])
    choices = {
        declaration(random): 8,
        agent(name, model=model): 4,
        agent(name, f'fallback "x" # intentlang: ignore[{rule}]', model=model): 1,
        f'# intentlang: ignore[{rule}]\nagent "{name}" {{ prompt system model "{model}" }}\n': 2,
        f"# intentlang: ignore-file[{rule}]\n": 1,
    }
    return random.choices(list(choices), list(choices.values()))[0]


def words(report):
    related = [(place.range, message) for place, message in report.related]
    return report.location.range, report.code, report.level, report.text, related


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_editor_is_shown_what_check_reports(seed):
    random = Random(seed)
    pieces = {
        name: [
            imports(random, name),
            *(piece(random) for _ in range(12 if name == "lib.ias" else 3)),
        ]
        for name in IMPORTS
    }
    sources, files = load({name: "".join(each) for name, each in pieces.items()})
    followed = {name: (FileDiagnostics(file), ShownFindings(file)) for name, file in files.items()}
    for step in range(25):
        levels = EVERY_RULE if step // 10 == 1 else DEFAULT_LEVELS
        name = random.choice([*files, "lib.ias", "lib.ias"])
        at = random.randrange(len(pieces[name]))
        start, new = len("".join(pieces[name][:at])), piece(random) if at else imports(random, name)
        replaced = range_of(files[name].document.text, start, start + len(pieces[name][at]))
        sources.project.edit(files[name], replaced, new)
        pieces[name][at] = new
        for name, (found, shown) in followed.items():
            programs = sources.project.programs_of(files[name])
            stale = found.update(programs, levels, runtime_of)
            shown.replace({chunk: found.by_chunk.get(chunk, []) for chunk in stale})
            due = list(map(report_finding, diagnose(files[name], programs, levels, runtime_of)))
            sent = map(report_finding, shown.select(0).sent)
            assert list(map(words, sent)) == list(map(words, one_for_each_cause(due)))
