"""Times, memory, and the rows of the table."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

INTENTLANG = str(Path(sys.executable).with_name("intentlang"))
# A process starts with the peak memory of the one that forked it, so a small one must do that.
_LAUNCHER = """
import os, sys, time
silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
                                           file_actions=silent), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss,
      usage.ru_utime + usage.ru_stime)
"""


class Row(NamedTuple):
    measure: str
    result: float
    baseline: float
    # The highest ratio of the two that meets the target.
    target: float
    unit: str = "ms"

    @property
    def is_met(self) -> bool:
        return self.result <= self.baseline * self.target

    def __str__(self) -> str:
        figures = (f"{x:,.{2 if x < 10 else 0}f} {self.unit}" for x in (self.result, self.baseline))
        verdict = f"≤ {self.target:.3g}" + ("" if self.is_met else ", **missed**")
        cells = self.measure, *figures, f"{self.result / self.baseline:.3g}", verdict
        return f"| {' | '.join(cells)} |"


class Cost(NamedTuple):
    ms: float
    megabytes: float
    cpu_ms: float


def process_cost(*command: str | Path, status: int = 0) -> Cost:
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    done = subprocess.run(launch, capture_output=True, text=True, check=True)
    code, seconds, kibibytes, cpu_seconds = done.stdout.split()
    if int(code) != status:
        raise RuntimeError(f"{command} ended with {code}, not {status}: {done.stderr}")
    return Cost(float(seconds) * 1000, int(kibibytes) * 1024 / 1e6, float(cpu_seconds) * 1000)


def timed(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return (perf_counter() - start) * 1000


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The measures take turns, so that a busy moment of the machine hits them all."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(column) for column in zip(*samples, strict=True)]
