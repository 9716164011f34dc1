"""`intentlang check`, as a whole process."""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import intentlang_ls
from benchmarks.measure import INTENTLANG, Row, medians, process_cost
from benchmarks.programs import program, write_many
from benchmarks.released import released_command
from intentlang_ls.syntax.table import GRAMMAR

_LARK = """
import lark, pathlib, sys, time
grammar, text = (pathlib.Path(each).read_text() for each in sys.argv[1:])
parser = lark.Lark(grammar, parser="lalr", propagate_positions=True)
start = time.perf_counter()
tree = parser.parse(text)
print((time.perf_counter() - start) * 1000)
"""


def _check(path: Path) -> float:
    return process_cost(INTENTLANG, "check", path, "--strict", status=1).ms


def large_file(folder: Path) -> Iterator[Row]:
    (path := folder / "desk.ias").write_text(program(100_000))

    def lark_parse() -> float:
        return float(subprocess.check_output([sys.executable, "-c", _LARK, GRAMMAR, path]))

    times = medians(5, lambda: _check(path), lark_parse)
    yield Row("`check` of 100,000 lines, lark's parse alone", *times, 1)
    released = *released_command(folder / "released"), "check", path, "--strict"
    times = medians(15, lambda: _check(path), lambda: process_cost(*released, status=1).ms)
    yield Row("`check` of 100,000 lines: now, version 0.1.0", *times, 1 / 1.5)
    memory = process_cost(INTENTLANG, "check", path, "--strict", status=1).megabytes
    yield Row("Peak memory of that `check`, the limit", memory, 200, 1, "MB")


def beside_the_validator(folder: Path) -> Iterator[Row]:
    """Needs the path of an AgentSpec binary in the variable `AGENTSPEC`."""
    if not (binary := os.environ.get("AGENTSPEC")):
        print("Skipped `validator`: set AGENTSPEC to an AgentSpec binary.", file=sys.stderr)
        return
    (path := folder / "desk.ias").write_text(program(100_000))
    costs = medians(
        7,
        lambda: process_cost(INTENTLANG, "check", path).cpu_ms,
        lambda: process_cost(shutil.which(binary) or binary, "validate", path).cpu_ms,
    )
    yield Row("CPU for `check` of 100,000 lines, for `agentspec validate`", *costs, 4)


def small_file(folder: Path) -> Iterator[Row]:
    (path := folder / "desk.ias").write_text(program(100))
    bare = [sys.executable, "-c", "import lark"]
    times = medians(21, lambda: _check(path), lambda: process_cost(*bare).ms)
    yield Row("`check` of a small file, `import lark`", *times, 2)
    # An installation that nothing may write to has only what the installer left.
    package = Path(intentlang_ls.__path__[0])
    site = folder / "site"
    shutil.copytree(package, site / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(GRAMMAR, site / package.name / "syntax")
    compileall.compile_dir(site, quiet=1)
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    read_only = "/usr/bin/env", f"PYTHONPATH={site}", INTENTLANG, "check", path, "--strict"
    times = medians(21, lambda: process_cost(*read_only, status=1).ms, lambda: _check(path))
    yield Row("That `check` from a read-only installation, from a writable one", *times, 1.1)


def many_files(folder: Path) -> Iterator[Row]:
    write_many(folder, 1000)
    allowed = os.sched_getaffinity(0)

    def on_cores(count: int) -> float:
        os.sched_setaffinity(0, sorted(allowed)[:count])
        try:
            return _check(folder)
        finally:
            os.sched_setaffinity(0, allowed)

    times = medians(7, lambda: on_cores(2), lambda: on_cores(1))
    yield Row("`check` of 1,000 files: two cores, one", *times, 1 / 1.5)
