import re

import pytest

from intentlang_ls.ide.scenario_files.completion import complete
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.edits import name_edits, path_edits
from intentlang_ls.ide.scenario_files.findings import findings
from intentlang_ls.ide.scenario_files.hover import hover
from intentlang_ls.ide.scenario_files.navigation import definitions
from intentlang_ls.ide.scenario_files.snippets import whole_scenarios
from tests.support.scenario_buffers import PROFILE, SCENARIOS, applied, surroundings
from tests.support.texts import EXAMPLE

AROUND = surroundings()
HEAD = '[[scenario]]\nname = "a"\n'
FAULT = HEAD + "[[scenario.fault]]\n"


def ask(feature, text, path=SCENARIOS):
    """`|` marks the cursor."""
    return feature(ScenarioDocument(path, text.replace("|", "")), AROUND, text.index("|"))


def labels(text, path=SCENARIOS):
    return [each.label for each in ask(complete, text, path).suggestions]


def accept(text, label, path=SCENARIOS):
    replaced, suggestions = ask(complete, text, path)
    [chosen] = [each for each in suggestions if each.label == label]
    return applied(text.replace("|", ""), [(*replaced, chosen.snippet or chosen.text)])


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("ag|", "agent", 'agent = "$1"'),
        ('ag|nt = "triage"', "agent", 'agent = "triage"'),
        ("|", "runs", "runs = $1"),
        ("|", "degraded", 'degraded = ["$1"]'),
        ("tr|", "traffic", 'traffic = { per_second = $1, for = "$2" }'),
        ("traffic = { per_second = 1, | }", "for", 'traffic = { per_second = 1, for = "$1" }'),
        ("agent = |", "triage", 'agent = "triage"'),
        ('agent = "t|', "triage", 'agent = "triage"'),
        ("agent = 't|x' # why", "triage", "agent = 'triage' # why"),
        ('degraded = [\n"standby",\n"|"\n]', "writer", 'degraded = [\n"standby",\n"writer"\n]'),
        ('profile = "|"', "prod.profile.toml", 'profile = "prod.profile.toml"'),
        ("[|]", "[scenario.expect]", "[scenario.expect]"),
        ("[[scenario.f|", "[[scenario.fault]]", '[[scenario.fault]]\non = "$1"\nerror = "$2"'),
        ("degraded = |", "standby", 'degraded = ["standby"]'),
        ("fault = |", '[{ on = "", error = "" }]', 'fault = [{ on = "$1", error = "$2" }]'),
        ("fault = [|]", '{ on = "", error = "" }', 'fault = [{ on = "$1", error = "$2" }]'),
        ("[f|]\ntimes = 1", "[[scenario.fault]]", "[[scenario.fault]]\ntimes = 1"),
        ("[[scenario.fault]]\nmay_miss = |", "true", "[[scenario.fault]]\nmay_miss = true"),
        (
            "expect.max_calls = {|}",
            '"provider:openai"',
            'expect.max_calls = {"provider:openai" = $1}',
        ),
    ],
)
def test_accepting_a_suggestion(typed, label, result):
    assert accept(HEAD + typed, label) == HEAD + result


def test_only_what_fits_is_offered():
    assert "name" not in labels(HEAD + "|") and "outcome" not in labels(HEAD + "|")
    assert labels(HEAD + 'pipeline = "|"') == ["weekly-report"]
    assert labels(HEAD + "route = { | }") == ["triage"]
    assert labels(HEAD + 'route.triage = "|"') == ["billing", "technical"]
    assert labels(FAULT + 'on = "output:triage"\nerror = "|"') == ["invalid_output"]
    assert "no_progress" not in labels(FAULT + 'error = "|"\non = "skill:search-docs"')
    assert {"agent:billing", "provider:openai"} <= set(labels(FAULT + 'on = "|'))
    assert labels('source = "|"') == sorted(each.name for each in EXAMPLE.glob("*.ias"))


@pytest.mark.parametrize("text", ["# ag|", 'agent = "triage"|', 'input = """\n|\n"""', "runs = |"])
def test_nothing_is_offered_where_nothing_fits(text):
    assert labels(HEAD + text) == []


def test_a_profile_is_offered_the_tables_that_it_lacks():
    offered = labels("[agent.triage]\n[|]", PROFILE)
    assert {"[agent.billing]", "[provider.openai]", '[model."ollama/llama3.2"]'} <= set(offered)
    assert "[agent.triage]" not in offered
    assert labels("[agent.triage]\nroutes = { billing = 1, | }", PROFILE) == ["technical"]
    assert "network" in labels("[provider.openai]\nerrors = { | }", PROFILE)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("[agent.billing]\nskills = { | }", {"find-invoice"}),
        ("[agent.technical]\nmost_calls = { | }", {"search-docs"}),
        ("[agent.triage]\nparallel_skills = |", {"true", "false"}),
        ("[provider.openai]\nsdk = { | }", {"retries", "backoff"}),
        ("[skill.x]\nlatency = { cut = { | } }", {"at", "share"}),
    ],
)
def test_a_profiles_key_is_offered_only_what_fits(text, offered):
    assert set(labels(text, PROFILE)) == offered


