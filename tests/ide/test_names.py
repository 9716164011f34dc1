from pathlib import Path

import pytest

from intentlang_ls.commands.fix import apply_edits
from intentlang_ls.common.errors import UserError
from intentlang_ls.ide.calls import callables_at, callees, callers
from intentlang_ls.ide.moves import import_edits
from intentlang_ls.ide.names import all_occurrences, definitions, occurrence_at
from intentlang_ls.ide.rename import renamable_at, rename
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.edits import name_edits, path_edits
from tests.support.texts import HEADER, NOWHERE, agent, cursor_in, falls_back, load

PROGRAM = f"""{HEADER}import "./team"
{falls_back("a", "spare")}{agent("b", "on input { delegate to spare }")}
pipeline "p" {{ step "spare" {{ agent "spare" }} }}
environment "e" {{ agent "spare" {{ timeout "1s" }} agent "a" {{ fallback spare }} }}
user "u" {{ key "k" agents ["spare"] }}
guardrail "g" {{ mode "block" keywords "x" fallback "spare" }}
# team.ias
{agent("spa$0re")}# other.ias
import "./team"
{falls_back("c", "spare")}# unrelated.ias
{agent("spare")}"""


def renamed(text, name):
    cursor, sources, files = cursor_in(text)
    apply_edits(sources, rename(sources.project, renamable_at(cursor), name))
    return "".join(file.document.text for file in files.values())


def test_definition_and_references_cross_files_and_programs():
    cursor, sources, _ = cursor_in(PROGRAM)
    found = all_occurrences(sources.project, occurrence_at(cursor))
    assert [each.span.file.name for each in found] == ["main.ias"] * 6 + ["other.ias", "team.ias"]
    assert all(definitions(sources.project, each) == found[-1:] for each in found)


def test_rename_reaches_every_reference_and_quotes_where_needed():
    text = renamed(PROGRAM, 'the "other"')
    assert text.count(r'"the \"other\""') == 8
    assert text.count("spare") == 3  # the step, the guardrail's message and the unrelated agent
    assert "delegate to other }" in renamed(PROGRAM, "other")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'server "o$0ld" { } skill "s" { tool mcp "old/run" }',
            'server "new" { } skill "s" { tool mcp "new/run" }',
        ),
        (
            'prompt "p" { content "{{ o$0ld }} old" variables { old int } }',
            'prompt "p" { content "{{ new }} old" variables { new int } }',
        ),
        (
            'pipeline "p" { step "old" { } step "b" { depends_on "o$0ld" } }',
            'pipeline "p" { step "new" { } step "b" { depends_on "new" } }',
        ),
        (
            'skill "o$0ld" { } policy "p" { deny skill old }',
            'skill "new" { } policy "p" { deny skill new }',
        ),
        (
            'agent "o$0ld" { }\nagent "b" {\n  fallback = "old"\n',
            'agent "new" { }\nagent "b" {\n  fallback = "new"\n',
        ),
    ],
)
def test_rename_of_other_names(text, expected):
    assert renamed(text, "new") == expected


@pytest.mark.parametrize(("name", "words"), [("c", "other.ias declares an agent"), (" ", "empty")])
def test_rename_refuses(name, words):
    with pytest.raises(UserError, match=words):
        renamed(PROGRAM, name)


def test_what_is_not_declared_cannot_be_renamed():
    assert renamable_at(cursor_in(falls_back("a", "x$0"))[0]) is None


def test_call_hierarchy():
    cursor, sources, _ = cursor_in(PROGRAM)
    (spare,) = callables_at(cursor)
    incoming = callers(sources.project, spare)
    assert [each.label for each in incoming] == [
        "agent a",
        "agent b",
        "pipeline p",
        "agent c",
    ]
    assert all(list(callees(sources.project, each)) == [spare] for each in incoming)


