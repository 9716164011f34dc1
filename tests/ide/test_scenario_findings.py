from random import Random

import pytest

from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.findings import MOST_SECTIONS_MARKED, findings
from intentlang_ls.scenario.error_names import ErrorName
from intentlang_ls.scenario.errors import ERRORS
from tests.support.scenario_buffers import (
    PROFILE,
    SCENARIOS,
    any_text_is_served,
    applied,
    half_typed,
    half_typed_edit,
    surroundings,
)
from tests.support.texts import CONFORMANCE, EXAMPLE, HEADER, agent, write_files

AROUND = surroundings()
# No scenario names this one, so it needs no prices.
SPARE_PROFILE = EXAMPLE / "spare.profile.toml"
GOOD = """\
[[scenario]]
name = "outage"
agent = "frontdesk"
runs = 2

[[scenario.fault]]
on = "agent:triage"
error = "rate_limit"
rate = 0.3

[scenario.expect]
max_elapsed = "10s"
"""


def found_in(text, path=SCENARIOS):
    return findings(ScenarioDocument(path, text), AROUND)


def marked(text, path=SCENARIOS):
    return [text[slice(*each.extent)] for each in found_in(text, path)]


@pytest.mark.parametrize(
    "path",
    [PROFILE, *EXAMPLE.glob("*.sim.toml"), *(CONFORMANCE / "scenarios").glob("*.sim.toml")],
    ids=lambda path: path.name,
)
def test_files_that_run_have_no_findings(path):
    assert findings(ScenarioDocument(path, path.read_text()), surroundings()) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("right", "wrong", "cure"),
    [
        ("[scenario.expect]", "[expect]", "Write `[scenario.expect]`."),
        ("[[scenario.fault]]", "[[fault]]", "Write `[[scenario.fault]]`."),
        ("[[scenario.fault]]", "[scenario.fault]", "header as `[[scenario.fault]]`"),
        ("[scenario.expect]", "[[scenario.expect]]", "header as `[scenario.expect]`"),
        ("[scenario.expect]", "[scenario.expects]", 'Did you mean "expect"?'),
        ("[scenario.expect]", "[scenario.expect", "Write `[scenario.expect]`."),
        ("[[scenario]]", "[[scenario]", "Write `[[scenario]]`."),
        ("[[scenario]]", "[scenario]", "header as `[[scenario]]`"),
        ('"frontdesk"', '"frontdesc"', 'Did you mean "frontdesk"?'),
        ('"frontdesk"', '"frontdesk', 'Write `"frontdesk"`.'),
        ('"frontdesk"', "frontdesk", 'Write `"frontdesk"`.'),
        ('"frontdesk"', "“frontdesk”", 'Write `"frontdesk"`.'),
        ('"agent:triage"', '"agent:triag"', 'Did you mean "triage"?'),
        ('"agent:triage"', '"triage"', "must be KIND:NAME"),
        ('"rate_limit"', '"ratelimit"', 'Did you mean "rate_limit"?'),
        ('"10s"', '\u00a0"10s"', "is not a plain one"),
        ('"rate_limit"', '"429 too many requests"', 'Did you mean "rate_limit"?'),
        ("runs = 2", 'runs = "2"', "must be a whole number"),
        ('"10s"', "10s", 'Write `"10s"`.'),
        ("0.3", "30%", "Write `0.3`."),
        ("0.3", ".3", "Write `0.3`."),
        ("0.3", "0,3", "Write `0.3`."),
        ("runs =", "runs:", "needs `=`"),
        ("runs =", "rnus =", 'Did you mean "runs"?'),
    ],
)
def test_a_mistake_is_on_its_line_and_its_fix_mends_it(right, wrong, cure, newline):
    good = GOOD.replace("\n", newline)
    text = good.replace(right, wrong)
    line = good.count("\n", 0, good.index(right))
    [finding] = [f for f in found_in(text) if text.count("\n", 0, f.extent.start) == line]
    assert cure in finding.message
    assert applied(text, [finding.fix]) == good


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        (GOOD + "seed = 1", "Move it under `[[scenario]]`."),
        (GOOD + 'source = "main.ias"', "Move it to the top of the file"),
        (GOOD.replace("runs = 2", 'outcome = "success"'), "Move it under `[scenario.expect]`."),
        (GOOD + 'max_elapsed = "1s"', "is given on line 12 already"),
        (GOOD + "[scenario.expect]\nattempts = 1", "is given on line 11 already"),
        (GOOD + "attempts", "has no value"),
        (GOOD + "attempts =", "has no value"),
        (GOOD + "[", "Name a table"),
        (GOOD + "// why", "`#` before a comment"),
        (GOOD + "max_mean_cost = 1", "needs a `profile`"),
        (GOOD + 'max_calls = { "skill:search-doc" = 1 }', 'Did you mean "search-docs"?'),
        (GOOD + "outcomes = { success = 1, }", "no comma at its end"),
        (GOOD + GOOD, "is that of an earlier scenario"),
        (GOOD.replace("runs = 2", 'degraded = ["standby",'), "has no closing `]`"),
        (GOOD.replace("runs = 2", 'degraded = ["standby" "triage"]'), "A comma is missing"),
        (GOOD.replace("runs = 2", 'route = { triage = "writer" }'), "names no delegate"),
        ('source = "gone.ias"\n' + GOOD, "`source` cannot be read"),
        ('profile = "gone.profile.toml"\n' + GOOD, "`profile` cannot be used"),
    ],
)
def test_one_mistake_gives_one_finding(text, cure):
    [finding] = found_in(text)
    assert cure in finding.message


