"""Skills that must not run twice: the mark, the rule, the hover, and the fixes that respect it."""

from random import Random

import pytest

from intentlang_ls.commands.fix import apply_fixes, fix_until_settled
from intentlang_ls.ide.describe import describe_declaration
from intentlang_ls.model.idempotence import Idempotence
from intentlang_ls.rules.engine import DEFAULT_LEVELS, diagnose
from intentlang_ls.rules.rule import Level
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.skill_calls import max_calls, risen_calls
from intentlang_ls.simulation.planner import build_plan
from tests.rules.test_incremental import edit
from tests.support.texts import (
    HEADER,
    WITHOUT_RUNTIME_NOTE,
    agent,
    falls_back,
    findings,
    load,
    retries,
)

RULE = "retried-side-effect"
USES = 'uses skill "pay"'
COMMAND = 'tool command { binary "x" }'
NEVER, SAFE = 'metadata { idempotent "false" }', 'metadata { idempotent "true" }'
CHECKED = 'validate { rule r error max_retries 2 when output != "" }'


def pay(*lines, name="pay"):
    lines = lines if any(each.startswith("tool") for each in lines) else (COMMAND, *lines)
    fields = 'description "d"', "input { q string }", "output { a string }"
    return f'skill "{name}" {{\n' + "".join(f"  {each}\n" for each in (*fields, *lines)) + "}\n"


def http(method):
    return f'tool http {{ method "{method}" url "u" }}'


def gateway(name, to, backup):
    return falls_back(name, backup, f"on input {{ delegate to {to} }}")


def diagnostics(text, rule=RULE):
    sources, files = load(HEADER + text)
    return [d for file in files.values() for d in sources.diagnostics(file) if d.rule.name == rule]


@pytest.mark.parametrize(
    ("lines", "level"),
    [
        ([], Level.INFO),
        ([NEVER], Level.WARNING),
        ([SAFE], None),
        ([SAFE, NEVER], Level.WARNING),
        (['metadata { owner "us" "idempotent" "False" }'], Level.WARNING),
        ([http("GET")], None),
        ([http("delete")], None),
        (['tool http { url "u" }'], None),
        ([http("POST")], Level.INFO),
        ([http("POST"), SAFE], None),
        ([http("GET"), NEVER], Level.WARNING),
        ([http("GET"), 'metadata { idempotent "no" }'], Level.INFO),
    ],
)
def test_the_mark_comes_before_the_method(lines, level):
    found = diagnostics(pay(*lines) + retries("a", 2, USES))
    assert [each.level for each in found] == ([level] if level else [])


@pytest.mark.parametrize("level", [Level.ERROR, Level.OFF])
def test_a_level_in_the_settings_holds_for_a_marked_skill_too(level):
    sources, files = load(HEADER + pay(NEVER) + retries("a", 2, USES))
    file = files["main.ias"]
    levels = {**WITHOUT_RUNTIME_NOTE.apply(DEFAULT_LEVELS), RULE: level}
    found = diagnose(file, sources.project.programs_of(file), levels)
    assert [each.level for each in found] == ([level] if level is Level.ERROR else [])


