import json
import subprocess
import sys

import pytest

from intentlang_ls.scenario.errors import ERRORS
from tests.support.texts import HELPDESK

RECORD = [
    "simulate",
    "desk.ias",
    "--agent",
    "gateway",
    "--fault",
    "agent:persistent=rate_limit",
    "--record",
]
REAL = [
    {"agent": "researcher", "tool": "search", "error": "exit code 1"},
    {"agent": "researcher", "tool": "search", "error": "exit code 1"},
    {"model": "gpt-4o", "error": {"message": "Überlastet: 529"}},
    {"agent": "strict", "level": "info"},
]


@pytest.fixture
def log(project):
    lines = "\ufeff" + "".join(json.dumps(each, ensure_ascii=False) + "\r\n" for each in REAL)
    folder = project({"desk.ias": HELPDESK.read_text(), "réel log.jsonl": lines + "not json"})
    return folder / ".intentlang" / "failures.jsonl"


def patterns(cli):
    found = cli("history", "--output-format", "json").json
    return [(each["place"], each["error"], round(each["confidence"], 2)) for each in found]


def test_nothing_is_written_unless_asked_for(cli, log):
    cli(*RECORD[:-1])
    assert "No failures yet" in cli("history").err
    assert not log.parent.exists()


def test_a_simulated_run_counts_once_and_is_mentioned_from_the_second(cli, log):
    cli(*RECORD)
    assert len(log.read_text().splitlines()) == 5
    assert patterns(cli) == [("agent:persistent", "rate_limit", 0.33)]
    assert "has met" not in cli(*RECORD).out
    assert "has met rate_limit in 2 simulated runs" in cli(*RECORD[:-1]).out
    assert json.loads(log.with_name("knowledge.json").read_text())["patterns"][0]["advice"]


def test_importing_twice_adds_nothing(cli, log):
    _, out, err = cli("history", "import", "réel log.jsonl")
    assert "Added 3 failures" in out and "skipped 2 lines" in err
    assert "Added 0 failures" in cli("history", "import", "réel log.jsonl").out
    assert patterns(cli) == [
        ("skill:search", "tool_error", 0.67),
        ("model:gpt-4o", "unavailable", 0.33),
    ]
    assert cli("history", "import", "desk.ias").status == 2


def test_replay_repeats_the_run(cli, log):
    assert cli(*RECORD[:4], "--replay").status == 2
    first = cli(*RECORD, "--output-format", "json").json
    again = cli(*RECORD[:4], "--replay", "--output-format", "json").json
    assert again["events"] == first["events"]


def test_a_torn_or_foreign_line_costs_no_other(cli, log):
    cli(*RECORD)
    with log.open("ab") as stream:
        stream.write(b'[1]\n\xff\n{"version": 99}\n{"version": 1, "id"')
    log.with_name("knowledge.json").write_text("[")
    cli(*RECORD)
    assert "skipped 4 torn or foreign lines" in cli("history").err
    assert patterns(cli) == [("agent:persistent", "rate_limit", 0.67)]


@pytest.mark.slow
def test_processes_that_append_at_once_lose_nothing(cli, log):
    script = (
        "import sys; from pathlib import Path\n"
        "from intentlang_ls.history.store import History\n"
        "from intentlang_ls.logs.observations import Observation\n"
        "input()\n"
        "for n in range(25):\n"
        "    call = Observation(agent='a', error='x' * 999, id=f'{sys.argv[1]}.{n}')\n"
        "    History(Path.cwd()).import_calls([[call] * 10])"
    )
    commands = ([sys.executable, "-c", script, str(number)] for number in range(3))
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE) for command in commands]
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.close()
    assert [process.wait() for process in processes] == [0, 0, 0]
    result = cli("history", "--output-format", "json")
    assert (result.json[0]["real"], result.err) == (750, "")


@pytest.mark.parametrize(("extra", "added"), [({}, 2), ({"time": "10:00"}, 1)])
def test_a_line_is_known_by_its_time_or_else_by_the_lines_before(cli, project, extra, added):
    def import_log(*lines):
        project({"log": "".join(json.dumps(each) + "\n" for each in lines)})
        return cli("history", "import", "log", "--output-format", "json").json["added"]

    line, other = {"agent": "a", "error": "429"} | extra, {"agent": "b", "error": "503"}
    assert import_log(line) == 1
    assert import_log(other, line) == added
    assert import_log(other, line, line) == 1


