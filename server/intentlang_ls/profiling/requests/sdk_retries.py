"""Finds the retries that a provider's SDK makes by itself, where each try has its own span."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from math import ceil

from intentlang_ls.model.agent import provider_of
from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap
from intentlang_ls.profiling.requests.spool import Call
from intentlang_ls.scenario.targets import TargetKind
from intentlang_ls.simulation.engine.sdk import RETRIED_ERRORS

_MOST_RETRIES = 20
# Fewer requests than this may be accidents of the logs.
_ENOUGH_EVIDENCE = 3


def sdk_retries(errands: Iterable[Errand], program: ProgramMap) -> dict[str, int]:
    """Returns the retries of each provider's SDK that makes any.

    A model that keeps failing is tried as often as the program says, times the tries of its SDK.
    Where none was ever given up, the longest run that ended in an answer gives a lower bound.
    """
    given_up: defaultdict[str, Counter[int]] = defaultdict(Counter)
    answered: defaultdict[str, Counter[int]] = defaultdict(Counter)
    attempts = {name: program.attempts_in_a_row(name) for name in program.agents}
    for errand in errands:
        for run in _runs(errand.calls):
            last = run[-1]
            assert last.agent
            has_one_model = len(program.agents[last.agent].called_models) == 1
            tries = len(run) / (attempts[last.agent] if has_one_model else 1)
            provider = provider_of(last.target.name)
            if last.error not in RETRIED_ERRORS:
                answered[provider][ceil(tries) - 1] += 1
            elif tries.is_integer():
                given_up[provider][int(tries) - 1] += 1
    found = {}
    for provider in given_up.keys() | answered.keys():
        seen = given_up[provider] + answered[provider]
        if given_up[provider].total() >= _ENOUGH_EVIDENCE:
            found[provider] = given_up[provider].most_common(1)[0][0]
        elif seen.total() - seen[0] >= _ENOUGH_EVIDENCE:
            found[provider] = max(seen)
    return {name: min(count, _MOST_RETRIES) for name, count in found.items() if count}


def _runs(calls: list[Call]) -> Iterator[list[Call]]:
    """Yields each row of one agent's calls of one model in which all but the last have failed."""
    for (_, target), group in groupby(calls, lambda call: (call.agent, call.target)):
        row = list(group)
        ends = [number for number, x in enumerate(row, 1) if x.error not in RETRIED_ERRORS]
        for start, end in pairwise(sorted({0, *ends, len(row)})):
            if target.kind is TargetKind.MODEL and row[start].error in RETRIED_ERRORS:
                yield row[start:end]
