"""Reads the trace of a pipeline as one request for each of its steps."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.profiling.requests.attempts import Attempt
from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap
from intentlang_ls.profiling.requests.replay import Replay


class Work(NamedTuple):
    """A request to one agent, and the attempts that were made for it."""

    errand: Errand
    attempts: list[Attempt]

    @property
    def start(self) -> float:
        return min(each.start for each in self.attempts)

    @property
    def end(self) -> float:
        return max(each.end for each in self.attempts)


def as_steps(program: ProgramMap, found: list[Work]) -> list[Work]:
    """Gives each step its own work, and the time at which the program would have started it."""
    if not program.plan.pipelines:
        return found
    steps = [step for each in found for step in _taken_apart(program, each)]
    if len(steps) < 2 or not all(each.attempts for each in steps):
        return steps
    steps.sort(key=lambda each: each.start)
    asked = Counter(each.errand.agent for each in steps)
    layouts = (
        [[step.agent for step in layer] for layer in pipeline.layers]
        for pipeline in program.plan.pipelines.values()
    )
    fitting = [x for x in layouts if asked <= Counter(name for layer in x for name in layer)]
    # Of several pipelines with these agents, that with the fewest other steps is the likeliest.
    layers = min(fitting, key=lambda each: sum(map(len, each)), default=None)
    return list(_with_due_times(steps, layers)) if layers else steps


def _taken_apart(program: ProgramMap, work: Work) -> Iterator[Work]:
    """Splits off the steps whose agent an earlier step has asked, or could have."""
    errand, attempts = work
    while others := program.steps_within.get(errand.agent):
        left = Replay(program, errand, attempts).unexplained
        able = [name for name in others if left and left[0].agent in program.openers[name]]
        if not able or len(left) == len(attempts):
            break
        taken = attempts[: -len(left)]
        # An agent's span begins a moment before its first call.
        spans = [each for each in errand.stays if each.agent]
        own = [x for x in spans if x.start <= taken[-1].start and x.end <= taken[-1].closes]
        yield Work(Errand(errand.agent, [x for y in taken for x in y.calls], own), taken)
        later = [each for each in spans if each not in own]
        errand, attempts = Errand(able[0], [x for y in left for x in y.calls], later), left
    yield Work(errand, attempts)


def _with_due_times(steps: list[Work], layers: list[list[str]]) -> Iterator[Work]:
    """A step is due when the layer before it ends, so its time includes any wait for its turn."""
    waiting, due = list(steps), steps[0].start
    for layer in layers:
        end = due
        for agent in layer:
            if step := next((each for each in waiting if each.errand.agent == agent), None):
                waiting.remove(step)
                end = max(end, step.end)
                yield step._replace(errand=step.errand._replace(due=due))
        due = end
