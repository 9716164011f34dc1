"""Each format against what its consumer documents."""

import os
import re
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from tests.support.platforms import IS_WINDOWS, not_on_windows
from tests.support.texts import HEADER, agent, falls_back

NAME = "100%0A\\n::error::<b>&\x1b[31m"
PATH = "sub/a, b; 5% &é.ias" if IS_WINDOWS else "sub/a, b: 5% <é>.ias"


@pytest.fixture
def report(cli, project, monkeypatch):
    twice = agent("twice", 'uses skill "x"', 'uses skill "x"')
    folder = project({PATH: HEADER + falls_back("a", NAME) + twice, "sub/clean.ias": HEADER})
    monkeypatch.chdir(folder / "sub")
    return lambda name: cli("check", "--output-format", name)


@pytest.mark.parametrize("name", ["full", "concise", "github", "junit"])
def test_no_control_character_gets_through(report, name):
    out = report(name).out
    assert "\\x1b" in out and "\x1b" not in out


def test_sarif(report):
    log = report("sarif").json
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert log["version"] == "2.1.0"
    for rule in rules:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        assert len(rule["fullDescription"]["text"]) <= 1024
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["level"] in ("error", "warning", "note")
        assert unquote(place["artifactLocation"]["uri"]) == PATH
        assert re.fullmatch(r"[\w/%.]+", place["artifactLocation"]["uri"], re.ASCII)
        assert min(place["region"].values()) >= 1
    assert len(run["results"]) == 3


def test_github(report):
    _, out, err = report("github")
    assert len(out.splitlines()) == 3 and "3 errors" in err
    level, properties, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", out.splitlines()[0]).groups()
    values = dict(each.split("=") for each in properties.split(","))
    assert (level, unquote(values["file"]), values["line"]) == ("error", PATH, "7")
    assert "100%0A\\n::error::<b>" in unquote(message)


def test_gitlab(report):
    issues = report("gitlab").json
    assert len({each["fingerprint"] for each in issues}) == len(issues) == 3
    for each in issues:
        assert each["description"] and each["check_name"]
        assert each["severity"] in ("info", "minor", "major", "critical", "blocker")
        assert each["location"]["path"] == PATH and each["location"]["lines"]["begin"] >= 1


def test_junit(report):
    root = ElementTree.fromstring(report("junit").out)
    assert (root.get("tests"), root.get("failures")) == ("4", "3")
    assert "<b>&" in root.find(".//failure").get("message")
    assert root.find(".//b") is None


@not_on_windows("a name holds no control characters there")
@pytest.mark.parametrize("name", ["full", "concise", "json", "sarif", "github", "gitlab", "junit"])
def test_control_characters_in_a_file_name_stay_text(cli, project, name):
    odd = "a\x1b[2J\x07\x9b\r\n::error::b"
    project({f"{odd}.ias": HEADER + falls_back("a", "b"), f"{odd}2.ias": b"\xff"})
    for command in ["check", "--output-format", name], ["format", "--check"], ["format", "--diff"]:
        _, out, err = cli(*command)
        assert out and not re.search(r"[\x1b\x07\x9b\r]|\n::error::b", out + err)


def test_sarif_doubles_braces(cli, project):
    project({"a.ias": HEADER + falls_back("a", "{0}")})
    (run,) = cli("check", "--output-format", "sarif").json["runs"]
    assert any('"{{0}}"' in each["message"]["text"] for each in run["results"])
    for rule in run["tool"]["driver"]["rules"]:
        for key in "shortDescription", "fullDescription", "help":
            assert not re.search("[{}]", re.sub("{{|}}", "", " ".join(rule[key].values())))


def test_redirected_output_is_utf_8_whatever_the_platform_prefers(project):
    project({"a.ias": HEADER + falls_back("a", "支援é")})
    run = subprocess.run(
        [sys.executable, "-m", "intentlang_ls", "check", "a.ias", "é.ias"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "支援é" in run.stdout.decode() and "é.ias" in run.stderr.decode()
