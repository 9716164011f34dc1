"""What is said of a text that is not TOML, and what is offered in its place."""

import re
import tomllib
from random import Random

import pytest

from intentlang_ls.common.config.toml_draft import TomlDraft
from intentlang_ls.common.config.toml_problems import toml_problems
from intentlang_ls.common.errors import UserError
from intentlang_ls.scenario.files import CONTENTS
from intentlang_ls.scenario.profile import PROFILE, read_profile

PROVIDER, SCENARIO = "[provider.openai]\n", "[[scenario]]\n"
STATEMENTS = [
    (PROVIDER, "limit = { per_minute = 5000, concurrent = 4 }"),
    (PROVIDER, "price = { input = 3, output = 0.15 }"),
    (PROVIDER, 'latency = { p50 = "1s", p99 = "9s", cut = { at = "30s", share = 0.01 } }'),
    (PROVIDER, "errors = { rate_limit = 0.02, network = 0.5 } # measured"),
    (PROVIDER, "tokens = { input = 12000, output = 300 }"),
    ("[agent.a]\n", "turns = { 1 = 5, 2 = 3 }"),
    ("[agent.a]\n", "parallel_skills = true"),
    ("[[incident]]\n", 'on = { "provider:openai" = { network = 0.9 }, "skill:a" = { auth = 1 } }'),
    ("[backtest.a]\n", 'disagrees = ["p50", "calls"]'),
    (SCENARIO, 'name = "two limits are absorbed"'),
    (SCENARIO, "runs = 2000"),
    (SCENARIO, 'degraded = ["standby", "auto-reply"]'),
    (SCENARIO, 'traffic = { per_second = 5, for = "10m" }'),
    (SCENARIO, 'fault = [{ on = "agent:a", error = "auth" }, { on = "skill:b", delay = "1s" }]'),
    (SCENARIO, 'fault = [\n  { on = "agent:a", rate = 0.3 },\n  { on = "agent:b", times = 2 },\n]'),
    (SCENARIO, "expect.max_mean_cost = 0.05"),
]
# Each is a pattern, and what is typed in its place.
SLIPS = [
    (",", ""),
    (",", ";"),
    (",", ",,"),
    (", ", ",\n"),
    (" }", ", }"),
    (" }", ""),
    ("]", ""),
    (" =", ":"),
    ('"', ""),
    ('"', "”"),
    (r'= "([^"]*)"', r"= \1"),
    (r'= "([^"]*)"', r"= “\1”"),
    (r'\["(.*)", "(.*)"\]', r"[\1, \2]"),
    (r'\["(.*)", "(.*)"\]', r"\1, \2"),
    (r"= (\d)", r"= $\1"),
    (r"(\d)000", r"\1,000"),
    (r"0\.", "0,"),
    (r"0\.", "."),
    (r"0\.(\d\d)\b", r"\1%"),
    ("true", "True"),
    (r"\Z", ","),
]


def problems_of(text):
    schema = CONTENTS if text.startswith(SCENARIO) else PROFILE
    return list(toml_problems(TomlDraft(text), schema))


def slipped(random, statement, count):
    for _ in range(count):
        places = [(m, typed) for pattern, typed in SLIPS for m in re.finditer(pattern, statement)]
        match, typed = random.choice(places)
        statement = statement[: match.start()] + match.expand(typed) + statement[match.end() :]
    return statement


def keys_in(value, path=()):
    if isinstance(value, list):
        return sorted(key for each in value for key in keys_in(each, path))
    inner = value.items() if isinstance(value, dict) else ()
    return sorted(x for key, each in inner for x in [key, *keys_in(each, (*path, key))])


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 3])
def test_a_fix_gives_toml_with_every_key_and_mostly_what_was_meant(count):
    random, broken, restored = Random(count), 0, 0
    for _ in range(400):
        header, statement = random.choice(STATEMENTS)
        newline = random.choice(["\n", "\r\n"])
        text = f"{slipped(random, statement, count)}\n\n[next]\nkey = 1\n".replace("\n", newline)
        meant = tomllib.loads(f"{header}{statement}\n[next]\nkey = 1")
        problems = problems_of(header + text)
        broken += bool(problems)
        for fix in {each.repair for each in problems} - {None}:
            values = tomllib.loads(fix.applied_to(header + text))
            assert keys_in(values) == keys_in(meant), text
            assert count > 1 or values == meant, text
        restored += any(each.repair for each in problems)
    assert restored > broken * (0.9 if count == 1 else 0.4) > 100


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (
            "limit = { per_minute = 500 concurrent = 4 }",
            "A comma is missing before `concurrent`. Write `500, concurrent`.",
        ),
        ("price = { input = $3, output = 15 }", "`$3` is not a TOML value. Write `3`."),
        ("limit = { per_minute = 1,000 }", "`1,000` is not a TOML value. Write `1_000`."),
        ("limit = per_minute = 5", "A table stands in braces. Write `{ per_minute = 5 }`."),
        ("limit = {\n concurrent = 4\n}", "A table in braces stands on one line."),
        ("down = often", "`often` is not a TOML value. `down` must be a number from 0 to 1."),
        ("down = 0\ndown = 1", "`down` is given on line 2 already. Keep only one."),
    ],
)
def test_the_command_line_and_the_editor_name_the_same_cause(tmp_path, typed, message):
    [problem] = problems_of(PROVIDER + typed)
    assert problem.message == message
    with pytest.raises(UserError) as refusal:
        read_profile(tmp_path / "a.profile.toml", PROVIDER + typed)
    line = (PROVIDER + typed).count("\n", 0, problem.extent.start) + 1
    assert str(refusal.value).endswith(f"a.profile.toml:{line}: not valid TOML: {message}")


@pytest.mark.parametrize(
    "typed",
    [
        PROVIDER + "price = { input = €3, output = 15 }",
        PROVIDER + "limit = { per_minute = concurrent = 4 }",
        PROVIDER + "limit = { per_minute = 5 per_minute = 4 }",
        PROVIDER + "limit = { # why\n per_minute = 5 }",
        SCENARIO + "runs = 5k",
        SCENARIO + "jitter = 130%",
        SCENARIO + "agent = desk // why",
        SCENARIO + 'name = "a runs = 2',
    ],
)
def test_no_fix_is_guessed(typed):
    problems = problems_of(typed)
    assert problems and not any(each.repair for each in problems)
