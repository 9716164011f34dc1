"""Plays a week of requests through a program, as a runtime with exceptions and sleeps would."""

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import cos, tau
from random import Random

from tests.world.conditions import PRICES, WEEK, Conditions
from tests.world.program import TOOL_TIMEOUTS

DEADLINE = "deadline"
# The agents whose answer is no full one.
STOP_GAPS = ["standby", "autoreply"]


class Failed(Exception):
    pass


@dataclass
class Activity:
    """What took time: an "agent", an "attempt", a "model" call, its "try", or a "tool"."""

    kind: str
    agent: str
    name: str
    start: float
    end: float = 0
    error: str | None = None
    tokens: tuple | None = None
    inside: list = field(default_factory=list)


class Request:
    """One customer's question, from its arrival to its answer."""

    def __init__(self, world, agents, number, arrival):
        self._variation, self._conditions, self._agents = world.variation, world.conditions, agents
        self._dice = dice = Random(world.seed * 10**7 + number)
        routes = agents["triage"].routes
        [self._topic] = dice.choices(routes, [self._conditions.route_weights[x] for x in routes])
        self._orders = self._conditions.orders(dice)
        spread = world.variation.size_spread
        self._size = dice.lognormvariate(-spread * spread / 2, spread) if spread else 1
        self._now = arrival
        self.root = Activity("request", "", "", arrival)
        self._open = [self.root]
        self.model_calls = self.dollars = 0
        try:
            self.served_by = self._serve("frontdesk")
        except Failed as failure:
            self.served_by, self.root.error = None, str(failure)
        self.root.end = self._now

    @contextmanager
    def _doing(self, kind, agent, name):
        activity = Activity(kind, agent, name, self._now)
        self._open[-1].inside.append(activity)
        self._open.append(activity)
        try:
            yield activity
        except Failed as failure:
            activity.error = str(failure)
            raise
        finally:
            self._open.pop().end = self._now

    def _serve(self, name):
        agent = self._agents[name]
        retries = 0 if self._variation.ignores_retries else agent.retries
        with self._doing("agent", name, name):
            for retry in range(retries + 1):
                if retry:
                    self._now += self._conditions.first_wait * 2 ** (retry - 1)
                try:
                    with self._doing("attempt", name, name):
                        return self._work(name, agent, self._now + agent.timeout)
                except Failed as failure:
                    last = failure
            if agent.fallback and not self._variation.ignores_fallback:
                return self._serve(agent.fallback)
            raise last

    def _work(self, name, agent, deadline):
        if agent.is_canned:
            return name
        if agent.passes_to:
            return self._serve(agent.passes_to)
        if agent.for_each:
            skill, helper = agent.for_each
            for _ in range(self._orders):
                self._use(name, skill, self._now + agent.timeout)
                served_by = self._serve(helper)
            return served_by
        turn = 1
        while skills := self._conditions.wanted_skills(self._dice, name, agent.skills, turn):
            self._think(name, agent, turn, deadline, is_final=False)
            self._use_all(name, skills, deadline)
            turn += 1
        self._think(name, agent, turn, deadline, is_final=True)
        return self._serve(self._topic) if agent.routes else name

    def _think(self, name, agent, turn, deadline, *, is_final):
        for model in agent.models:
            self._now = min(self._now + self._variation.overhead, deadline)
            self.model_calls += 1
            try:
                with self._doing("model", name, model) as call:
                    call.tokens = self._call_sdk(name, model, turn, deadline, is_final)
                    return
            except Failed as failure:
                if str(failure) == DEADLINE or model == agent.models[-1]:
                    raise

    def _call_sdk(self, name, model, turn, deadline, is_final):
        for retry in range(self._variation.sdk_retries + 1):
            if retry:
                self._wait(0.5 * 2 ** (retry - 1) * self._dice.uniform(0.75, 1), deadline)
            reply = self._conditions.ask(
                self._dice, self._now, name, model, turn, self._size, is_final=is_final
            )
            with_price = zip(reply.tokens or (), PRICES[model], strict=False)
            # A provider bills what it was writing when the caller hung up.
            self.dollars += sum(tokens * price for tokens, price in with_price) / 1e6
            try:
                with self._doing("try", name, model) as each:
                    self._receive(reply, deadline)
                    each.tokens = reply.tokens
                    return reply.tokens
            except Failed as failure:
                if str(failure) == DEADLINE:
                    raise
                last = failure
        raise last

    def _use_all(self, name, skills, deadline):
        start, ends, failures = self._now, [], []
        for skill in skills:
            if self._variation.has_parallel_skills:
                self._now = start
            elif failures:
                break
            try:
                self._use(name, skill, deadline)
            except Failed as failure:
                if not self._variation.reads_skill_errors or self._now >= deadline:
                    failures.append(failure)
            ends.append(self._now)
        self._now = max(ends)
        if failures:
            raise failures[0]

    def _use(self, name, skill, deadline):
        self._now = min(self._now + self._variation.overhead, deadline)
        with self._doing("tool", name, skill):
            reply = self._conditions.use(self._dice, self._now, skill)
            self._receive(reply, min(deadline, self._now + TOOL_TIMEOUTS[skill]))

    def _receive(self, reply, deadline):
        self._wait(reply.seconds, deadline)
        if reply.error:
            raise Failed(reply.error)

    def _wait(self, seconds, deadline):
        if self._now + seconds > deadline:
            self._now = deadline
            raise Failed(DEADLINE)
        self._now += seconds


class World:
    """One week. Playing another program in it meets the same customers and incidents."""

    def __init__(self, seed, variation, requests):
        self.seed, self.variation = seed, variation
        self.conditions = Conditions(seed, variation)
        dice, self._arrivals = Random(f"arrivals {seed}"), []
        while len(self._arrivals) < requests:
            moment = dice.uniform(0, WEEK)
            # Noon is four times as busy as midnight.
            if dice.uniform(0, 1.6) < 1 - 0.6 * cos(moment / (24 * 3600) * tau):
                self._arrivals.append(moment)
        self._arrivals.sort()

    def play(self, agents):
        for number, arrival in enumerate(self._arrivals):
            yield Request(self, agents, number, arrival)


class Truth:
    """What really happened to some requests."""

    def __init__(self, requests):
        seconds, served_by, calls, dollars = [], Counter(), 0, 0
        for each in requests:
            seconds.append(each.root.end - each.root.start)
            served_by[each.served_by] += 1
            calls += each.model_calls
            dollars += each.dollars
        count = len(seconds)
        seconds.sort()
        self.p50, self.p95 = seconds[count // 2], seconds[int(count * 0.95)]
        self.served_by = {name: served / count for name, served in served_by.items()}
        self.misses = sum(self.served_by.get(name, 0) for name in (None, *STOP_GAPS))
        self.model_calls, self.cost = calls / count, dollars / count