AGAIN = 'The fallback "b" can call "pay" again'


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (
            agent("a", USES) + agent("m", 'delegate "a"') + retries("t", 2, 'delegate "m"'),
            ['Retries can call "pay" 3 times'],
        ),
        (agent("a", USES, CHECKED), ['Regenerations can call "pay" 3 times']),
        (retries("a", 1, USES, CHECKED), ['Retries and regenerations can call "pay" 6 times']),
        (falls_back("a", "b", USES) + agent("b", USES), [AGAIN]),
        (falls_back("a", "b", USES) + falls_back("b", "c") + agent("c", USES), [AGAIN]),
        (gateway("g", "a", "b") + agent("a", USES) + agent("b", USES), [AGAIN]),
        (gateway("g", "a", "b") + agent("a", USES) + agent("b", 'delegate "a"'), [AGAIN]),
        (gateway("g", "a", "b") + agent("a", USES) + agent("b"), []),
        (falls_back("a", "b") + agent("b", USES), []),
        (agent("a", USES, "on input { for each x in [1, 2] { use skill pay } }"), []),
        (
            agent("a", USES, 'fallback "b"')
            + agent("b", USES)
            + 'environment "e" { agent "a" { on_error "fallback" } }',
            [f'In environment "e": {AGAIN}'],
        ),
        (
            falls_back("a", "b", USES)
            + falls_back("b", "c")
            + agent("c")
            + agent("d", USES)
            + 'environment "e" { agent "b" { fallback "d" } }',
            [f'In environment "e": {AGAIN}'],
        ),
        (
            retries("t", 1, 'delegate "m"')
            + agent("m", 'fallback "a"')
            + agent("a", USES)
            + 'environment "e" { agent "m" { on_error "fallback" } }',
            ['In environment "e": Retries can call "pay" 2 times'],
        ),
        (
            'import "./lib.ias"\n'
            + retries("t", 2, 'delegate "a"')
            + "# lib.ias\n"
            + agent("a", USES),
            ['Retries can call "pay" 3 times'],
        ),
    ],
)
def test_each_way_in_which_failure_handling_repeats_a_skill(text, messages):
    found = diagnostics(pay(NEVER) + text)
    assert len(found) == len(messages)
    for each, start in zip(found, messages, strict=True):
        assert each.level is Level.WARNING and each.finding.message.startswith(start)


def test_a_fallback_that_repeats_many_skills_gets_one_finding():
    names = [f"s{number}" for number in range(20)]
    uses = [f'uses skill "{each}"' for each in names]
    skills = "".join(pay(name=each) for each in names)
    [found] = diagnostics(skills + falls_back("a", "b", *uses) + agent("b", *uses))
    assert "can call 20 skills again" in found.finding.message


def test_an_edit_that_keeps_the_outline_checks_no_chain_again():
    chain = "".join(
        falls_back(f"a{n}", f"a{n + 1}", USES, f"max_turns {n + 100}") for n in range(60)
    )
    sources, files = load(HEADER + pay() + chain + agent("a60", USES))
    findings(sources, files)
    edit(sources, files["main.ias"], "max_turns 130", "max_turns 7")
    [program] = sources.project.programs_of(files["main.ias"])
    assert {each.name for each in program.unchecked} <= {"a29", "a30", "a31"}
    edit(sources, files["main.ias"], COMMAND, f"{COMMAND} {SAFE}")
    assert RULE not in [each[1] for each in findings(sources, files)]


@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["metadata"],
        ["metadata {}"],
        ['metadata { owner "us" }'],
        ['metadata { idempotent "no" }'],
    ],
)
@pytest.mark.parametrize(("number", "meaning"), [(0, Idempotence.SAFE), (1, Idempotence.UNSAFE)])
def test_the_fixes_write_the_mark_and_only_the_user_picks_one(lines, number, meaning):
    sources, files = load(HEADER + pay(*lines) + retries("a", 2, USES))
    [found] = (each for each in sources.diagnostics(files["main.ias"]) if each.rule.name == RULE)
    fix = list(found.finding.fixes())[number]
    apply_fixes(sources, [fix])
    assert fix.is_listed_only and found.program.idempotence("pay") is meaning
    assert {each[1] for each in findings(sources, files)} <= {RULE}


