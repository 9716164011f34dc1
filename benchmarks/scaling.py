"""Every command at ten times the size."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks import bad_cases
from benchmarks.measure import INTENTLANG, Cost, Row, process_cost

_SIZES = 10_000, 1000
# "About ten times": sorting and the processor's caches cost a little more.
_MOST = 12
_OUTAGE = "simulate --agent a0 --fault agent:a0=unavailable"
# For each case: its text, and each command with the status that it ends with.
_CASES: dict[str, tuple[Callable[[int], str], dict[str, int]]] = {
    "100,000 realistic lines": (
        bad_cases.realistic,
        {"check": 0, "check --diff": 0, "format --diff": 0, "analyze": 0, "simulate": 0},
    ),
    "A cycle of 10,000 agents": (
        bad_cases.cycle,
        {"check": 1, "check --unsafe-fixes --diff": 1, "analyze": 0, _OUTAGE: 0},
    ),
    "A chain of 10,000 fallbacks": (
        bad_cases.chain,
        {"check": 0, "analyze": 0, "simulate --agent a0": 0},
    ),
    "10,000 misspelt names": (
        bad_cases.misspelt_names,
        {"check": 1, "check --unsafe-fixes --diff": 1},
    ),
    "500 environments on that chain": (bad_cases.environments, {"check": 0, "analyze": 0}),
    "A web of 100,000 delegations": (bad_cases.web, {"check": 0, "analyze": 0, _OUTAGE: 0}),
    "That web closed into a ring": (
        partial(bad_cases.web, closed=True),
        {"check": 1, "analyze": 0},
    ),
    "`max_retries 1000000000`": (bad_cases.endless_retries, {"check": 0, "analyze": 0, _OUTAGE: 2}),
    "A pipeline of 10,000 steps": (
        bad_cases.long_pipeline,
        {"check": 0, "analyze": 0, "simulate --pipeline p": 0},
    ),
    "10,000 syntax errors": (bad_cases.syntax_errors, {"check": 1, "check --diff": 1}),
}


def _costs(paths: list[Path], command: str, status: int) -> list[Cost]:
    """Of three rounds, the one with the median ratio of times."""
    large, small = (
        partial(process_cost, INTENTLANG, *command.split(), path, status=status) for path in paths
    )

    def one_round() -> list[Cost]:
        # A short run can slip between a machine's busy moments, and a long one cannot.
        before, middle, after = [small() for _ in range(5)], large(), [small() for _ in range(5)]
        return [middle, Cost(*map(mean, zip(*before, *after, strict=True)))]

    return sorted((one_round() for _ in range(3)), key=lambda costs: costs[0].ms / costs[1].ms)[1]


def ten_times_the_size(folder: Path) -> Iterator[Row]:
    """For each case, the command whose time grows most; at the end, that whose memory does."""
    memory = []
    for name, (generate, commands) in _CASES.items():
        paths = [folder / f"{size}" / "main.ias" for size in _SIZES]
        for size, path in zip(_SIZES, paths, strict=True):
            path.parent.mkdir(exist_ok=True)
            path.write_text(generate(size))
        times = []
        for command, status in commands.items():
            large, small = _costs(paths, command, status)
            title = f"{name}, a tenth of it: `{command.split(' --agent')[0]}`"
            times.append(Row(title, large.ms, small.ms, _MOST))
            memory.append(Row(title, large.megabytes, small.megabytes, _MOST, "MB"))
        yield max(times, key=_ratio)
    yield max(memory, key=_ratio)


def _ratio(row: Row) -> float:
    return row.result / row.baseline
