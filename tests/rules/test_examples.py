"""The examples in each rule's documentation do what the page says."""

import pytest

from intentlang_ls.rules.documentation import example
from intentlang_ls.rules.engine import DEFAULT_LEVELS, diagnose
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level, Scope
from intentlang_ls.scenario.runtime_names import RuntimeName
from tests.support.texts import HEADER, load


def program_of(text):
    text = example(text)
    package, prompt = HEADER.splitlines(keepends=True)
    uses_prompt = '"system"' in text and 'prompt "system" {' not in text
    return (
        ("" if text.lstrip("\ufeff").startswith("package") else package)
        + prompt * uses_prompt
        + text
    )


def found_in(text, rule):
    sources, files = load(program_of(text))
    levels = {**DEFAULT_LEVELS, rule.name: Level.INFO}
    runtime = RuntimeName.AGENTSPEC if rule.scope is Scope.AGENTSPEC else None
    return {
        each.rule.name
        for file in files.values()
        for each in diagnose(file, sources.project.programs_of(file), levels, lambda _: runtime)
        if each.rule is rule or each.level is not Level.INFO
    }


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_bad_example_has_this_finding_alone_and_the_good_one_none(rule):
    assert found_in(rule.bad, rule) == {rule.name}
    assert found_in(rule.good, rule) == set()