def test_an_incident_is_offered_its_targets_and_their_errors():
    assert "[[incident]]" in labels("[|]", PROFILE)
    assert '"provider:openai"' in labels("[[incident]]\non = { | }", PROFILE)
    assert "unavailable" in labels('[[incident]]\non = { "provider:openai" = { | } }', PROFILE)


@pytest.mark.parametrize("suggestion", whole_scenarios(), ids=lambda each: each.label)
def test_a_filled_in_snippet_has_no_mistakes(suggestion):
    values = {"agent": "triage", "on": "agent:triage", "error": "auth", "profile": PROFILE.name}
    text = re.sub(r'(\w+) = ""', lambda gap: f'{gap[1]} = "{values[gap[1]]}"', suggestion.text)
    assert findings(ScenarioDocument(SCENARIOS, text), AROUND) == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "ru|ns = 1", "How often the scenario is repeated"),
        (HEAD + "[scenario.exp|ect]", "`max_p95`"),
        (HEAD + 'agent = "tri|age"', "Hands over to"),
        (FAULT + 'on = "provider:open|ai"', '"standby"'),
        (FAULT + 'error = "au|th"', "A retry does not help."),
        (FAULT + 'message = "529 Over|loaded"', "`unavailable`"),
    ],
)
def test_hover(text, said):
    assert said in ask(hover, text)[1]


def test_definitions():
    def places(text, path=SCENARIOS):
        return [(each.file.name, each.text) for each in ask(definitions, text, path)]

    assert places(FAULT + 'half\non = "output:bil|ling"') == [("teams.ias", '"billing"')]
    assert places("[skill.sea|rch-docs]", PROFILE) == [("skills.ias", '"search-docs"')]
    assert places(FAULT + 'on = "model:gpt-4o-m|ini"') == [
        ("main.ias", 'model "openai/gpt-4o-mini"')
    ]
    assert places(HEAD + 'agent = "no|body"') == []
    assert ask(definitions, 'profile = "pro|d.profile.toml"') == PROFILE


def test_a_rename_reaches_past_and_into_half_typed_lines():
    text = (
        HEAD
        + 'agent = "triage"\nru\nroute = { triage = "x"\n[[scenario.fault]]\non = "agent:triage'
    )
    edits = name_edits(ScenarioDocument(SCENARIOS, text), "agent", "triage", "desk")
    assert applied(text, edits) == text.replace("triage", "desk") + '"'


def test_a_move_keeps_the_source_and_the_profiles():
    text = f'source = "app/main.ias"\nhalf\n{HEAD}profile = "app/a.profile.toml"\n'
    edits = path_edits(ScenarioDocument(SCENARIOS, text), {EXAMPLE / "app": EXAMPLE / "src"})
    assert applied(text, edits) == text.replace("app/", "src/")


@pytest.mark.parametrize(
    ("text", "header", "path"),
    [
        (HEAD + "[scenario.expect]\n[|]", "[scenario.expect]", SCENARIOS),
        (HEAD + "[|]\n[scenario.expect]", "[scenario.expect]", SCENARIOS),
        (HEAD + "expect.attempts = 1\n|", "[scenario.expect]", SCENARIOS),
        (HEAD + "fault = []\n[|]", "[[scenario.fault]]", SCENARIOS),
        ("[|]\n" + HEAD, "[scenario.expect]", SCENARIOS),
        ("agent.triage.down = 0\n[|]", "[agent.triage]", PROFILE),
        ('[model."anthropic/claude-haiku-4-5"]\n[|]', "[model.claude-haiku-4-5]", PROFILE),
        ("[waits]\n[|]", "[waits]", PROFILE),
    ],
)
def test_a_header_that_cannot_stand_there_is_not_offered(text, header, path):
    assert header not in labels(text, path)
    assert header in labels(HEAD + "[scenario.expect]\n" + HEAD + "[|]") + labels("[|]", PROFILE)


def test_a_list_is_not_offered_what_it_holds():
    assert "standby" not in labels(HEAD + 'degraded = ["standby", "|"]')


def test_each_stop_of_a_snippet_is_its_own_and_a_number_has_no_quotes():
    snippet = accept("[|]", "[backtest.writer]", PROFILE)
    assert re.findall(r"\$(\d)", snippet) == list("12345")
    assert accept("[agent.billing]\n|", "turns", PROFILE).endswith("turns = $1")
