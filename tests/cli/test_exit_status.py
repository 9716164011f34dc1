"""What CI gates on: 0 is fine, 1 is a finding, and 2 is a run that cannot be trusted."""

from xml.etree import ElementTree

import pytest

from tests.support.texts import HEADER, agent, falls_back, retries

JSON = "--output-format=json"
CLEAN = HEADER + retries("a", 2)
WITH_ERROR = HEADER + falls_back("a", "gone")
WITH_WARNING = HEADER + agent("a", "max_retries 2")
BROKEN = HEADER + 'agent "a" {\n'
UNREADABLE = b"\xff\xfe\xff"
FORMATTED, UNFORMATTED = 'prompt "p" {\n  content "Hi"\n}\n', 'prompt   "p" {\ncontent "Hi"\n}\n'


def scenario(name, expect, *lines):
    return "\n".join(
        ["[[scenario]]", f'name = "{name}"', 'agent = "a"', *lines, f"expect.{expect}\n"]
    )


PASSES = scenario("passes", 'outcome = "success"')
FAILS = scenario("fails", 'outcome = "failure"')
INVALID = scenario("invalid", 'served_by = "nobody"')


def statuses(done):
    return [each["status"] for each in done.json]


@pytest.mark.parametrize("output_format", ["text", "json", "junit"])
@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (PASSES, PASSES, 0),
        (FAILS, PASSES, 1),
        (PASSES, PASSES + FAILS, 1),
        (INVALID + FAILS, PASSES, 2),
        ("not TOML", PASSES, 2),
    ],
    ids=["passes", "first file", "last scenario", "invalid", "unreadable"],
)
def test_the_worst_scenario_decides(cli, project, first, second, status, output_format):
    project({"a.ias": CLEAN, "b.ias": CLEAN, "a.sim.toml": first, "b.sim.toml": second})
    assert cli("test", "--output-format", output_format).status == status


def test_each_scenario_has_its_own_verdict(cli, project):
    project({"a.ias": CLEAN, "a.sim.toml": INVALID + FAILS + PASSES, "b.sim.toml": ""})
    done = cli("test", JSON)
    assert [(each["path"], each["line"], each["name"], each["status"]) for each in done.json] == [
        ("a.sim.toml", 1, "invalid", "error"),
        ("a.sim.toml", 5, "fails", "failed"),
        ("a.sim.toml", 9, "passes", "passed"),
        ("b.sim.toml", 1, "b.sim.toml", "error"),
    ]
    assert "1 passed, 1 failed, 2 could not run." in done.err
    cases = ElementTree.fromstring(cli("test", "--output-format=junit").out).iter("testcase")
    assert [(case.get("name"), [each.tag for each in case]) for case in cases] == [
        ("invalid", ["error"]),
        ("fails", ["failure", "system-out"]),
        ("passes", ["system-out"]),
        ("b.sim.toml", ["error"]),
    ]
    assert "! invalid\n  ✗ fails\n" in cli("test").out


def test_only_the_named_scenarios_run(cli, project):
    project({"a.ias": CLEAN, "b.ias": CLEAN, "a.sim.toml": PASSES, "b.sim.toml": FAILS})
    assert [cli("test", path).status for path in ("a.sim.toml", "a.ias", "b.ias")] == [0, 0, 1]
    assert cli("test", "a.sim.toml", "gone.sim.toml").status == 2


def test_no_scenario_is_no_pass(cli, project):
    project({"a.ias": CLEAN})
    done = cli("test")
    assert done.status == 2 and "found no .sim.toml file" in done.err


def test_a_scenario_that_hits_a_limit_is_no_pass(cli, project):
    endless = scenario("s", 'outcome = "failure"', 'fault = [{ on = "agent:a", error = "auth" }]')
    project({"a.ias": HEADER + retries("a", 10**9), "a.sim.toml": endless + PASSES})
    done = cli("test", JSON)
    assert (done.status, statuses(done)) == (2, ["error", "passed"])
    assert "100,000 events" in done.json[0]["message"]


@pytest.mark.parametrize(
    ("imported", "status"),
    [
        (agent("b"), 0),
        (falls_back("b", "gone"), 2),
        (falls_back("b", "b"), 0),
        (agent("b", 'delegate to agent "b"'), 0),
        (agent("b", "max_retries 2"), 0),
    ],
    ids=["clean", "error", "fallback cycle", "delegation cycle", "warning"],
)
def test_an_error_in_an_import_stops_a_scenario(cli, project, imported, status):
    package = HEADER.split("\n")[0] + "\n"
    main = CLEAN.replace(package, package + 'import "./b.ias"\n')
    project({"a.ias": main, "b.ias": package + imported, "a.sim.toml": PASSES})
    assert cli("test").status == status


