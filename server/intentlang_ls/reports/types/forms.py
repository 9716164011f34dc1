"""What an editor's dry-run form asks for."""

from dataclasses import dataclass

from intentlang_ls.reports.types.graphs import Graph


@dataclass(frozen=True, kw_only=True)
class TargetChoice:
    """A target, and the errors that a fault on it can have."""

    on: str
    errors: list[str]


@dataclass(frozen=True, kw_only=True)
class RouteChoice:
    """A router and its delegates, and in words what it does where the scenario names none."""

    agent: str
    delegates: list[str]
    default: str


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a dry-run form can offer for one agent or pipeline."""

    targets: list[TargetChoice]
    runtimes: list[str]
    environments: list[str]
    routes: list[RouteChoice]
    graph: Graph


@dataclass(frozen=True, kw_only=True)
class Rename:
    """A name of some kind, such as "agent" or "skill", that has given way to another."""

    kind: str
    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class Outline:
    """A program's names by kind, those that have changed, and the profiles near it."""

    names: dict[str, list[str]]
    renames: list[Rename]
    profiles: list[str]


@dataclass(frozen=True, kw_only=True)
class FieldMistake:
    """A mistake in a command's argument. `problem` is a sentence without its subject."""

    path: list[str | int]
    problem: str
