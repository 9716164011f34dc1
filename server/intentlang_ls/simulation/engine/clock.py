"""Runs routines on SimPy's virtual clock, in a fixed order within each instant.

`drive` nests routines itself, which keeps a long chain of fallbacks off the call stack.

At each instant, things first end, then failed layers are cancelled, and then things begin. Within
each phase, the steps of a layer go in order of name.
"""

from collections.abc import Generator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import simpy
from simpy.core import SimTime
from simpy.events import NORMAL, EventPriority

from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation.engine.routines import BEGIN, Interrupted, Routine
from intentlang_ls.simulation.engine.state import Run
from intentlang_ls.simulation.outcomes import Interruption, Reply

T = TypeVar("T")
Process = Generator[simpy.Event, Any, T]


class OrderedTimeout(simpy.Timeout):
    """A timeout that takes its place among those of the same instant by `order`."""

    def __init__(self, clock: "OrderedClock", delay: int, order: int) -> None:
        self.order = order
        super().__init__(clock, delay)


class OrderedClock(simpy.Environment):
    """The clock for routines that run side by side. It puts an `OrderedTimeout` in its place."""

    def schedule(
        self, event: simpy.Event, priority: EventPriority = NORMAL, delay: SimTime = 0
    ) -> None:
        if isinstance(event, OrderedTimeout):
            priority = EventPriority(NORMAL + 1 + event.order)
        super().schedule(event, priority, delay)


class Lane(NamedTuple):
    """The place of a routine among the `width` that run side by side."""

    clock: OrderedClock
    rank: int
    width: int

    def end_after(self, delay: int) -> simpy.Event:
        return OrderedTimeout(self.clock, delay, self.rank)

    def cancel_now(self) -> simpy.Event:
        return OrderedTimeout(self.clock, 0, self.width)

    def begin_after(self, delay: int) -> simpy.Event:
        return OrderedTimeout(self.clock, delay, self.width + 1 + self.rank)


def drive(
    clock: simpy.Environment | None, run: Run, routine: Routine[Reply], lane: Lane | None = None
) -> Process[Reply]:
    """Returns the process of a routine. Without a lane, it has each instant to itself.

    A chain that nothing runs beside needs no clock: its time just passes, and it never yields.
    """
    stack, abort_at = [routine], run.scenario.abort_at
    result: Any = None
    try:
        while True:
            try:
                yielded = stack[-1].send(result)
            except StopIteration as done:
                stack.pop()
                result = done.value
                if stack:
                    continue
                reply: Reply = result
                return reply
            result = None
            if yielded is BEGIN:
                if lane:
                    yield lane.begin_after(0)
                if run.now == abort_at:
                    break
            elif type(yielded) is not int:
                stack.append(yielded)
            elif abort_at is not None and run.now + yielded > abort_at:
                if lane:
                    yield lane.begin_after(abort_at - run.now)
                run.now = abort_at
                break
            else:
                wakes_at = run.now + yielded
                if clock:
                    yield lane.end_after(yielded) if lane else clock.timeout(yielded)
                run.now = wakes_at
        interruption = Interruption()
    except simpy.Interrupt as interrupt:
        assert isinstance(interrupt.cause, Interruption)
        interruption = interrupt.cause
    for unfinished in reversed(stack):
        with suppress(Interrupted):
            unfinished.throw(Interrupted(interruption))
    return Reply(Outcome.ABORTED)
