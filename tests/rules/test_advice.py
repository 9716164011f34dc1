"""Models, guardrails and side effects."""

import pytest

from intentlang_ls.commands.fix import fix_until_settled
from tests.support.texts import HEADER, agent, falls_back, findings, load, retries

USES = 'uses skill "pay"'
GUARDRAILS = "".join(f'guardrail "{name}" {{ mode "warn" keywords "x" }}\n' for name in "gh")


def pay(method="POST"):
    fields = 'description "d" input { q string } output { a string }'
    return f'skill "pay" {{ {fields} tool http {{ method "{method}" url "u" }} }}\n'


def messages(rule, text):
    return [each[3] for each in findings(*load(HEADER + text)) if each[1] == rule]


@pytest.mark.parametrize(
    ("other", "is_same"),
    [("openai/gpt-4o", True), ("OpenAI/gpt-4o", True), ("ollama/gpt-4o", False)],
)
def test_a_model_is_the_same_with_its_providers_prefix(other, is_same):
    for first, second in ("gpt-4o", other), (other, "gpt-4o"):
        pair = falls_back("a", "b", model=first) + agent("b", model=second)
        assert bool(messages("fallback-same-model", pair)) == is_same
        denied = agent("a", model=first) + f'policy "p" {{ deny model "{second}" }}'
        assert bool(messages("policy-violation", denied)) == is_same


def test_each_guessed_provider_is_reported_also_in_an_environment():
    text = """agent "a" { prompt system models ["o3", "mistral", "Ollama/phi", "google/gemini"] }
        environment "e" { agent "a" { model "llama3" } }"""
    found = messages("unknown-provider", text)
    assert [each.split('"')[1] for each in found] == ["mistral", "google/gemini", "llama3"]


def test_dropped_guardrails_are_one_finding_and_one_fix():
    guarded = ('uses guardrail "g"', 'uses guardrail "h"', 'on_error "fallback"', 'fallback "b"')
    primary = GUARDRAILS + agent("a", *guarded, model="claude")
    assert not messages(
        "fallback-drops-guardrail", primary + agent("b", 'on input { respond "x" }')
    )
    (message,) = messages("fallback-drops-guardrail", primary + agent("b"))
    assert 'the guardrails "g" and "h"' in message
    sources, files = load(HEADER + primary + agent("b"))
    fix_until_settled(sources, list(files.values()), unsafe=True)
    assert findings(sources, files) == []


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (pay() + agent("a", USES), None),
        (pay("PUT") + retries("a", 2, USES), None),
        (pay("PATCH") + retries("a", 2, USES), 3),
        (pay() + retries("a", 2, USES, 'on input { respond "x" }'), None),
        (pay() + retries("a", 2, USES, "on input { use skill pay }"), 3),
        (pay() + retries("a", 2, USES) + retries("b", 3, 'delegate to agent "a"'), 12),
        (pay() + agent("a", USES) + falls_back("b", "a"), None),
        (pay() + agent("a", USES) + retries("b", 3, 'fallback "a"'), None),
        (pay() + agent("a", USES) + falls_back("b", "a") + retries("c", 1, 'delegate "b"'), 2),
        (pay() + agent("a", USES, 'delegate "b"') + retries("b", 1, 'delegate "a"'), 2),
    ],
)
def test_side_effects_are_counted_through_callers(text, times):
    found = messages("retried-side-effect", text)
    assert [f" {times} times" in each for each in found] == ([True] if times else [])


def test_an_environment_can_make_a_caller_retry():
    overlay = 'environment "e" { agent "b" { on_error "retry" max_retries "4" } }'
    text = pay() + agent("a", USES) + agent("b", 'delegate "a"') + overlay
    (message,) = messages("retried-side-effect", text)
    assert message.startswith('In environment "e"') and " 5 times" in message


def test_the_count_follows_an_edit_far_up_a_long_chain():
    chain = "".join(agent(f"a{n + 1}", f'delegate "a{n}"') for n in range(1200))
    text = HEADER + pay() + agent("a0", USES) + chain
    sources, files = load(text)
    assert findings(sources, files) == []
    sources.set_text(files["main.ias"], text + retries("top", 1, 'delegate "a1200"'))
    assert "retried-side-effect" in [each[1] for each in findings(sources, files)]
