"""Runs work on SimPy's virtual clock."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import simpy
from simpy.events import NORMAL, EventPriority

from intentlang_ls.simulation.state import BEGIN, Interrupted, Run, Work
from intentlang_ls.simulation.trace import Reply

Process = Generator[simpy.Event, Any, Reply]


class Moment(simpy.Event):
    """A timeout that takes its place among those of the same instant by `order`."""

    def __init__(self, clock: simpy.Environment, delay: int, order: int) -> None:
        # As SimPy's own Timeout does, this sets the fields itself to save a call.
        self.env, self.callbacks, self._ok, self._value = clock, [], True, None
        clock.schedule(self, EventPriority(NORMAL + 1 + order), delay)


def drive(
    clock: simpy.Environment, run: Run, work: Work[Reply], rank: int = 0, of: int = 1
) -> Process:
    """The process for `work`, which is number `rank` of those that run side by side.

    At each instant things end (orders below `of`), then are cancelled (`of`), then begin.
    """
    stack, abort_at = [work], run.scenario.abort_at
    result: Any = None
    try:
        while True:
            try:
                wish = stack[-1].send(result)
            except StopIteration as done:
                stack.pop()
                result = done.value
                if stack:
                    continue
                reply: Reply = result
                return reply
            result = None
            if wish is BEGIN:
                if of > 1:
                    yield Moment(clock, 0, of + 1 + rank)
                if run.now == abort_at:
                    break
            elif type(wish) is not int:
                stack.append(wish)
            elif abort_at is not None and run.now + wish > abort_at:
                yield Moment(clock, abort_at - run.now, of + 1 + rank)
                run.now = abort_at
                break
            else:
                wakes_at = run.now + wish
                yield Moment(clock, wish, rank)
                run.now = wakes_at
        stop = Interrupted("the user interrupted", "abort_at")
    except simpy.Interrupt as interrupt:
        assert isinstance(interrupt.cause, Interrupted)
        stop = interrupt.cause
    for unfinished in reversed(stack):
        with suppress(Interrupted):
            unfinished.throw(stop.with_traceback(None))
    return Reply("aborted")