def test_all_mistakes_show_at_once_around_a_half_typed_line():
    text = GOOD.replace("runs = 2", 'input = "half\nseed = -1').replace("frontdesk", "nobody")
    text = text.replace("rate_limit", "limit").replace("max_elapsed", "max_time")
    assert marked(text) == ['"nobody"', '"half', "-1", '"limit"', "max_time"]


def test_a_wrong_fault_does_not_hide_what_its_scenario_lacks():
    text = GOOD.replace("rate_limit", "limit").partition("[scenario.expect]")[0]
    assert marked(text) == ["[[scenario]]", '"limit"']


def test_a_wrong_header_is_marked_in_every_scenario():
    text = (GOOD + GOOD.replace("outage", "again")).replace("[scenario.expect]", "[expect]")
    assert marked(text) == ["[[scenario]]", "expect"] * 2


def test_a_file_without_its_program_says_how_to_name_one():
    [finding] = found_in(GOOD, EXAMPLE / "other.sim.toml")
    assert "other.ias" in finding.message and "`source = " in finding.message


def test_a_profile_is_held_against_the_programs():
    text = (
        "[agent.triag]\ndown = 2\n[agent.triage]\nroutes = { biling = 1 }\n"
        '[agent.autoreply]\n[model.gpt-4.1]\ndown = 0\n[skill.search-docs]\nlatency = "1\n'
        '[model."openai/gpt-4o"]\nerrors = { netwrk = 0.1 }'
    )
    assert [
        (text[slice(*f.extent)], f.kind.level.value) for f in found_in(text, SPARE_PROFILE)
    ] == [
        ("triag", "warning"),
        ("2", "error"),
        ("biling", "error"),
        ("autoreply", "warning"),
        ("1", "error"),
        ('"1', "error"),
        ("netwrk", "error"),
    ]


def test_a_name_inside_a_profiles_table_that_has_no_effect_is_a_warning_with_a_fix():
    text = (
        "[agent.billing]\nskills = { find-invoce = 1 }\nmost_calls = { search-docs = 1 }\n"
        '[agent.triage.latency_on]\nclaude-haiku-45 = "1s"\n"anthropic/claude-haiku-4-5" = "1s"\n'
        '[[incident]]\nshare = 0.1\nlength = "1m"\n'
        'on = { "provider:opnai" = { network = 1 }, "skill:search-docs" = { network = 1 } }'
    )
    found = found_in(text, SPARE_PROFILE)
    assert {each.kind.level.value for each in found} == {"warning"}
    assert [(text[slice(*each.extent)], each.fix and each.fix.text) for each in found] == [
        ("find-invoce", "find-invoice"),
        ("search-docs", None),
        ("claude-haiku-45", "claude-haiku-4-5"),
        ('"provider:opnai"', '"provider:openai"'),
    ]


