"""What is fuzzed, and what must hold."""

import io
import json
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, given, note, seed, settings
from hypothesis import strategies as st

from intentlang_ls.cli.main import main
from tests.fuzz import inputs
from tests.support import properties
from tests.support.texts import HELPDESK, write_files

TARGETS = {}


def target(*strategies):
    return lambda check: TARGETS.setdefault(check.__name__, (check, st.tuples(*strategies)))


def run(name, number, cases):
    check, strategy = TARGETS[name]

    @seed(number)
    @settings(
        max_examples=cases, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(strategy)
    def fuzz(arguments):
        note(f"Again: tests.fuzz.targets.run({name!r}, {number}, {cases})")
        check(*arguments)

    fuzz()


@contextmanager
def project(files):
    with TemporaryDirectory() as folder, chdir(folder):
        yield write_files(
            Path(folder), {".git/HEAD": "", "main.ias": HELPDESK.read_bytes()} | files
        )


def command(line):
    """It ends with a status, says why if it refuses, and sends the terminal no escape."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = main(line.split())
    printed, said = out.buffer.getvalue(), err.buffer.getvalue()
    assert status in (0, 1) or (status == 2 and b"intentlang: " in said), (line, said)
    assert b"\x1b" not in printed + said, line
    if line.endswith(" json") and printed:
        return json.loads(printed, parse_constant=lambda name: 1 / 0)
    return None


@target(inputs.randoms, inputs.programs(), inputs.programs())
def parser(random, text, other):
    properties.edits_equal_a_fresh_start(random, {"main.ias": text, "other.ias": other}, 5)


@target(inputs.programs())
def formatter(text):
    properties.formatting_changes_only_space(text)


@target(inputs.programs(), st.booleans())
def fixes(text, unsafe):
    properties.fixes_converge({"main.ias": text}, unsafe=unsafe)


@target(inputs.saved(inputs.programs()), st.sampled_from(["full", "sarif", "github", "junit"]))
def commands(data, output_format):
    with project({"main.ias": data}):
        command(f"check --output-format {output_format}")
        command("analyze main.ias")
        command("simulate main.ias --output-format json")


@target(inputs.saved(inputs.scenarios.map(lambda each: "[[scenario]]\n" + inputs.toml(each))))
def scenarios(data):
    with project({"main.sim.toml": data}):
        command("test")
        command("test --output-format json")


@target(
    inputs.json_lines(inputs.log_entries) | inputs.json_documents(inputs.log_entries),
    inputs.json_lines(inputs.stored_records),
)
def history(log, stored):
    with project({"log.jsonl": log, ".intentlang/failures.jsonl": stored}):
        command("history import log.jsonl")
        once = command("history --output-format json")
        command("history import log.jsonl")
        assert command("history --output-format json") == once
        assert Path(".intentlang/failures.jsonl").read_bytes().startswith(stored)
        command("history")
        command("profile log.jsonl")
        command("simulate main.ias --agent primary --replay")


@target(
    inputs.saved(inputs.settings_files.map(inputs.toml)),
    inputs.saved(inputs.baselines.map(json.dumps)),
)
def settings_and_baselines(settings_file, baseline):
    with project({"intentlang.toml": settings_file, "baseline.json": baseline}):
        command("check")
        command("check --baseline baseline.json")