def test_names_of_classes_are_read_as_such_and_a_guess_is_told(cli, project):
    lines = [{"tool": error, "error": error} for error in [*ERRORS, "KeyError: foo"]]
    project({"log": "".join(json.dumps(each) + "\n" for each in lines)})
    assert "no class of error for 1 message" in cli("history", "import", "log").err
    assert {(f"skill:{error}", error, 0.33) for error in ERRORS} < set(patterns(cli))


def import_lines(cli, project, *lines):
    project({"log": "".join(json.dumps(each) + "\n" for each in lines)})
    return cli("history", "import", "log", "--output-format", "json").json


def stored_text(log):
    return "".join(path.read_text() for path in log.parent.iterdir())


def test_only_a_skill_meets_the_tool_classes(cli, project):
    lines = [{kind: "a", "error": "missing parameter"} for kind in ("agent", "skill")]
    import_lines(cli, project, *lines)
    assert patterns(cli) == [
        ("agent:a", "invalid_request", 0.33),
        ("skill:a", "invalid_arguments", 0.33),
    ]


@pytest.mark.parametrize("field", ["error", "agent", "model", "tool", "command", "run", "time"])
def test_no_imported_field_keeps_a_secret(cli, project, log, field):
    line = {"agent": "a", "error": "401", field: "sk-ant-Hidden123 of hidden@example.com"}
    assert import_lines(cli, project, line)["added"] == 1
    assert "hidden" not in stored_text(log).lower()
    assert import_lines(cli, project, line)["added"] == 0


def test_a_secret_is_masked_before_the_text_is_cut(cli, project, log):
    import_lines(
        cli, project, {"agent": "a", "error": "401", "model": "." * 1985 + " hidden@example.com"}
    )
    assert "hidden" not in stored_text(log)


def test_failures_that_differ_only_in_a_secret_stay_two(cli, project):
    for user in ("ann", "bob"):
        line = {"agent": "a", "error": f"401 for {user}@example.com"}
        assert import_lines(cli, project, line)["added"] == 1


def test_a_recorded_run_keeps_no_secret(cli, log):
    fault = "agent:persistent,message=401 sk-ant-Hidden123"
    cli(*RECORD[:4], "--fault", fault, "--input", "I am hidden@example.com", "--record")
    assert '"401 \\u2026"' in stored_text(log)
    assert "hidden" not in stored_text(log).lower()


def test_a_line_that_was_stored_unmasked_is_known(cli, project, log):
    line = {"agent": "a", "error": "401 for ann@example.com"}
    stored = {
        "version": 1,
        "id": "ee93798fe2d98a1d3b0fbff6a33ce837-1",
        "run": "r",
        "origin": "real",
    }
    stored |= {"agent": "a", "message": line["error"], "class": "auth", "context": {}}
    log.parent.mkdir()
    log.write_text(json.dumps(stored) + "\n")
    assert import_lines(cli, project, line)["added"] == 0


@pytest.mark.parametrize("declared", ["gpt-4o", "openai/gpt-4o"])
def test_the_spellings_of_a_model_are_one_place(cli, project, log, declared):
    names = "gpt-4o", "openai/gpt-4o"
    import_lines(cli, project, *({"model": name, "error": "503", "run": "r"} for name in names))
    assert patterns(cli) == [("model:gpt-4o", "unavailable", 0.67)]

    summary = json.loads(log.with_name("knowledge.json").read_text())
    once = summary["patterns"][0] | {"real": 1, "most_in_one_run": 1}
    summary["patterns"] = [once | {"place": f"model:{name}"} for name in names]
    log.with_name("knowledge.json").write_text(json.dumps(summary))
    prompt = 'prompt "p" {\n  content "Help."\n}\n'
    agent = f'agent "a" {{\n  uses prompt "p"\n  model "{declared}"\n}}\n'
    project({"one.ias": f'package "one" version "1.0.0" lang "2.0"\n{prompt}{agent}'})
    simulate = "simulate", "one.ias", "--agent", "a"
    assert "in 2 real failures" in cli(*simulate, "--fault", "agent:a=auth").out
    assert cli(*simulate, "--replay", "--output-format", "json").json["error"] == "unavailable"
