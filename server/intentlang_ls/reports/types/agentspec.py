"""What AgentSpec's server would do otherwise, where no runtime is named."""

from dataclasses import dataclass

from intentlang_ls.reports.types.links import SourceLink


@dataclass(frozen=True, kw_only=True)
class DepartureReport:
    """What AgentSpec does in place of the manual, and the attribute that it passes over."""

    reason: str
    source: SourceLink


@dataclass(frozen=True, kw_only=True)
class AgentSpecReport:
    """How a result would differ on AgentSpec. `message` says it all in one line."""

    message: str
    departures: list[DepartureReport]
