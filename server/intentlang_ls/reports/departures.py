"""How AgentSpec departs from the manual, in words."""

from typing import assert_never

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agentspec import TOKENS_RESERVED
from intentlang_ls.simulation.plan import Departure, DepartureKind


def predicate(departure: Departure) -> str:
    """Returns what AgentSpec does, without the subject: "ignores `fallback`"."""
    kind, name = departure.kind, quoted(departure.name)
    match kind:
        case DepartureKind.ENVIRONMENT:
            return "ignores the environment's overrides"
        case DepartureKind.BLOCK:
            return f"asks the model of {name} in place of its `on input`"
        case DepartureKind.DELEGATE_RULES:
            return "ignores `delegate` rules"
        case DepartureKind.STRATEGY:
            return "ignores `strategy`"
        case DepartureKind.TOKEN_BUDGET:
            return f"makes no call with less than {TOKENS_RESERVED:,} of a `token_budget` left"
        case DepartureKind.PROVIDER:
            return _sent_elsewhere(departure)
        case DepartureKind.MODEL_LIST:
            return "sends an empty model name for `models [...]`"
        case DepartureKind.VALIDATE:
            return "ignores `validate`"
        case DepartureKind.RETRIES:
            return "ignores `max_retries`"
        case DepartureKind.FALLBACK:
            return "ignores `fallback`"
        case DepartureKind.TIMEOUT:
            return "ignores `timeout`"
        case DepartureKind.TOOL_TIMEOUT:
            return f"ignores the `timeout` of the skill {name}"
        case DepartureKind.COMMAND:
            return f"refuses the `tool command` of {name}"
        case DepartureKind.EXECUTION:
            return f"has no tool for the `execution` of {name}"
        case DepartureKind.STEP_ORDER:
            return "runs one step at a time, in file order"
        case DepartureKind.SKILL_REPLACED:
            return f"asks the model in place of the skill {name}"
        case DepartureKind.SKILL_ERROR_READ:
            return f"lets the model answer without the skill {name}"
        case DepartureKind.CLIENT_RETRIES:
            return "lets Anthropic's client retry twice"
        case DepartureKind.CUT_ANSWER:
            return "returns an answer that was cut short"
    assert_never(kind)


def _sent_elsewhere(departure: Departure) -> str:
    client = departure.client
    assert client
    sends, first = f"sends {quoted(departure.name)} to {client.provider}", quoted(client.agent)
    if client.is_guessed:
        return f"{sends}, by a guess, as {first} sorts first and names no provider"
    return f"{sends}, as {first} sorts first"
