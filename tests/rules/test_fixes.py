from collections import Counter
from random import Random

import pytest

from intentlang_ls.commands.fix import apply_fixes, fix_until_settled
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.simulation.engine.simulator import simulate
from tests.rules.test_examples import program_of
from tests.support.damage import damaged
from tests.support.programs import dry_run
from tests.support.properties import fixes_converge
from tests.support.texts import HEADER, agent, findings, load, retries, sample_texts

TEXTS = [*sample_texts(), *(program_of(rule.bad) for rule in RULES.values())]


def diagnostics(sources, files):
    return [each for file in files.values() for each in sources.diagnostics(file)]


def errors(found):
    return Counter(each.rule.name for each in found if each.level is Level.ERROR)


@pytest.mark.parametrize("number", range(len(TEXTS)))
def test_every_fix_removes_its_finding_and_adds_no_error(number):
    before = diagnostics(*load(TEXTS[number]))
    for index, diagnostic in enumerate(before):
        rule = diagnostic.rule
        for choice, fix in enumerate(diagnostic.finding.fixes()):
            assert rule.fixes and (rule.has_safe_fixes or not fix.safe)
            sources, files = load(TEXTS[number])
            apply_fixes(sources, [list(diagnostics(sources, files)[index].finding.fixes())[choice]])
            after = diagnostics(sources, files)
            counts = [sum(each.rule is rule for each in found) for found in (after, before)]
            # This mark answers the note's question, and so turns it into a warning.
            confirms = "never to be repeated" in fix.title
            assert counts[0] == counts[1] if confirms else counts[0] < counts[1], fix.title
            # A line that can be read at last may show a mistake of its own.
            assert rule.name == "syntax-error" or not errors(after) - errors(before), fix.title
    fixes_converge(TEXTS[number], unsafe=True)


@pytest.mark.parametrize(
    "rule", [each for each in RULES.values() if each.fixes], ids=lambda r: r.name
)
def test_a_rule_that_promises_fixes_has_one_for_its_example(rule):
    found = diagnostics(*load(program_of(rule.bad), RuleSelection(frozenset({rule.name}))))
    assert any(list(each.finding.fixes()) for each in found if each.rule is rule)


@pytest.mark.parametrize("seed", range(100))
def test_fixes_converge_on_damaged_files(seed):
    random = Random(seed)
    fixes_converge({"main.ias": damaged(random, random.choice(TEXTS), 3)}, unsafe=bool(seed % 2))


def test_the_gateway_retries_and_then_falls_back():
    text = HEADER + retries("a", 2, 'fallback "b"') + agent("b", model="claude")
    sources, files = load(text + 'pipeline "p" { step "s" { agent "a" } }\n')
    fix_until_settled(sources, list(files.values()), unsafe=True)
    assert findings(sources, files) == []
    run = dry_run((sources, files), pipeline="p", fault=[{"on": "agent:a", "error": "network"}])
    trace = simulate(run.plan, run.scenario)
    assert (trace.last.outcome, trace.model_calls) == ("success", 4)


def test_two_agents_are_not_made_each_others_fallback():
    sources, files = load(HEADER + "".join(agent(name, 'on_error "fallback"') for name in "ab"))
    fix_until_settled(sources, list(files.values()), unsafe=True)
    assert not errors(diagnostics(sources, files))


def fixed(text, *, unsafe=True):
    sources, files = load(text)
    fix_until_settled(sources, list(files.values()), unsafe=unsafe)
    return sources, files, files["main.ias"].document.text


@pytest.mark.parametrize(
    "overlays",
    [
        'agent "a" { fallback "c" }',
        'agent "a" { fallback "c" max_turns "3" }',
        'agent "a" {\n    on_error "retry"\n    fallback "c"\n  }',
        'agent "a" { fallback "b" }\n  agent "a" { fallback "c" }',
    ],
)
def test_the_gateway_takes_over_an_environments_fallback(overlays):
    backups = agent("b", model="claude-b") + agent("c", model="claude-c")
    environment = f'environment "prod" {{\n  {overlays}\n}}\n'
    sources, files, _ = fixed(HEADER + retries("a", 2, 'fallback "b"') + backups + environment)
    assert findings(sources, files) == []
    fault = [{"on": "agent:a", "error": "network"}]
    run = dry_run((sources, files), agent="a-gateway", environment="prod", fault=fault)
    trace = simulate(run.plan, run.scenario)
    assert (trace.last.served_by, trace.model_calls) == ("c", 4)


IGNORE = "# intentlang: ignore[suspicious-value]"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ([IGNORE, 'timeout "30"'], []),
        ([f'timeout "30" {IGNORE} for now'], []),
        ([f"# why {IGNORE}", "# and more", 'timeout "30"'], ["# why", "# and more"]),
    ],
)
def test_an_ignore_comment_goes_with_its_line(lines, kept, line_end):
    before, after = (
        (HEADER + agent("a", *each, 'timeout "40"')).replace("\n", line_end)
        for each in (lines, kept)
    )
    assert fixed(before, unsafe=False)[2] == after


def test_nothing_is_put_between_an_ignore_comment_and_its_line():
    lines = "# intentlang: ignore[fallback-same-model]", 'fallback "b"'
    text = fixed(HEADER + agent("a", *lines) + agent("b"))[2]
    assert text == HEADER + agent("a", 'on_error "fallback"', *lines) + agent("b")


def test_a_model_given_as_fallback_gets_an_agent_with_that_model():
    text = HEADER + agent("a", 'on_error "fallback"', 'fallback "gpt-4o-mini"')
    assert "looks like a model" in findings(*load(text))[0][3]
    assert fixed(text)[2].endswith(agent("gpt-4o-mini", model="gpt-4o-mini"))


@pytest.mark.parametrize(("path", "wanted"), [("./taem.ias", "./team.ias"), ("./x.ias", "./x.ias")])
def test_an_import_gets_the_nearest_path_only_if_it_is_near(path, wanted):
    text = f'{HEADER}import "{path}"\n# team.ias\n{HEADER.replace("system", "other")}'
    assert f'import "{wanted}"' in fixed(text)[2]
