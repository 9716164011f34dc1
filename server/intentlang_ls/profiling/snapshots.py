"""Joins the answers of a model's dated snapshot with the failures of the name that was asked for.

Some loggers, Langfuse's among them, take a call's model from its answer where there is one. The
answers of `gpt-4o` then stand under `gpt-4o-2024-08-06`, which seems never to fail, and the
failures under `gpt-4o`, which seems never to answer.
"""

import re
from collections.abc import Set

from intentlang_ls.profiling.measurements import CallStatistics, Measurements
from intentlang_ls.scenario.targets import Target, TargetKind

_SNAPSHOT = re.compile(r"(.+)-(?:\d{4}-\d\d-\d\d|\d{8}|\d{4}|00\d)")


def join_snapshots(logs: Measurements, in_program: Set[Target]) -> None:
    """Moves the calls of each snapshot that never failed to its alias, if that never answered."""
    failed_only = {
        target for target, calls in logs.calls.items() if calls.count == calls.errors.total()
    }
    asked_for = failed_only | (in_program - logs.calls.keys())
    for target, calls in list(logs.calls.items()):
        if calls.errors or target in in_program:
            continue
        if alias := next((each for each in _aliases(target) if each in asked_for), None):
            joined = logs.calls.setdefault(alias, CallStatistics())
            joined.merge_answers(logs.calls.pop(target))
            joined.snapshots.append(target.name)


def _aliases(target: Target) -> list[Target]:
    snapshot = _SNAPSHOT.fullmatch(target.name)
    if target.kind is not TargetKind.MODEL or not snapshot:
        return []
    # Anthropic's aliases may end in `-latest`, or in `-0` for the first of a generation.
    return [Target(target.kind, snapshot[1] + ending) for ending in ("", "-latest", "-0")]
