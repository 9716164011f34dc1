"""How far forecasts from a week of logs are off, in made-up worlds that share no code with us."""

from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree

from benchmarks.measure import Row
from tests.profiling.trials import Errors, Trial
from tests.world.conditions import Variation
from tests.world.export import Habits
from tests.world.week import World

_SEEDS = range(2, 9)
_REQUESTS = 40_000
_RUNS = 20_000
# For each change, the percent by which time, calls and cost may be off, and the misses.
_LIMITS = {
    "the same program": (10, 25),
    "a shorter timeout": (15, 35),
    "no retries": (15, 35),
    "a new fallback": (15, 35),
}


def weeks(folder: Path) -> Iterator[Row]:
    errors: dict[str, list[Errors]] = {change: [] for change in _LIMITS}
    for seed in _SEEDS:
        (week := folder / str(seed)).mkdir()
        trial = Trial(week, World(seed, Variation.drawn(seed), _REQUESTS), Habits.drawn(seed))
        for change, found in errors.items():
            found.append(trial.errors(change, _RUNS))
        rmtree(week)
    for change, (limit, limit_on_misses) in _LIMITS.items():
        for figure in Errors._fields:
            worst = max(abs(getattr(each, figure)) for each in errors[change]) * 100
            allowed = limit_on_misses if figure == "misses" else limit
            yield Row(
                f"The worst error in {figure} for {change}; the limit", worst, allowed, 1, "%"
            )
