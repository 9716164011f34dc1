"""What a dry run has used, which each finder reads, and how a finder names targets."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.text import code, listed, quoted, shorten
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.assumptions import Footprint, Quantity
from intentlang_ls.simulation.endpoints import Endpoint, Endpoints
from intentlang_ls.simulation.plan import AgentPlan, Plan

_MOST_NAMED = 12


@dataclass(frozen=True)
class Usage:
    """The part of a plan that some requests have used. Without a footprint, that is all of it."""

    plan: Plan
    scenario: Scenario
    footprint: Footprint | None

    @cached_property
    def agents(self) -> list[AgentPlan]:
        agents, footprint = self.plan.agents.values(), self.footprint
        return [each for each in agents if footprint is None or each.name in footprint.agents]

    @cached_property
    def known(self) -> Endpoints:
        return Endpoints(self.plan, self.scenario)

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        """The models and skills that were called."""
        known = self.known
        models = (model for agent in self.agents for model in known.models(agent.name))
        skills = map(known.skill, self.plan.tool_timeouts)
        return [each for each in (*models, *skills) if self.has_called(each.target)]

    def has_called(self, target: Target) -> bool:
        return self.footprint is None or target.key in self.footprint.calls

    def states(self, key: str) -> bool:
        """Returns whether the scenario gives this key, even with its default value."""
        return key in given_keys(self.scenario)

    @property
    def effect_of_failures(self) -> Quantity:
        """What more failures than were drawn would change."""
        repeats = any(x.retries or x.falls_back_to or x.called_models[1:] for x in self.agents)
        return Quantity.ANSWERS | Quantity.REPEATS if repeats else Quantity.ANSWERS

    @property
    def profile_name(self) -> str:
        path = self.plan.profile.path if self.plan.profile else None
        return shorten(path.name) if path else "a `profile`"


def target_names(targets: Iterable[Target]) -> tuple[str, ...]:
    return tuple(sorted(map(str, dict.fromkeys(targets))))


def table_headers(targets: Iterable[Target]) -> str:
    """Lists the headers of the profile's tables for these targets."""
    return first_few([code(f"[{x.kind.names}.{quoted(x.name)}]") for x in dict.fromkeys(targets)])


def first_few(names: Iterable[str]) -> str:
    """Lists the first names, and counts the rest."""
    every = list(names)
    more = [f"{len(every) - _MOST_NAMED:,} more"] if len(every) > _MOST_NAMED else []
    return listed([*map(shorten, every[:_MOST_NAMED]), *more], "and")
