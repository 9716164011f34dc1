"""What the linter says of AgentSpec's server, under each value of the `runtime` setting."""

from random import Random

import pytest

from intentlang_ls.commands.fix import fix_until_settled
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore
from tests.rules.test_incremental import edit
from tests.rules.test_shared_libraries import declaration
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent, falls_back, findings, skill, split_files

CLAUDE = "claude-haiku-4-5"
PROVIDER, IGNORED, NOTE = "agentspec-wrong-provider", "agentspec-ignored", "unnamed-runtime"
LISTS = 'agent "m" { uses prompt "system" models ["gpt-4o", "o3"] }\n'
MIXED = agent("a") + agent("b", model=CLAUDE) + agent("c", model=CLAUDE)
BROKEN = MIXED + LISTS + agent("t", "token_budget 4095", 'uses skill "s"') + skill("s")
GATEWAY = agent("g", "on input { delegate to a }", model=CLAUDE)
STEP = 'pipeline "p" { step "s" { agent "g" } }\n'
HTTP = skill("s").replace('command { binary "b"', 'http { method "GET" url "https://x.example"')


@pytest.fixture
def load(tmp_path):
    def load(text, runtime="agentspec", selection=None):
        (tmp_path / "intentlang.toml").write_text(f'runtime = "{runtime}"' if runtime else "")
        sources = SourceStore(SettingsFinder(), selection)
        texts = split_files(HEADER + text)
        return sources, {x: sources.add_buffer(tmp_path / x, texts[x]) for x in texts}

    return load


def marked(sources, files):
    found = (each for file in files.values() for each in sources.diagnostics(file))
    return [(each.rule.name, each.finding.span.text) for each in found]


def test_what_cannot_work_is_an_error_on_its_attribute(load):
    sources, files = load(BROKEN)
    assert marked(sources, files) == [
        *[(PROVIDER, f'"{CLAUDE}"')] * 2,
        ("agentspec-model-list", 'models ["gpt-4o", "o3"]'),
        ("agentspec-token-budget", "token_budget 4095"),
        ("agentspec-unusable-tool", "tool command"),
    ]
    assert {each.level for each in sources.diagnostics(files["main.ias"])} == {Level.ERROR}


@pytest.mark.parametrize(
    ("text", "models"),
    [
        (agent("a") + agent("Z", model=CLAUDE), ["gpt-4o"]),
        (agent("a") + agent("b", model=f"openai/{CLAUDE}"), []),
        (agent("a", model=f"openai/{CLAUDE}") + agent("b", model=CLAUDE), []),
        (agent("a", model="ollama/qwen") + agent("b", model="openai/main"), ["openai/main"]),
        (agent("a") + agent("b", model="house-model"), []),
        (agent("a", model="house-model") + agent("b"), []),
        (agent("a") + GATEWAY, []),
        (agent("a") + GATEWAY + STEP, [CLAUDE]),
        (agent("a") + GATEWAY + agent("h", "on input { delegate to g }"), [CLAUDE]),
        (agent("a") + agent("g", "on input { use skill s }", model=CLAUDE) + HTTP, [CLAUDE]),
        (f'import "./x.ias"\n{agent("a")}{agent("b")}# x.ias\n{agent("b", model=CLAUDE)}', []),
    ],
)
def test_only_a_model_that_is_called_at_another_provider_is_reported(load, text, models):
    assert [text.strip('"') for rule, text in marked(*load(text)) if rule == PROVIDER] == models


@pytest.mark.parametrize(
    "line",
    [
        'on_error "retry"',
        "max_retries 2",
        'fallback "b"',
        'timeout "9s"',
        'strategy "reflexion"',
        'delegate to agent "b" when "asked"',
        "budget daily 5",
        "budget monthly 50",
    ],
)
def test_an_ignored_attribute_gets_one_warning_and_no_advice_to_complete_it(load, line):
    assert marked(*load(agent("a", line) + agent("b"))) == [(IGNORED, line)]


STEPS = """pipeline "p" {
  step "x" { agent "a" depends_on ["y"] parallel true }
  step "y" { agent "a" when "asked" parallel false }
  step "z" { agent "a" depends_on ["x", "y"] }
}
"""
GUARDRAIL = 'guardrail "g" { mode "warn" keywords ["k"] }\n'


