"""`check` reports a cause once in a file. Baselines and ignore comments still go by each place."""

import json

import pytest

from intentlang_ls.cli.main import main
from tests.support.texts import HEADER, agent, retries, skill

A, B, C = (agent(name, model="phi") for name in "abc")


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def check(text, *flags):
        (tmp_path / "a.ias").write_text(HEADER + text)
        main(["check", "--output-format=json", "--ignore=unnamed-runtime", *flags])
        return json.loads(capsys.readouterr().out)

    return check


def test_each_unknown_model_has_one_note(check):
    shared, single = check(A + agent("d", model="qwen") + B + C)
    assert shared["line"] == 5
    assert "The same goes for 2 more places" in str(shared)
    assert "The same" not in str(single)


def test_an_unmarked_skill_has_one_note_and_one_that_is_unsafe_a_warning_at_each_use(check):
    users = "".join(retries(name, 2, 'uses skill "s"') for name in "ab")
    assert [each["code"] for each in check(skill("s") + users)] == ["retried-side-effect"]
    unsafe = skill("s").replace('"d"', '"d" metadata { idempotent "false" }')
    assert [each["code"] for each in check(unsafe + users)] == ["retried-side-effect"] * 2


def test_an_ignore_comment_at_any_place_is_used(check):
    a, c = (
        each.replace('"phi"', '"phi" # intentlang: ignore[unknown-provider]') for each in (A, C)
    )
    assert [(each["code"], each["line"]) for each in check(a + B + c)] == [("unknown-provider", 9)]


def test_a_baseline_accepts_each_place_and_no_new_one(check):
    check(A + B, "--write-baseline=accepted.json")
    assert check(B, "--baseline=accepted.json") == []
    assert [each["line"] for each in check(A + B + C, "--baseline=accepted.json")] == [13]


def test_each_block_of_a_markdown_file_has_its_own_note(check, tmp_path):
    (tmp_path / "a.md").write_text(f"```ias\n{HEADER}{A}```\n\n" * 2)
    assert [each["code"] for each in check("", "a.md")] == ["unknown-provider"] * 2
