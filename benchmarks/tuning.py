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


def free_search(folder: Path) -> Iterator[Row]:
    """Each version tunes its own example, since the release cannot read today's profile."""
    released = released_command(folder / "released", _RELEASE)
    theirs = _weakened(folder / "released" / "examples" / "support")
    ours = _weakened(shutil.copytree(EXAMPLE, folder / "now"))
    now, before, test = medians(
        3,
        lambda: process_cost(INTENTLANG, "tune", ours).ms,
        lambda: process_cost(*released, "tune", theirs).ms,
        lambda: process_cost(INTENTLANG, "test", ours, status=1).ms,
    )
    yield Row("`tune` of the weakened example: now, released", now, before, 1 / 2)
    yield Row("`tune` of the weakened example, `test` of it", now, test, 50)
