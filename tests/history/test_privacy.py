"""The history keeps a failure's class and its provider's words, and nothing of its request."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from intentlang_ls.history.messages import short_message
from tests.support.logs import payload

PRIVATE = "my diagnosis is 4111 1111"
STORED = Path(__file__).parents[1] / "project" / "stored"


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("429 Too Many Requests", "429 Too Many Requests"),
        (
            "openai.APITimeoutError: Request timed out.",
            "openai.APITimeoutError: Request timed out.",
        ),
        (
            f"litellm.RateLimitError: Rate limit reached\nMessages: `[{{'content': '{PRIVATE}'}}]`",
            "litellm.RateLimitError: Rate limit reached …",
        ),
        (
            f"Error code: 400 - {{'error': {{'message': 'Invalid value {PRIVATE}', 'code': 1}}}}",
            "Error code: 400: Invalid value …",
        ),
        (f"Request was flagged for {PRIVATE}", "Request was flagged for …"),
        ("Invalid prompt: the account has no funds", "Invalid prompt …"),
        ('Could not parse "please check the account"', "Could not parse …"),
        ("400 invalid 412 555 0199", "400 invalid …"),
        ("Invalid 4111111111111111", "Invalid …"),
        ("Not found for you@example.com", "Not found for …"),
        ("Invalid 我的诊断", "Invalid …"),
        (PRIVATE, "…"),
    ],
)
def test_a_message_is_kept_as_far_as_it_is_the_providers(message, kept):
    assert short_message(message) == kept
    assert short_message(kept) == kept


def stored_text():
    return "".join(path.read_text() for path in Path(".intentlang").iterdir())


def test_no_request_is_stored_or_printed(cli, write_log, patterns):
    request = {"messages": [{"role": "user", "content": f"{PRIVATE}, over quota"}]}
    log = write_log(
        [
            payload(f"Rate limit reached\nMessages: `{request['messages']}`"),
            {"model": "gpt-4o", "error": {"status": 429, "request": request}},
            {"model": "gpt-4o", "status": 429, "message": PRIVATE, "command": f"ask {PRIVATE}"},
        ]
    )
    results = cli("history", "import", log), cli("profile", log), cli("history")
    assert "diagnosis" not in stored_text() + "".join(each.out + each.err for each in results)
    assert patterns() == {("model:gpt-4o", "rate_limit"): (3, 1)}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_does_not_offer_the_folder(imported):
    imported([{"model": "m", "error": "429"}])
    subprocess.run(["git", "init", "--quiet"], check=True)
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], text=True)
    assert "log" in status and ".intentlang" not in status


def test_a_gitignore_of_the_users_stays(project, imported):
    project({".intentlang/.gitignore": "knowledge.json\n"})
    imported([{"model": "m", "error": "429"}])
    assert Path(".intentlang/.gitignore").read_text() == "knowledge.json\n"


@pytest.mark.parametrize("version", ["history-1", "history-2"])
def test_scrubbing_removes_the_text_and_keeps_every_failure(project, cli, version):
    log = shutil.copytree(STORED / version, project({}) / ".intentlang") / "failures.jsonl"
    lines = list(map(json.loads, log.read_text().splitlines()))
    lines[0]["message"] = f"429: {PRIVATE}"
    log.write_text("".join(json.dumps(each) + "\n" for each in lines) + f'{{"message": "{PRIVATE}')
    before = cli("history", "--output-format", "json").json

    result = cli("history", "scrub")
    assert "removed 1 torn line" in result.out and "git still has" in result.err
    assert "diagnosis" not in stored_text() and log.with_name(".gitignore").exists()
    assert cli("history", "--output-format", "json").json == before
    after = list(map(json.loads, log.read_text().splitlines()))
    assert [each.get("id") for each in after] == [each.get("id") for each in lines]
    assert cli("history", "scrub", "--output-format", "json").json == {"changed": 0, "dropped": 0}


def test_scrubbing_no_history_writes_nothing(project, cli):
    folder = project({})
    assert cli("history", "scrub").status == 0
    assert not (folder / ".intentlang").exists()
