"""The report of a dry run against its objective."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CheckReport:
    """One part of an objective, in words. `actual` is empty where it only says that it holds."""

    key: str
    title: str
    expected: str
    actual: str
    holds: bool


@dataclass(frozen=True, kw_only=True)
class ObjectiveReport:
    """Whether a dry run meets its `expect`, as a test would judge it."""

    passes: bool
    verdict: str
    checks: list[CheckReport]
    warnings: list[str]
