import pytest

from intentlang_ls.commands.fix import apply_edits
from intentlang_ls.ide.completion import complete
from intentlang_ls.rules.rule import Edit
from tests.support.texts import HEADER, agent, cursor_in, falls_back, skill

OTHERS = skill("search") + agent("spare") + falls_back("caller", "a") + agent("two words")


def offered(text):
    cursor, _, _ = cursor_in(text)
    return [
        each.label for each in complete(cursor, lambda _: ["lib/", "main.ias", "x.ias"]).suggestions
    ]


def in_agent(*lines):
    return HEADER + agent("a", *lines) + OTHERS


def accepted(text, label):
    cursor, sources, _ = cursor_in(text)
    replaced, suggestions, _ = complete(cursor, lambda _: ["lib/", "x.ias"])
    line = replaced.range.start.line
    apply_edits(
        sources, [Edit(replaced, next(each.text for each in suggestions if each.label == label))]
    )
    return cursor.file.document.line(line).strip()


@pytest.mark.parametrize("typed", ["$0", "on_$0", "max_turns 3 $0"])
def test_attributes_of_this_block_that_are_not_yet_present(typed):
    labels = offered(in_agent('timeout "1s"', typed))
    assert {"on_error", "uses skill", "on input"} <= set(labels)
    assert not {"timeout", "model", "models", "uses prompt", "content", "agent"} & set(labels)


@pytest.mark.parametrize("rest", ["", "\n", "\n\n" + OTHERS])
def test_in_a_block_that_is_still_open(rest):
    assert "on_error" in offered(HEADER + 'agent "a" {\n  model "m"\n  $0' + rest)
    assert offered(HEADER + 'agent "a" {\n  on_error "$0' + rest) == ["retry", "fallback", "fail"]


def test_declarations_at_the_top_level():
    labels = offered(HEADER + agent("a") + "\n$0\n" + OTHERS)
    assert {"agent", "pipeline", "agent with a fallback"} <= set(labels)
    assert not {"binding", "on_error"} & set(labels)


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("on_error $0", ["retry", "fallback", "fail"]),
        ('on_error "re$0"', ["retry", "fallback", "fail"]),
        ('fallback "$0"', ["spare", "two words"]),
        ('fallback "$0', ["spare", "two words"]),
        ('delegate to agent "$0"', ["spare", "two words"]),
        ('uses skill "$0"', ["search"]),
        ("uses $0", ["skill", "guardrail"]),
        ("stream $0", ["true", "false"]),
        ("max_retries $0", []),
        ("memory { $0 }", ["strategy", "max_messages"]),
        ("on input { use skill $0 }", ["search"]),
        ("on input { if x { respond y } else { use skill s$0 } }", ["search"]),
        ("on input { if input $0 { } }", []),
        ("validate { rule filled $0 }", ["error", "warning"]),
        ("config { size $0 }", ["string", "int", "float", "bool"]),
        ('eval {\n case c\n input "x"\n $0\n}', ["expect", "scoring", "tags", "case"]),
        ("# a comment $0", []),
        ("# intentlang: ignore[fallback-cycle, $0]", None),
    ],
)
def test_in_an_agent(line, labels):
    found = offered(in_agent(line))
    if labels is None:
        assert "unknown-fallback" in found and not {"fallback-cycle", "syntax-error"} & set(found)
    else:
        assert found == labels


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('environment "e" { agent "$0" { } }', ["a", "caller", "spare", "two words"]),
        ('environment "e" { agent "a" { fallback "$0" } }', ["spare", "two words"]),
        ('environment "e" { agent "a" { on_error "$0" } }', ["retry", "fallback", "fail"]),
        ('policy "p" { deny skill $0 }', ["search"]),
        ('user "u" { agents ["a", "spare", "$0"] }', ["caller", "two words"]),
        ('deploy "d" target "$0" { }', ["process", "docker", "docker-compose", "kubernetes"]),
        ('prompt "p" { content "Hi {{$0" variables { who string } }', ["who"]),
        ('prompt "p" { content "Hi $0" variables { who string } }', []),
        ('import "$0"', ["x.ias", "lib/", "../"]),
        ('import "./lib/$0"', ["main.ias", "x.ias", "lib/"]),
        (
            'pipeline "p" { step "x" { } step "y" { depends_on ["$0"] } '
            'step "z" { depends_on "y" } }',
            ["x"],
        ),
    ],
)
def test_elsewhere(text, labels):
    assert offered(in_agent() + text) == labels


def test_a_cycle_in_an_environment_counts_too():
    overlay = 'environment "e" { agent "spare" { on_error "fallback" fallback "a" } }'
    assert offered(in_agent('fallback "$0"') + overlay) == ["two words"]