@pytest.mark.parametrize(
    ("text", "places"),
    [
        (agent("a", 'on_error "fail"', "max_retries 0", 'loop "react"', "token_budget 4096"), []),
        (agent("a", 'validate { rule r error "m" when output != "" }'), ["validate"]),
        (agent("a", 'uses guardrail "g"') + GUARDRAIL, ['uses guardrail "g"']),
        (agent("a", 'uses skill "s"') + HTTP, ['timeout "5s"']),
        (agent("a") + 'environment "e" { agent "a" { max_turns "2" } }', ['"e"']),
        (agent("a") + STEPS, ['"y"', "parallel true", 'when "asked"']),
        (agent("a") + agent("g", "on input { delegate to a }") + STEP, ["on input"]),
    ],
)
def test_each_ignored_place_is_marked(load, text, places):
    assert marked(*load(text)) == [(IGNORED, place) for place in places]


@pytest.mark.parametrize("lines", [['on_error "fallback"'], ['fallback "nobody"']])
def test_no_fix_adds_a_fallback(load, lines):
    sources, files = load(agent("a", *lines) + agent("b"))
    (error,) = (x for x in sources.diagnostics(files["main.ias"]) if x.level is Level.ERROR)
    assert error.finding.help.startswith("Remove")
    assert not list(error.finding.fixes())


def test_the_fixes_leave_a_program_that_works_there(load):
    sources, files = load(LISTS + agent("t", "token_budget 10"))
    fix_until_settled(sources, list(files.values()), unsafe=True)
    assert 'model "gpt-4o" }' in files["main.ias"].document.text
    assert not findings(sources, files)


def test_a_program_of_several_files_gets_one_note_that_names_each_cause(load):
    text = f'import "./x.ias"\n# x.ias\npackage "x" version "1" lang "3.0"\n{BROKEN}'
    ((file, rule, _, message),) = findings(*load(text, runtime=None))
    assert (file, rule) == ("main.ias", NOTE)
    for cause in f'"{CLAUDE}" to openai', "`models [...]`", "`token_budget`", "`tool command`":
        assert cause in message


@pytest.mark.parametrize("runtime", ["documented", "guarded"])
def test_naming_another_runtime_ends_the_note(load, runtime):
    assert marked(*load(BROKEN, runtime)) == []


def test_a_program_that_only_loses_its_fallback_gets_no_note(load):
    assert marked(*load(falls_back("a", "b") + agent("b", model="o3"), runtime=None)) == []


def test_selecting_a_rule_runs_it_without_the_setting(load):
    selection = RuleSelection(frozenset({PROVIDER}))
    assert [rule for rule, _ in marked(*load(BROKEN, None, selection))] == [PROVIDER] * 2


@pytest.mark.parametrize("runtime", [None, "documented", "agentspec"])
def test_an_ignore_comment_stays_in_use_under_every_runtime(load, runtime):
    line = f"max_retries 2 # intentlang: ignore[{IGNORED}, ignored-max-retries]"
    text = agent("a", line) + agent("b", f'timeout "1s" # intentlang: ignore[{IGNORED}]')
    assert marked(*load(text, runtime)) == []


def test_the_root_decides_for_a_file_outside_its_project(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/intentlang.toml").write_text('runtime = "agentspec"')
    sources = SourceStore(SettingsFinder())
    shared = sources.add_buffer(tmp_path / "shared.ias", HEADER + skill("s"))
    sources.add_buffer(tmp_path / "app/main.ias", HEADER + 'import "../shared.ias"\n')
    assert "agentspec-unusable-tool" in [each.rule.name for each in sources.diagnostics(shared)]


def test_the_errors_do_not_stop_a_dry_run(load):
    assert dry_run(load(BROKEN), agent="b").plan.agents["b"].models.value == (f"openai/{CLAUDE}",)


def test_renaming_the_first_agent_moves_the_errors(load):
    sources, files = load(MIXED)
    assert len(marked(sources, files)) == 2
    edit(sources, files["main.ias"], '"a"', '"z"')
    assert marked(sources, files) == [(PROVIDER, '"gpt-4o"')]


@pytest.mark.parametrize("runtime", [None, "agentspec"])
def test_an_edit_checks_no_other_agent_again(load, runtime):
    sources, files = load("".join(agent(f"b{n}") for n in range(50)) + agent("c"), runtime)
    assert not findings(sources, files)
    (program,) = sources.project.programs_of(files["main.ias"])
    edit(sources, files["main.ias"], '"c"', '"a"')
    assert [each.name for each in program.unchecked] == ["a"]


@pytest.mark.parametrize("seed", range(10))
def test_the_findings_after_edits_are_those_of_a_fresh_check(load, seed):
    random, runtime = Random(seed), [None, "agentspec"][seed % 2]
    parts = [declaration(random) for _ in range(6)]
    sources, files = load("".join(parts), runtime)
    for _ in range(10):
        assert findings(sources, files) == findings(*load("".join(parts), runtime))
        parts[random.randrange(6)] = random.choice([declaration(random), LISTS, skill("one"), ""])
        sources.set_text(files["main.ias"], HEADER + "".join(parts))
