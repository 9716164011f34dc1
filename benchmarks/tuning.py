"""The free search beside that of the last release, and beside one test of the same scenarios."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import INTENTLANG, Row, medians, process_cost
from benchmarks.released import released_command
from tests.support.texts import EXAMPLE

# The first release has no `tune`.
_RELEASE = "7b044f7"


def _weakened(example: Path) -> Path:
    """Cuts the specialists' timeouts, as the example passes, and returns its objectives' file."""
    teams = example / "teams.ias"
    teams.write_text(teams.read_text().replace('timeout "20s"', 'timeout "5s"'))
    return example / "forecast.sim.toml"


def _with_one_turn(scenarios: Path) -> Path:
    """Has the specialists call their model once, as the release takes them to do."""
    profile = scenarios.with_name("prod.profile.toml")
    turns = "".join(f"\n[agent.{name}]\nturns = 1\n" for name in ("technical", "billing"))
    profile.write_text(profile.read_text().replace("version = 1", "version = 2") + turns)
    return scenarios


def free_search(folder: Path) -> Iterator[Row]:
    """Both versions tune the release's example, and give the same answer."""
    released = released_command(folder / "released", _RELEASE)
    example = folder / "released" / "examples" / "support"
    theirs = _weakened(example)
    same = _with_one_turn(shutil.copytree(example, folder / "same") / theirs.name)
    ours = _weakened(shutil.copytree(EXAMPLE, folder / "now"))
    now, before, own, test = medians(
        3,
        lambda: process_cost(INTENTLANG, "tune", same).ms,
        lambda: process_cost(*released, "tune", theirs).ms,
        lambda: process_cost(INTENTLANG, "tune", ours).ms,
        lambda: process_cost(INTENTLANG, "test", ours, status=1).ms,
    )
    yield Row("`tune` of the release's weakened example: now, released", now, before, 1 / 2)
    yield Row("`tune` of today's weakened example, `test` of it", own, test, 50)
    # With two turns, dozens of candidates lie on the very edge of one objective.
    on_the_edge = process_cost(INTENTLANG, "tune", theirs).ms
    test = process_cost(INTENTLANG, "test", theirs, status=1).ms
    yield Row("`tune` among many close calls, `test` of it (one round)", on_the_edge, test, 50)
