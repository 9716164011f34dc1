"""`intentlang diff`, as a whole process."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import INTENTLANG, Row, medians, process_cost
from benchmarks.programs import write_many
from tests.support.texts import HEADER, agent, retries, skill


def _commit(folder: Path) -> None:
    author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        subprocess.run(["git", "-C", folder, *author, *step], check=True, capture_output=True)


def one_file_among_many(folder: Path) -> Iterator[Row]:
    write_many(folder, 1000)
    _commit(folder)
    changed = min(folder.rglob("*.ias"))
    changed.write_text(changed.read_text().replace('on_error "fallback"', 'on_error "fail"'))
    times = medians(
        5,
        lambda: process_cost(INTENTLANG, "diff", folder, status=1).ms,
        lambda: process_cost(INTENTLANG, "check", folder, "--strict", status=1).ms,
    )
    yield Row("`diff` with one file changed among 1,000, `check`", *times, 3)


def _pipeline(steps: int, without_retries: int | None = None) -> str:
    """Each step has an agent and a skill of its own, and waits for the one before."""
    parts, lines = [HEADER], []
    for n in range(steps):
        uses = f'uses skill "k{n}"'
        parts += (
            skill(f"k{n}"),
            (agent(f"a{n}", uses) if n == without_retries else retries(f"a{n}", 2, uses)),
        )
        waits = f' depends_on ["s{n - 1}"]' if n else ""
        lines.append(f'  step "s{n}" {{ agent "a{n}"{waits} }}\n')
    return f'{"".join(parts)}pipeline "p" {{\n{"".join(lines)}}}\n'


def long_pipeline(folder: Path) -> Iterator[Row]:
    """The step in the middle loses its retries."""

    def time_of(project: Path) -> float:
        return process_cost(INTENTLANG, "diff", project, status=1).ms

    measures = []
    for steps in 10_000, 1000:
        (project := folder / str(steps)).mkdir()
        (project / "main.ias").write_text(_pipeline(steps))
        _commit(project)
        (project / "main.ias").write_text(_pipeline(steps, without_retries=steps // 2))
        measures.append(partial(time_of, project))
    title = "`diff` on a pipeline of 10,000 steps, a tenth of it (one round)"
    yield Row(title, *medians(1, *measures), 12)
