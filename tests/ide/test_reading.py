"""Hover, hints, outline, highlighting and actions."""

from collections import Counter

import pytest

from intentlang_ls.commands.fix import apply_edits
from intentlang_ls.ide.actions import gateway_refactorings, ignore_fixes
from intentlang_ls.ide.highlighting import highlights
from intentlang_ls.ide.hints import hints
from intentlang_ls.ide.hover import hover
from intentlang_ls.ide.outline import document_symbols, folds, selections, workspace_symbols
from intentlang_ls.syntax.document import Position, Range
from tests.support.texts import (
    HEADER,
    agent,
    cursor_in,
    falls_back,
    findings,
    load,
    retries,
    sample_texts,
)

CHAIN = HEADER + falls_back("a", "b") + falls_back("b", "c") + retries("c", 3)


def hovered(text):
    found = hover(cursor_in(text)[0])
    return found and found[1].replace("\\", "")


def test_hover_on_an_attribute():
    text = hovered(agent("a", 'on_e$0rror "retry"'))
    assert "Values: `retry`, `fallback` or `fail`. Default: `fail`." in text
    assert "deadline" in hovered('environment "e" { agent "a" { time$0out "1s" } }')
    assert hovered("# a com$0ment\n" + agent("a")) is None


def test_hover_on_the_idempotent_mark():
    assert "Values: `true` or `false`" in hovered('skill "s" { metadata { idem$0potent "true" } }')
    assert hovered('skill "s" { metadata { ow$0ner "us" } }') is None


def test_hover_on_a_loop_that_cannot_be_counted():
    loop = "on input { for each x in input.ids { delegate to b } }"
    text = hovered(agent("$0a", loop) + agent("b"))
    assert "up to 2 attempts, 30s, 100,000 tokens for each item, with no bound in all" in text


def test_hover_on_an_agent():
    overlay = 'environment "prod" { agent "c" { max_retries "1" } }'
    assert hovered(CHAIN + 'user "u" { agents "$0a" }' + overlay).splitlines()[2:] == [
        'When it fails, "b" gets the same input at once.',
        "",
        'On AgentSpec an error of "a" goes to the caller: it ignores `fallback`.',
        "",
        "- Chain: a → b → c",
        "- Worst case: up to 6 attempts, 3m 7s, 600,000 tokens",
        "- Single points of failure: model:gpt-4o, provider:openai",
        '- In "prod": worst case up to 4 attempts, 2m 1s',
    ]


def test_hover_keeps_users_text_as_text():
    _, text = hover(cursor_in('prompt "$0<b>" { content "![x](http://h/x)" }')[0])
    assert r"\<b\>" in text and r"\!\[x\]" in text


def test_hints():
    sources, files = load(CHAIN + falls_back("x", "y") + falls_back("y", "x"))
    (file,) = files.values()
    everything = Range(Position(0, 0), file.document.end)
    found = hints(
        sources.project.programs_of(file)[0], file, everything, worst_cases=True, chains=True
    )
    assert [(each.after.text, each.text) for each in found][:6] == [
        ('on_error "fallback"', "up to 6 attempts, 3m 7s"),
        ('fallback "b"', "→ c"),
        ('on_error "fallback"', "up to 5 attempts, 2m 37s"),
        ('on_error "retry"', "up to 4 attempts, 2m 7s"),
        ('on_error "fallback"', "may loop"),
        ('fallback "y"', "→ x (loop)"),
    ]


def test_outline():
    text = '# one\n# two\npipeline "weekly" {\n  step "s" {\n    agent "a$0b"\n  }\n}\nagent "" { }'
    cursor, sources, _ = cursor_in(text)
    pipeline, unnamed = document_symbols(cursor.file.declarations)
    assert (pipeline.name, pipeline.children[0].name, unnamed.name) == ("weekly", "s", "(unnamed)")
    found = [fold for chunk in cursor.file.document.chunks for fold in folds(cursor.file, chunk)]
    assert sorted(found) == [(0, 1, True), (2, 5, False), (3, 4, False)]
    assert [each.text[:6] for each in selections(cursor)] == [
        "ab",
        '"ab"',
        "agent ",
        'step "',
        "pipeli",
    ]
    assert [each.name for each in workspace_symbols(sources.project, "WKly")] == ["weekly"]


def test_highlighting_tells_names_from_keywords():
    file = load('agent "a" { on_error "retry" on input { use skill model } }')[1]["main.ias"]
    assert [(each.span.text, each.type) for each in highlights(file, file.document.chunks)] == [
        ("agent", "keyword"),
        ('"a"', "class"),
        ("on_error", "property"),
        ('"retry"', "enumMember"),
        *((word, "keyword") for word in ("on", "input", "use", "skill")),
        ("model", "function"),
    ]


def rules_reported(sources, files):
    return Counter(each[1] for each in findings(sources, files))


@pytest.mark.parametrize(
    "text", [text for text in sample_texts() if "# expect" in text], ids=lambda text: ""
)
def test_ignoring_a_finding_removes_it_and_adds_none(text):
    before = rules_reported(*load({"main.ias": text}))
    for number in range(before.total()):
        sources, files = load({"main.ias": text})
        diagnostic = sources.diagnostics(files["main.ias"])[number]
        rule, fixes = diagnostic.rule.name, list(ignore_fixes(diagnostic))
        if rule in ("syntax-error", "unused-suppression"):
            assert fixes == []
            continue
        assert len(fixes) == (2 if diagnostic.finding.cause else 1)
        apply_edits(sources, fixes[0].edits)
        after = rules_reported(sources, files)
        assert after <= before and list(before - after) == [rule]
    assert before


def test_the_gateway_is_offered_on_an_agent_that_retries():
    cursor, _, _ = cursor_in(HEADER + retries("a$0", 2) + agent("other") + agent("the-backup"))
    assert '"the-backup"' in next(gateway_refactorings(cursor)).title
    assert not list(gateway_refactorings(cursor_in(HEADER + agent("a$0") + agent("b"))[0]))
