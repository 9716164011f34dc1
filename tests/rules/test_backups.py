"""What the fixes of a missing or unknown fallback write, and which fallbacks count as heavier."""

import pytest

from intentlang_ls.commands.fix import apply_fixes, fix_until_settled
from intentlang_ls.ide.actions import gateway_refactorings
from intentlang_ls.rules.stand_ins import shortfall
from tests.support.texts import HEADER, agent, cursor_in, falls_back, findings, load, retries, skill

GUARDRAIL = 'guardrail "pii" { mode "warn" keywords ["passport"] }\n'


def fixes_of(sources, files):
    found = sources.diagnostics(files["main.ias"])
    return [fix for each in found for fix in each.finding.fixes()]


def with_created_backup(text):
    sources, files = load(HEADER + text)
    (fix,) = (each for each in fixes_of(sources, files) if each.title.startswith("Create"))
    apply_fixes(sources, [fix])
    assert findings(sources, files) == []
    return files["main.ias"].document.text


@pytest.mark.parametrize("fallback", ["", 'fallback ""', 'fallback "spare"'])
@pytest.mark.parametrize(
    ("lines", "others", "model"),
    [
        ([], "", "claude-haiku-4-5"),
        ([], agent("b", model="gpt-4.1") + agent("c", model="ollama/qwen"), "ollama/qwen"),
        (['timeout "5s"', 'uses guardrail "pii"'], GUARDRAIL, "claude-haiku-4-5"),
        ([], 'policy "p" { deny model "claude-haiku-4-5" }', "gpt-4o-mini"),
        (
            [],
            'environment "e" { agent "a" { model "claude-haiku-4-5" timeout "2s" } }',
            "gpt-4o-mini",
        ),
    ],
)
def test_a_created_fallback_makes_no_new_finding(fallback, lines, others, model):
    text = with_created_backup(agent("a", 'on_error "fallback"', fallback, *lines) + others)
    created = text.partition('agent "spare"' if "spare" in fallback else 'agent "a-backup"')[2]
    assert f'model "{model}"' in created.partition("}")[0]


def test_a_fallback_created_for_an_environment_makes_none_either():
    overlay = 'environment "e" { agent "a" { on_error "fallback" fallback "spare" } }'
    assert 'model "claude-haiku-4-5"' in with_created_backup(agent("a") + overlay)


def test_an_unknown_fallback_is_offered_the_agents_that_close_no_cycle():
    others = falls_back("caller", "a", model="claude") + agent("other") + agent("z-backup")
    titles = [each.title for each in fixes_of(*load(HEADER + falls_back("a", "nobody") + others))]
    assert titles == [
        'Create the agent "nobody"',
        'Fall back to "z-backup"',
        'Fall back to "other"',
    ]


@pytest.mark.parametrize(
    ("statement", "burdens"),
    [
        ('respond "Sorry"', None),
        ('if input == "" { respond "What?" } else { respond "Sorry" }', None),
        ("use skill search", "a longer timeout and more skills"),
        ("delegate to c", "a longer timeout"),
    ],
)
def test_a_scripted_fallback_is_blamed_only_for_what_it_does(statement, burdens):
    primary = agent("a", 'timeout "5s"', 'on_error "fallback"', 'fallback "b"')
    backup = agent("b", 'uses skill "search"', f"on input {{ {statement} }}")
    found = findings(*load(HEADER + primary + backup + agent("c") + skill("search")))
    texts = [each[3] for each in found if each[1] == "fallback-not-simpler"]
    assert [text.partition(" has ")[2].partition(" than ")[0] for text in texts] == (
        [burdens] if burdens else []
    )


SEARCH, PII = 'uses skill "search"', 'uses guardrail "pii"'
MEANS = GUARDRAIL + skill("search").replace("{ d", '{ metadata { idempotent "true" } d', 1)
TO_C, TO_D = 'delegate to agent "c"', 'delegate to agent "d"'


def after_unsafe_fixes(text):
    sources, files = load(HEADER + MEANS + text)
    fix_until_settled(sources, list(files.values()), unsafe=True)
    return sources.project.programs_of(files["main.ias"])[0]


@pytest.mark.parametrize(
    ("primary", "backup", "lacking"),
    [
        ([SEARCH, PII], [], 'the skill "search" and the guardrail "pii"'),
        ([SEARCH, PII], [SEARCH, PII], ""),
        ([], [SEARCH, PII], ""),
        ([SEARCH], [SEARCH, 'on input { respond "Sorry" }'], 'the skill "search"'),
        ([SEARCH], ['on_error "fallback"', 'fallback "c"'], 'the skill "search"'),
        ([TO_C], [PII], 'the skill "search"'),
        (["on input { delegate to c }"], [SEARCH], 'the guardrail "pii"'),
        ([TO_C, TO_D], [TO_C, TO_D], ""),
        ([SEARCH, PII], [TO_C], ""),
        ([SEARCH, PII], [TO_C, TO_D], 'the guardrail "pii"'),
    ],
)
def test_a_backup_needs_the_means_of_an_agent_and_of_its_delegates(primary, backup, lacking):
    agents = agent("a", *primary) + agent("b", *backup) + agent("c", SEARCH, PII) + agent("d")
    sources, files = load(HEADER + MEANS + agents)
    (program,) = sources.project.programs_of(files["main.ias"])
    assert str(shortfall(program, "a", "b")) == lacking


def test_an_agent_that_cannot_do_the_job_is_listed_last_and_marked():
    text = agent("a", SEARCH, 'on_error "fallback"') + agent("backup") + agent("twin", SEARCH)
    assert [each.title for each in fixes_of(*load(HEADER + MEANS + text))] == [
        'Fall back to "twin"',
        'Create the agent "a-backup" and fall back to it',
        'Fall back to "backup" (it lacks the skill "search")',
    ]
    assert after_unsafe_fixes(text).agent("a").falls_back_to == "twin"


@pytest.mark.parametrize("fallback", ["", 'fallback "nobody"'])
@pytest.mark.parametrize(
    "lines", [[SEARCH, PII], [PII, f'{TO_C} when "always"'], ["on input { delegate to c }"]]
)
def test_a_created_fallback_can_do_the_job(fallback, lines):
    text = agent("a", *lines, 'on_error "fallback"', fallback) + agent("backup")
    program = after_unsafe_fixes(text + agent("c", SEARCH, 'delegate to agent "d"') + agent("d"))
    picked = program.agent("a").falls_back_to
    assert program.declares("agent", picked) and picked != "backup"
    assert not shortfall(program, "a", picked)


@pytest.mark.parametrize(("lines", "is_added"), [([], False), ([SEARCH], True)])
def test_a_gateway_to_an_idle_backup_is_added_only_if_that_can_do_the_job(lines, is_added):
    program = after_unsafe_fixes(retries("a", 1, SEARCH) + agent("backup", *lines, model="claude"))
    assert program.declares("agent", "a-gateway") == is_added


def test_the_gateways_that_an_editor_offers_are_marked_too():
    others = agent("backup") + agent("twin", SEARCH)
    cursor, *_ = cursor_in(HEADER + MEANS + "$0" + retries("a", 1, SEARCH) + others)
    assert [each.title.partition(" to ")[2] for each in gateway_refactorings(cursor)] == [
        '"twin": add the gateway "a-gateway"',
        '"backup": add the gateway "a-gateway" (it lacks the skill "search")',
    ]
