"""How the providers, the skills and the customers behave in one week, drawn from a seed."""

from dataclasses import dataclass
from math import exp
from random import Random
from typing import NamedTuple

from tests.world.program import GPT, HAIKU, MINI, SONNET

WEEK = 7 * 24 * 3600
PROVIDERS = {HAIKU: "anthropic", SONNET: "anthropic", GPT: "openai", MINI: "openai"}
# US dollars for a million tokens, sent and received.
PRICES = {HAIKU: (1, 5), SONNET: (3, 15), GPT: (2.5, 10), MINI: (0.15, 0.6)}
HANG = "hang"

_SECONDS_PER_TOKEN = {HAIKU: 0.006, SONNET: 0.012, GPT: 0.010, MINI: 0.008}
# The tokens of each agent's first prompt, and of its usual answer.
_SIZES = {
    "triage": (600, 25),
    "technical": (2500, 280),
    "billing": (1800, 180),
    "clerk": (700, 90),
    "standby": (400, 150),
}
_MESSAGES = {
    "anthropic": ("Error code: 529 - overloaded_error", "Error code: 429 - rate_limit_error"),
    "openai": ("Error code: 503 - Service Unavailable", "Connection error."),
}
_TOOL_MESSAGE = "502 Bad Gateway"


@dataclass(frozen=True)
class Variation:
    has_incidents: bool = True
    has_loop: bool = True
    # How often a provider's SDK repeats a failed call by itself.
    sdk_retries: int = 0
    # Whether the skills of a turn run side by side, and whether the model reads their errors.
    has_parallel_skills: bool = False
    reads_skill_errors: bool = False
    # Whether a provider is also slow for a while, without failing.
    has_slow_spell: bool = False
    # The spread of the logarithm of a request's size, which lengthens each of its answers.
    size_spread: float = 0
    # These two break what the program says.
    ignores_fallback: bool = False
    ignores_retries: bool = False
    # The seconds that the runtime spends by itself before each call.
    overhead: float = 0.002

    @classmethod
    def drawn(cls, seed, **fixed):
        dice = Random(f"variation {seed}")
        chosen = {
            "has_incidents": dice.random() < 0.75,
            "has_loop": dice.random() < 0.6,
            "sdk_retries": dice.choice([0, 0, 2]),
            "has_parallel_skills": dice.random() < 0.4,
            "reads_skill_errors": dice.random() < 0.3,
            "has_slow_spell": dice.random() < 0.3,
            "overhead": dice.choice([0, 0.002, 0.03]),
            "size_spread": dice.choice([0, 0.4]),
        }
        return cls(**chosen | fixed)


class Incident(NamedTuple):
    # A provider or a skill.
    victim: str
    start: float
    end: float
    failing: float
    message: str


class Reply(NamedTuple):
    seconds: float
    error: str | None = None
    tokens: tuple | None = None


class Conditions:
    def __init__(self, seed, variation):
        dice = Random(f"conditions {seed}")
        self.first_wait = dice.choice([0.5, 1, 1, 2])
        self.route_weights = {
            "technical": dice.uniform(3, 6),
            "billing": dice.uniform(2, 5),
            "orders": dice.uniform(1, 2),
        }
        self._appetite = {"technical": dice.uniform(0.6, 0.9), "billing": dice.uniform(0.5, 0.9)}
        self._mean_orders = dice.uniform(1.5, 3.5)
        self._pace = {model: x * dice.uniform(0.8, 1.2) for model, x in _SECONDS_PER_TOKEN.items()}
        self._congested = dice.uniform(0.02, 0.05)
        self._tail = dice.uniform(1.2, 1.8)
        self._flakiness = {name: dice.uniform(0.004, 0.02) for name in _MESSAGES}
        self._tool_flakiness = dice.uniform(0.003, 0.015)
        self._hangs = dice.choice([0, 0.001, 0.003])
        self.incidents = _incidents(dice) if variation.has_incidents else []
        start = dice.uniform(0, WEEK - 3 * 3600)
        self._slow_spell = start, start + 3 * 3600 * variation.has_slow_spell

    def orders(self, dice):
        return min(1 + int(dice.expovariate(1 / self._mean_orders)), 15)

    def wanted_skills(self, dice, agent, skills, turn):
        """Returns the skills that the model asks for in this turn. With none, it answers."""
        if not skills or turn >= 6 or dice.random() > self._appetite[agent] * 0.6 ** (turn - 1):
            return []
        return [skills[0]] if dice.random() < 0.6 else list(skills[-2:])

    def ask(self, dice, now, agent, model, turn, size, *, is_final):
        provider = PROVIDERS[model]
        if failure := self._failure(dice, now, provider, self._flakiness[provider]):
            return failure
        prompt, answer = _SIZES[agent]
        sent = round((prompt + 900 * (turn - 1)) * dice.uniform(0.7, 1.3))
        # A request for a skill is shorter than an answer.
        received = round(size * answer * (1 if is_final else 0.6) * exp(dice.gauss(0, 0.45))) + 1
        seconds = dice.gammavariate(4, 0.12) + received * self._pace[model]
        if dice.random() < self._congested:
            seconds *= 1.5 * dice.paretovariate(self._tail)
        if provider == "anthropic" and self._slow_spell[0] <= now < self._slow_spell[1]:
            seconds *= 4
        return Reply(seconds, tokens=(sent, received))

    def use(self, dice, now, skill):
        failure = self._failure(dice, now, skill, self._tool_flakiness)
        return failure or Reply(0.05 + 0.04 * len(skill) * (dice.paretovariate(2.5) - 0.9))

    def _failure(self, dice, now, victim, flakiness):
        message = None
        for each in self.incidents:
            if each.victim == victim and each.start <= now < each.end:
                message = each.message if dice.random() < each.failing else None
        if not message and dice.random() < flakiness:
            message = dice.choice(_MESSAGES.get(victim, [_TOOL_MESSAGE]))
        if message == HANG or dice.random() < self._hangs:
            return Reply(WEEK)
        return Reply(dice.uniform(0.05, 0.4), message) if message else None


def _incidents(dice):
    def incident(victim, start, messages):
        end = start + dice.uniform(15, 60) * 60
        return Incident(victim, start, end, dice.choice([0.6, 0.85, 1, 1]), dice.choice(messages))

    # Each starts on a day of its own.
    starts = [(day + dice.uniform(0.3, 0.8)) * 24 * 3600 for day in dice.sample(range(7), 6)]
    usual = _MESSAGES["anthropic"]
    found = [incident("anthropic", x, [*usual, *usual, HANG]) for x in starts[: dice.randint(2, 4)]]
    found.append(incident("openai", found[0].start + 600, _MESSAGES["openai"]))
    found.append(incident("openai", starts[4], _MESSAGES["openai"]))
    found.append(incident("find-invoice", starts[5], [_TOOL_MESSAGE]))
    return found
