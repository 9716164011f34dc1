"""No output goes into a program, scenario file, profile or settings file of another kind."""

import pytest

from tests.support.git import commit
from tests.support.texts import HEADER, agent

FILES = {
    "other.ias": "\ufeff# Ours\r\n" + HEADER + agent("b"),
    "other.sim.toml": 'source = "other.ias"\n[[scenario]]\nname = "x"\n',
    "prod.profile.toml": "version = 1\n[provider.openai]\nerrors = {}\n",
    "sub/intentlang.toml": "[rules]\n",
    "sub/pyproject.toml": '[project]\nname = "x"\n',
}
FAULT = "simulate main.ias --agent a --fault provider:openai=auth"
# Each writer's words, the path that it writes, and the file of its own kind.
WRITERS = {
    "summary": ("diff --summary {}", "out", None),
    "baseline": ("check main.ias --write-baseline {}", "out", None),
    "profile": ("profile main.ias --force --output {}", "out", "prod.profile.toml"),
    "save": (f"{FAULT} --save x", "main.sim.toml", "other.sim.toml"),
    "record": (f"{FAULT} --record", ".intentlang/failures.jsonl", None),
    "knowledge": (f"{FAULT} --record", ".intentlang/knowledge.json", None),
    "import": ("history import calls.jsonl", ".intentlang/failures.jsonl", None),
}
NAMED = [words for words, *_ in WRITERS.values() if "{}" in words]


@pytest.fixture
def folder(project):
    log = '{"model": "gpt-4o", "error": "timeout"}\n'
    folder = project(FILES | {"main.ias": HEADER + agent("a"), "calls.jsonl": log})
    (folder / ".intentlang").mkdir()
    return folder


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_link_to_a_file_of_the_user_is_refused(cli, folder, writer, link):
    words, written, own = WRITERS[writer]
    for name in FILES.keys() - {own}:
        before = (folder / name).read_bytes()
        getattr(folder / written, link)(folder / name)
        result = cli(*words.format(written).split())
        assert (result.status, result.out) == (2, "")
        assert f"{written}: " in result.err and "will not write to it" in result.err
        assert (folder / name).read_bytes() == before
        (folder / written).unlink()


@pytest.mark.parametrize("name", ["new.ias", "NEW.IAS", "New.Sim.TOML", "Intentlang.toml"])
@pytest.mark.parametrize("words", NAMED)
def test_a_name_counts_before_the_file_exists(cli, folder, words, name):
    result = cli(*words.format(name).split())
    assert result.status == 2 and f"{name}: is the name of" in result.err
    assert not (folder / name).exists()


def test_a_profile_is_known_under_any_name(cli, folder):
    (folder / "prod.profile.toml").rename(folder / "prod.toml")
    assert "prod.toml: holds the text of a profile" in cli("diff", "--summary", "prod.toml").err
    assert cli("profile", "main.ias", "--force", "--output", "prod.toml").status == 0


def test_a_summary_is_added_to_an_earlier_one(cli, folder):
    commit(folder)
    for _ in range(2):
        assert cli("diff", "main.ias", "--summary", "summary.md").status == 0
    assert (folder / "summary.md").read_text().count("# Resilience") == 2