@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ('idempotent "flase"', '"false"'),
        ('idempotent "maybe"', '"true"'),
        ('idempotant "false"', "`idempotent`"),
    ],
)
def test_a_misspelt_mark_is_suspicious(entry, advice):
    [found] = diagnostics(pay(f"metadata {{ {entry} }}"), "suspicious-value")
    assert advice in found.finding.help


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (agent("a", USES, 'on_error "retry"'), "retry-without-max-retries"),
        (
            agent("a", 'on_error "retry"', 'delegate "b"') + agent("b", USES),
            "retry-without-max-retries",
        ),
        (agent("a", USES, "max_retries 2"), "ignored-max-retries"),
        (agent("a", USES, 'fallback "b"') + agent("b", USES), "ignored-fallback"),
        (agent("a", USES, 'on_error "fallback"'), "missing-fallback"),
        (agent("a", USES, 'on_error "Retry"', "max_retries 2"), "invalid-value"),
        (retries("a", 1, USES) + agent("backup", USES), "unreached-backup"),
    ],
)
def test_a_fix_that_adds_calls_needs_the_mark_and_says_so(text, rule):
    def offered(*lines):
        [found] = diagnostics(pay(*lines) + text, rule)
        fixes = [each for each in found.finding.fixes() if not each.title.startswith("Remove")]
        return found.finding.help, fixes

    advice, fixes = offered(SAFE)
    assert "idempotent" not in advice and not fixes[0].is_listed_only
    advice, fixes = offered()
    assert SAFE in advice and fixes
    assert all(each.is_listed_only and 'mark "pay" as safe' in each.title for each in fixes)
    assert offered(NEVER)[1] == []


def unfinished_program(random):
    """A program that deploys, and whose strategies call for fixes."""
    names = ["a0", "a1", "a2", "backup"]
    text = pay(NEVER) + pay(name="mail") + pay(SAFE, name="find")
    for number, name in enumerate(names):
        later = names[number + 1 :]
        lines = [
            f'uses skill "{each}"' for each in ("pay", "mail", "find") if random.random() < 0.25
        ]
        strategy = random.choice(["fail", "retry", "fallback" if later else "retry"])
        lines += [f'on_error "{strategy}"', f"max_retries {random.choice([0, 2])}"]
        if later and (strategy == "fallback" or random.random() < 0.4):
            lines.append(f'fallback "{random.choice(later)}"')
        if later and random.random() < 0.4:
            lines.append(f'delegate to agent "{random.choice(later)}"')
        text += agent(name, *lines)
    override = random.choice(
        ['on_error "retry"', 'on_error "Retry"', 'max_retrys "4"', 'max_retries "1"']
    )
    return (
        HEADER + text + f'environment "e" {{ agent "{random.choice(names)}" {{ {override} }} }}\n'
    )


def calls_in(sources, files):
    [program] = sources.project.programs_of(files["main.ias"])
    subjects = [Subject("agent", name) for name in program.names("agent")]
    return {
        (environment, subject.name): calls
        for environment in ("", "e")
        for subject, calls in max_calls(
            build_plan(program, subjects, environment), Scenario()
        ).items()
    }


@pytest.mark.parametrize("seed", range(80))
def test_fixing_never_adds_a_call_of_a_skill_that_is_not_safe(seed):
    sources, files = load(text := unfinished_program(Random(seed)))
    before = calls_in(sources, files)
    fix_until_settled(sources, list(files.values()), unsafe=True)
    for (environment, name), calls in calls_in(sources, files).items():
        was = before[environment, name.split("-gateway")[0]]
        assert set(risen_calls(was, calls)) <= {"find"}, text


def test_the_hover_gives_the_worst_request():
    text = pay(NEVER) + retries("a", 1, USES) + retries("t", 2, 'delegate "a"')
    text += 'pipeline "p" { step "x" { agent "t" } step "y" { agent "a" } }\n'
    text += 'environment "e" { agent "t" { on_error "fail" } }\nenvironment "same" { }\n'
    sources, files = load(HEADER + text)
    [program] = sources.project.programs_of(files["main.ias"])
    assert describe_declaration(program, program.resolve("skill", "pay")).splitlines()[-3:] == [
        "- Safe to repeat: no, as it is marked",
        '- Worst case: in one request to "p", up to 8 calls',
        '- In "e": in one request to "p", up to 4 calls',
    ]
