"""`python -m tests.fuzz [SECONDS [TARGET...]]` shares the time out among the targets."""

import sys
from random import randrange
from time import monotonic

from tests.fuzz.targets import TARGETS, run

BATCH = 200


def main(seconds="600", *names):
    names = names or list(TARGETS)
    if not seconds.isdigit() or not TARGETS.keys() >= set(names):
        sys.exit(f"Give the seconds, and then any of: {' '.join(TARGETS)}")
    for name in names:
        ends_at, cases = monotonic() + int(seconds) / len(names), 0
        while monotonic() < ends_at:
            run(name, randrange(2**32), BATCH)
            cases += BATCH
        sys.stdout.write(f"{name}: {cases:,} cases, no fault\n")


main(*sys.argv[1:])
