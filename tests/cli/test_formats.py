"""Each format against what its consumer documents."""

import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from tests.support.texts import HEADER, agent, falls_back

NAME = "100%0A\\n::error::<b>&\x1b[31m"
PATH = "sub/a, b: 5% <é>.ias"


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