def test_a_scenario_runs_in_the_program_that_declares_its_agent(cli, project):
    package = HEADER.split("\n")[0] + '\nimport "./shared.ias"\n'
    served = scenario("s", 'served_by = "a"')
    roots = {"one.ias": package + agent("other"), "two.ias": package + agent("a")}
    project({"shared.ias": HEADER, "shared.sim.toml": served, **roots})
    assert statuses(cli("test", JSON)) == ["passed"]


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (CLEAN, "--strict", 0),
        (WITH_WARNING, "", 0),
        (WITH_WARNING, "--strict", 1),
        (WITH_ERROR, "", 1),
        (WITH_ERROR, "--strict", 1),
        (WITH_ERROR, "--fix", 1),
        (WITH_ERROR, "--diff", 0),
        (BROKEN, "--select=fallback-cycle", 1),
        (BROKEN, "--ignore=syntax-error", 2),
        (BROKEN, "--write-baseline=new.json", 1),
        (WITH_ERROR, "--write-baseline=new.json", 0),
        (WITH_ERROR, "--write-baseline=new.json --diff", 2),
        (CLEAN, "--baseline=gone.json", 2),
        (CLEAN, "--select=no-such-rule", 2),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_check(cli, project, text, flags, status):
    project({"a.ias": text, "clean.ias": CLEAN})
    assert cli("check", *flags.split()).status == status


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "check --fix",
        "check --diff",
        "check --write-baseline=new.json",
        "format",
        "format --check",
    ],
)
@pytest.mark.parametrize("other", ["gone.ias", "unreadable.ias"])
def test_a_file_that_was_not_read_is_never_green(cli, project, command, other):
    folder = project({"a.ias": WITH_ERROR, "unreadable.ias": UNREADABLE})
    done = cli(*command.split(), "a.ias", other)
    assert done.status == 2 and other in done.err
    assert not (folder / "new.json").exists()


@pytest.mark.parametrize(
    ("text", "flags", "status", "after"),
    [
        (FORMATTED, "--check", 0, FORMATTED),
        (FORMATTED, "--diff", 0, FORMATTED),
        (UNFORMATTED, "--check", 1, UNFORMATTED),
        (UNFORMATTED, "--diff", 1, UNFORMATTED),
        (UNFORMATTED, "", 0, FORMATTED),
        (BROKEN, "--check", 2, BROKEN),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_format(cli, project, text, flags, status, after):
    folder = project({"a.ias": text, "b.ias": FORMATTED})
    assert cli("format", *flags.split()).status == status
    assert (folder / "a.ias").read_text() == after


def test_a_baseline_accepts_no_more_than_it_recorded(cli, project):
    def program(name, *skills):
        return HEADER + agent(name, *(f'uses skill "{each}"' for each in skills))

    project({"a.ias": program("a", "x", "y")})
    cli("check", "--write-baseline=base.json")
    for files, status in [
        ({"a.ias": program("a", "x", "y")}, 0),
        ({"a.ias": program("a", "x", "y", "z")}, 1),
        ({"a.ias": program("b", "x")}, 1),
        ({"a.ias": CLEAN, "b.ias": program("a", "x")}, 1),
    ]:
        project(files)
        assert cli("check", "--baseline=base.json").status == status


def test_a_baseline_holds_from_another_folder(cli, project, monkeypatch):
    folder = project({"app/a.ias": HEADER + agent("a", 'uses skill "x"', 'uses skill "y"')})
    cli("check", "--write-baseline=base.json")
    monkeypatch.chdir(folder / "app")
    assert cli("check", "--baseline=../base.json").status == 0
    project({"app/a.ias": CLEAN})
    cli("check", "--write-baseline=../base.json")
    project({"app/a.ias": HEADER + agent("a", 'uses skill "x"')})
    assert cli("check", "--baseline=../base.json").status == 1


def test_a_diff_with_one_fix_is_a_finding(cli, project):
    project({"a.ias": "\ufeff" + CLEAN})
    assert cli("check", "--diff").status == 1


def test_selecting_keeps_a_set_level_and_revives_a_rule_that_is_off(cli, project):
    project({"a.ias": WITH_ERROR})
    rule = next(each["code"] for each in cli("check", JSON).json if "gone" in each["message"])
    for level, status in ("warning", 0), ("off", 1):
        project({"intentlang.toml": f'rules.{rule} = "{level}"'})
        assert cli("check", f"--select=fallback-cycle,{rule}").status == status
        assert cli("check", "--ignore=fallback-cycle").status == 0
    project({"intentlang.toml": f'rules.{rule} = "warning"'})
    assert cli("check", "--ignore=fallback-cycle", "--strict").status == 1
