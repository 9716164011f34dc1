"""Tells from a call's model and system prompt which agent has made it."""

import re
from collections.abc import Mapping

from intentlang_ls.model.agent import bare_model
from intentlang_ls.simulation.plan import AgentPlan, Plan

_PLACEHOLDER = re.compile(r"\{\{.*?\}\}", re.DOTALL)


class Callers:
    """The agents of a plan that call models. `prompts` has the text of each one's prompt."""

    def __init__(self, plan: Plan, prompts: Mapping[str, str]) -> None:
        self._agents = [each for each in plan.agents.values() if each.called_models]
        self._pieces = {
            each.name: _fixed_pieces(prompts.get(each.name, "")) for each in self._agents
        }

    def of(self, model: str, system_prompt: str) -> list[AgentPlan]:
        """Returns the agents that fit best. Where one prompt holds another, the longer one wins."""
        users = self._users(model)
        found = self._found_in(system_prompt, users)
        best = max(found.values(), default=None)
        return [each for each in users if found.get(each.name) == best]

    def ruled_out(self, model: str, system_prompt: str) -> set[str]:
        """Returns the agents whose prompt a call lacks, where it holds that of another."""
        users = self._users(model)
        found = self._found_in(system_prompt, users)
        return {each.name for each in users} - found.keys() if any(found.values()) else set()

    def lookalike(self, name: str) -> str | None:
        """Returns another agent with the same prompt and one of the same models."""
        models = next((each.called_models for each in self._agents if each.name == name), ())
        others = (each.name for model in models for each in self._users(bare_model(model)))
        return next(
            (each for each in others if each != name and self._pieces[each] == self._pieces[name]),
            None,
        )

    def _found_in(self, system_prompt: str, agents: list[AgentPlan]) -> dict[str, int]:
        """Returns the length of each agent's prompt that the system prompt holds."""
        text = " ".join(system_prompt.split())
        prompts = ((each.name, self._pieces[each.name]) for each in agents)
        return {
            name: sum(map(len, pieces))
            for name, pieces in prompts
            if all(each in text for each in pieces)
        }

    def _users(self, model: str) -> list[AgentPlan]:
        return [each for each in self._agents if model in map(bare_model, each.called_models)]


def _fixed_pieces(prompt: str) -> list[str]:
    """Returns the text between a prompt's variables, with its white space normalised.

    A runtime fills the variables in, and may change the white space.
    """
    return [" ".join(each.split()) for each in _PLACEHOLDER.split(prompt) if each.strip()]