@pytest.mark.parametrize(
    "path", [SCENARIOS, EXAMPLE / "forecast.sim.toml", PROFILE], ids=lambda path: path.name
)
@pytest.mark.slow
def test_any_damage_is_served(path):
    random = Random(1)
    for _ in range(100):
        any_text_is_served(random, path, half_typed(random, path.read_text()), AROUND)


@pytest.mark.parametrize("piece", ["[", "{ a = ", "a.", '"', "[{", "]"])
def test_deep_nesting_is_a_finding(piece):
    for start in "", "a = ", "[":
        text = start + piece * 2001
        assert "invalid-toml" in [each.kind for each in found_in(text)]
        any_text_is_served(Random(1), SCENARIOS, text, AROUND)


def test_a_providers_word_is_led_to_its_class_and_a_slip_to_its_name():
    errors = ErrorName(ERRORS)
    for name in ERRORS:
        assert {errors.meant_by(name[:i] + name[i + 1 :]) for i in range(len(name))} == {name}
    text = "[provider.openai]\nerrors = { overloaded = 0.1 }"
    [finding] = found_in(text, SPARE_PROFILE)
    assert finding.message.endswith('Did you mean "unavailable"?')
    assert finding.fix.text == "unavailable"


@pytest.mark.parametrize("extra", ["rnus = 3", "[expect]\nattempts = 1"])
def test_no_fix_gives_a_key_twice(extra):
    [finding] = found_in(GOOD.replace("runs = 2", f"runs = 2\n{extra}"))
    assert finding.fix is None


def test_a_backtest_is_held_against_the_agents_even_those_that_call_no_model():
    figures = "{ answered = 1, calls = 1, served_by = { autoreply = 0.5, biling = 0.5 } }"
    text = f"[backtest.autoreply]\nrequests = 9\nlogs = {figures}\n"
    [finding] = found_in(text + "forecast = { answered = 1, calls = 1 }", SPARE_PROFILE)
    assert (text[slice(*finding.extent)], finding.fix.text) == ("biling", "billing")


@pytest.mark.parametrize("top", ["", "\ufeff#:schema s.json\n", 'source = "gone.ias"\n'])
def test_a_missing_source_is_led_to_the_program_with_its_agents(tmp_path, top):
    programs = {"a.ias": HEADER + agent("other"), "app/b.ias": HEADER + agent("desk")}
    around = surroundings()
    for name in programs:
        around.load(write_files(tmp_path, programs) / name)
    path = tmp_path / "outages.sim.toml"
    text = top + '[[scenario]]\nname = "a"\nagent = "desk"\nexpect.attempts = 1\n'
    [finding] = findings(ScenarioDocument(path, text), around)
    mended = applied(text, [finding.fix])
    assert mended.startswith(top.replace('source = "gone.ias"\n', "") + 'source = "app/b.ias"\n')
    assert findings(ScenarioDocument(path, mended), around) == []


def test_a_repeated_key_names_its_line_in_the_file():
    [finding] = found_in(GOOD + GOOD.replace("outage", "again") + 'max_elapsed = "1s"')
    assert "is given on line 24 already" in finding.message


def test_a_header_inside_a_string_starts_no_scenario():
    text = GOOD.replace("runs = 2", 'input = """\n[[scenario]]\nname = "no"\n"""')
    document = ScenarioDocument(SCENARIOS, text + GOOD.replace("outage", "again"))
    assert findings(document, AROUND) == []
    assert document.scenario_lines == {"outage": 1, "again": 16}


def test_past_the_limit_the_scenarios_are_counted_and_the_one_being_typed_is_marked():
    text = "".join(GOOD.replace("outage", f"n{i}") for i in range(MOST_SECTIONS_MARKED + 9))
    found = found_in(text.replace("frontdesk", "gone") + "half")
    [more] = [each for each in found if each.kind == "more-findings"]
    assert "9 more scenarios" in more.message
    assert found[-1].kind == "invalid-toml"


@pytest.mark.slow
def test_an_edited_document_has_the_findings_of_a_fresh_one():
    random, document = Random(2), None
    for step in range(60):
        text = document.text if step % 4 else SCENARIOS.read_text()
        text = applied(text, [half_typed_edit(random, text)])
        document = ScenarioDocument(SCENARIOS, text, document)
        assert findings(document, AROUND) == found_in(text)
