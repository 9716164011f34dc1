"""Reading profiles."""

from pathlib import Path

import pytest

from intentlang_ls.common.errors import UserError
from intentlang_ls.scenario.profile import read_profile
from intentlang_ls.workspace.files import read_text

PATH = Path("prod.profile.toml")


def refusal(text):
    with pytest.raises(UserError) as raised:
        read_profile(PATH, text)
    return raised.value.messages


@pytest.mark.parametrize(
    ("table", "line", "key", "advice"),
    [
        ("model.a", 'latency = { p50 = "2s", p99 = "1s" }', "latency.p99", "which is 2s"),
        ("model.a", 'latency = { p50 = "0s", p99 = "1s" }', "latency.p50", "at least 1ms"),
        ("model.a", 'latency = { p50 = "1s", p97 = "2s" }', "latency.p97", 'mean "p9'),
        ("model.a", "latency = 300", "latency", '"500ms"'),
        ("model.a", 'latency = "-1s"', "latency", '"500ms"'),
        ("model.a", 'latncy = "1s"', "latncy", 'mean "latency"'),
        ("model.a", "errors = { rate_limit = 1.5 }", "errors.rate_limit", "from 0 to 1"),
        ("model.a", 'errors = { auth = "2%" }', "errors.auth", "from 0 to 1"),
        ("model.a", "errors = { rate_limit = 0.6, auth = 0.6 }", "errors", "at most 1, not 1.2"),
        ("model.a", "errors = { ratelimit = 0.1 }", "errors.ratelimit", 'mean "rate_limit"'),
        ("model.a", "tokens = { input = -1, output = 1 }", "tokens.input", "from 0 to"),
        ("model.a", "tokens = { input = 1 }", "tokens.output", "is missing"),
        ("model.a", "price = { input = 1 }", "price.output", "or `call`"),
        ("model.a", "price = { call = inf }", "price.call", "from 0 to"),
        ("model.a", "routes = { b = 1 }", "routes", "is not a known key"),
        ("provider.a", "down = nan", "down", "from 0 to 1"),
        ("provider.a", "down = true", "down", "from 0 to 1"),
        ("provider.a", "limit = {}", "limit", "`tokens_per_minute` or `concurrent`"),
        ("provider.a", "limit = { burst = 2 }", "limit.burst", "needs `per_minute`"),
        ("provider.a", "limit = { concurrent = 0 }", "limit.concurrent", "from 1 up"),
        ("skill.a", "tokens = { input = 1, output = 1 }", "tokens", '"latency"'),
        ("skill.a", "errors = { no_progress = 0.1 }", "errors.no_progress", "does not stall"),
        ("agent.a", "routes = { b = 0 }", "routes", "above 0"),
    ],
)
def test_a_mistake_names_its_file_line_key_and_what_is_valid(table, line, key, advice):
    message = refusal(f"version = 1\n\n[{table}]\n{line}\n")[0]
    assert message.startswith(f"prod.profile.toml:4: `{table}.{key}` ")
    assert advice in message


def test_every_mistake_is_reported_at_once():
    messages = refusal("[models.a]\n[skill.b]\ndown = 2\n")
    assert [each.split()[0] for each in messages] == [
        "prod.profile.toml:1:",
        "prod.profile.toml:3:",
    ]
    assert 'Did you mean "model"?' in messages[0]


def test_a_newer_version_is_the_only_mistake_of_its_file():
    [message] = refusal("version = 3\n[region.eu]\n")
    assert message.startswith("prod.profile.toml:1: `version` cannot be 3")
    assert "reads up to version 2" in message


def test_two_tables_for_one_model_are_refused():
    [message] = refusal('[model.gpt-4o]\n[model."openai/gpt-4o"]\n')
    assert message.startswith("prod.profile.toml:2: ")
    assert "the same as an earlier key" in message


def test_broken_toml_names_its_line():
    [message] = refusal("version = 1\nlatency = 1s\n")
    assert message.startswith("prod.profile.toml:2: not valid TOML")
    assert message.endswith('Write `"1s"`.')


def test_a_file_saved_on_windows_reads_the_same(project):
    text = '[skill."検索"]\n\tlatency = "1s"\n'
    project({PATH.name: text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert read_profile(PATH, read_text(PATH)) == read_profile(PATH, text)