@pytest.mark.parametrize(
    ("line", "label", "result"),
    [
        ("fallback $0", "spare", 'fallback "spare"'),
        ('fallback "sp$0', "spare", 'fallback "spare"'),
        ('fallback "s$0xx"', "spare", 'fallback "spare"'),
        ("on input { delegate to $0 }", "spare", "on input { delegate to spare }"),
        ("on input { delegate to $0 }", "two words", 'on input { delegate to "two words" }'),
        ("max_r$0", "max_retries", "max_retries"),
    ],
)
def test_what_is_inserted(line, label, result):
    assert accepted(in_agent(line), label) == result


def test_paths_and_variables_are_inserted_whole():
    assert accepted('import "$0"', "x.ias") == 'import "./x.ias"'
    assert accepted('import "../lib/x$0"', "x.ias") == 'import "../lib/x.ias"'
    assert "{{who}} x" in accepted(
        'prompt "p" { content "{{w$0 x" variables { who string } }', "who"
    )


def test_with_many_names_those_that_start_alike_come():
    many = "".join(agent(f"n{number}") for number in range(300))
    assert offered(in_agent('fallback "n29$0"') + many) == ["n29", *(f"n29{n}" for n in range(10))]


def suggestion(text, label):
    found = complete(cursor_in(text)[0], lambda _: ["lib/", "x.ias"]).suggestions
    return next(each for each in found if each.label == label)


@pytest.mark.parametrize(
    ("text", "label", "retriggers"),
    [
        *(('agent "a" { $0 }', each, True) for each in ("model", "models", "fallback")),
        ('agent "a" { uses $0 }', "prompt", True),
        *(('agent "a" { $0 }', each, False) for each in ("timeout", "on_error", "on input")),
        ("$0", "import", True),
        ("$0", "agent", False),
        ('import "$0"', "lib/", True),
        ('import "$0"', "x.ias", False),
        ('agent "a" { model "$0" }', "openai/", True),
        ('environment "e" { $0 }', "agent", True),
        ('environment "e" { agent "a" { $0 } }', "fallback", True),
    ],
)
def test_the_list_opens_again_where_there_is_more_to_choose(text, label, retriggers):
    assert suggestion(text, label).retriggers is retriggers


def test_the_cursor_stays_inside_a_value_that_goes_on():
    assert suggestion("import $0", "lib/").snippet == '"./lib/$1"'
    assert suggestion('agent "a" { model $0 }', "openai/").snippet == '"openai/$1"'
    assert accepted('agent "a" {\n  model "$0\n}', "openai/") == 'model "openai/'


def test_later_stops_list_the_programs_names():
    text = HEADER + agent("a, b|c") + agent("z-backup") + "$0"
    snippet = suggestion(text, "agent with a fallback").snippet
    assert 'uses prompt "${2|system|}"' in snippet
    assert 'model "${3|gpt-4o,claude-haiku-4-5,gpt-4o-mini|}"' in snippet
    assert r'fallback "${4|z-backup,a\, b\|c|}"' in snippet
    assert 'uses prompt "$2"' in suggestion("$0", "agent").snippet


PREFIXES = ["anthropic/", "openai/", "ollama/"]


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ('model "$0"', ["ollama/qwen", "gpt-4o", *PREFIXES]),
        ('models ["openai/gpt-4o", "$0"]', ["ollama/qwen", *PREFIXES]),
        ('model "openai/$0"', ["openai/gpt-4o", "openai/gpt-4o-mini"]),
        ('model "ollama/q$0"', ["ollama/qwen"]),
    ],
)
def test_models_come_from_the_whole_project_with_the_most_used_first(line, labels):
    unrelated = agent("b") + "".join(agent(name, model="ollama/qwen") for name in "cde")
    assert offered(f'agent "a" {{ {line} }}\n# other.ias\n{unrelated}') == labels


def test_the_way_up_is_never_the_only_choice():
    assert complete(cursor_in('import "$0"')[0], lambda _: ["main.ias"]).suggestions == []


def test_the_idempotent_mark_in_a_skill_and_nowhere_else():
    def within(kind, text):
        return offered(HEADER + f'{kind} "s" {{\n  {text}\n}}\n')

    assert "idempotent" in within("skill", "$0")
    assert within("skill", "metadata {\n    ide$0\n  }") == ["idempotent"]
    assert within("skill", 'metadata { idempotent "$0" }') == ["true", "false"]
    assert "idempotent" not in within("skill", 'metadata { idempotent "true" }\n  $0')
    assert "idempotent" not in within("agent", "metadata { $0 }")