def applied(text, replacements):
    for start, end, new in sorted(replacements, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def test_rename_in_a_scenario_file():
    text = """[[scenario]] # agent = "old"
name = "old"
input = '''
agent = "old"'''
agent = 'OLD'
route = { OLD = "OLD", "x" = "older" }
fault = [{ on = "output:OLD" }, { on = "skill:old" }]
expect.served_by = "OLD"
[[scenario]]
name = "other"
[scenario.route]
OLD = "x"
[[scenario.fault]]
on = "agent:OLD"
"""
    before = text.replace("OLD", "old")
    after = text.replace("'OLD'", '"OLD"').replace("OLD", "new")
    assert (
        applied(
            before, name_edits(ScenarioDocument(Path("a.sim.toml"), before), "agent", "old", "new")
        )
        == after
    )


@pytest.mark.parametrize(
    ("old", "new", "imports"),
    [
        ("lib/a.ias", "lib/c.ias", ['"./lib/c"', '"./b.ias"']),
        ("lib/a.ias", "a.ias", ['"./a"', '"./lib/b.ias"']),
        ("lib", "src/parts", ['"./src/parts/a"', '"./b.ias"']),
    ],
)
def test_moving_files_updates_imports(old, new, imports):
    sources, files = load('import "./lib/a"\n# lib/a.ias\nimport "./b.ias"\n# lib/b.ias\n')
    apply_edits(sources, list(import_edits(sources.project, {NOWHERE / old: NOWHERE / new})))
    assert [each.name_span.text for file in files.values() for each in file.imports] == imports


@pytest.mark.parametrize("text", ["", 'source = "a.ias"\n'])
def test_scenarios_follow_their_moved_source(text):
    moves = {NOWHERE / "a.ias": NOWHERE / "x/b.ias"}
    edits = path_edits(ScenarioDocument(NOWHERE / "a.sim.toml", text), moves)
    assert applied(text, edits) == 'source = "x/b.ias"\n'


@pytest.mark.parametrize("key", ['secret("old")', '"old"'])
def test_renaming_a_secret_reaches_a_users_key(key):
    text = f'secret "o$0ld" {{ env(K) }}\nuser "u" {{ key {key} }}\n'
    assert renamed(text, "new") == text.replace("o$0ld", "new").replace("old", "new")


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        ("respond steps.old.output", "new", "respond steps.new.output"),
        ("respond steps.old.output", "a-b", 'respond steps["a-b"].output'),
        ('respond steps["old"].output', "a.b", 'respond steps["a.b"].output'),
        ('respond "steps.old.output"', "a-b", "respond \"steps['a-b'].output\""),
        ('respond "steps?.old?.output"', "new", None),
        ('respond "steps?.old.output"', "a-b", "respond \"steps?.['a-b'].output\""),
        ("respond \"steps?.['old'].output\"", "new", None),
        ("if steps.old.ok { } else if steps.old.x { }", "new", None),
        ("for each x in steps.old.output { }", "new", None),
        ("use skill old with { q: steps.old.output }", "new", None),
        ('respond input.steps.old or "steps.old"', "new", 'respond input.steps.old or "steps.old"'),
        ('respond "See steps.old"', "new", 'respond "See steps.old"'),
    ],
)
def test_renaming_a_skill_reaches_the_expressions_that_read_its_output(before, name, after):
    result = renamed('skill "o$0ld" { }\n' + agent("a", f"on input {{ {before} }}"), name)
    assert f"on input {{ {after or before.replace('old', name)} }}" in result


OVERRIDDEN = """prompt "p" { content "Hi {{old}}" variables { old string } }
environment "e" { prompt "p" { content "Yo {{ old }} {{who}}" } prompt "q" { content "{{old }}" } }
"""


@pytest.mark.parametrize("cursor", [("{{old}}", "{{o$0ld}}"), ("{{ old }}", "{{ o$0ld }}")])
def test_renaming_a_variable_reaches_the_overrides_of_its_prompt(cursor):
    text = OVERRIDDEN.replace(*cursor)
    assert OVERRIDDEN.replace("old", "new", 3) in renamed(text, "new")
    with pytest.raises(UserError, match="has a variable of that name"):
        renamed(text, "who")


def test_renaming_a_skill_reaches_a_validation_rule():
    text = 'skill "o$0ld" { }\n' + agent("a", "validate { rule r error when steps.old.ok }")
    assert "when steps.new.ok" in renamed(text, "new")


def test_renaming_a_step_reaches_the_conditions_and_inputs_of_its_pipeline():
    later = """step "b" { when "steps.old.status == 'ok'" input "{{steps['old'].output}}" }"""
    result = renamed(f'pipeline "p" {{ step "o$0ld" {{ }} {later} }}', "new")
    assert later.replace("old", "new") in result
