"""Finds the names under which logs hold one model, and gives it the name that was asked for.

Some loggers, Langfuse's among them, take a call's model from its answer where there is one. The
answers of `gpt-4o` then stand under `gpt-4o-2024-08-06`, which seems never to fail, and the
failures under `gpt-4o`, which seems never to answer. Others name a gateway as the provider, so that
the program's `gpt-4o` is `azure/gpt-4o` in the logs. A skill's tool may have `_` for each `-`.
"""

import re
from collections.abc import Set

from intentlang_ls.profiling.measurements import CallStatistics, Measurements
from intentlang_ls.scenario.targets import Target, TargetKind

_SNAPSHOT = re.compile(r"(.+)-(?:\d{4}-\d\d-\d\d|\d{8}|\d{4}|00\d)")


def join_aliases(logs: Measurements, in_program: Set[Target]) -> dict[Target, Target]:
    """Moves the calls of each alias to its model, and returns the model of each alias."""
    failed_only = {
        target for target, calls in logs.calls.items() if calls.count == calls.errors.total()
    }
    unseen = in_program - logs.calls.keys()
    moves = {}
    for target, calls in logs.calls.items():
        if target.kind not in (TargetKind.MODEL, TargetKind.SKILL) or target in in_program:
            continue
        undated = _without_date(target)
        spellings = {_bare(each) for each in (target, *undated)}
        same = [x for x in unseen if x.kind is target.kind and _bare(x) in spellings]
        if len(same) == 1:
            moves[target] = same[0]
        elif not calls.errors and (asked_for := [x for x in undated if x in failed_only]):
            moves[target] = asked_for[0]
    for alias, target in moves.items():
        joined = logs.calls.setdefault(target, CallStatistics())
        joined.merge(logs.calls.pop(alias))
        joined.aliases.append(alias.name)
    return moves


def _bare(target: Target) -> str:
    if target.kind is TargetKind.SKILL:
        return target.name.replace("_", "-")
    return re.split(r"/|^(?:anthropic|openai|ollama)[:.]", target.name)[-1]


def _without_date(target: Target) -> list[Target]:
    snapshot = _SNAPSHOT.fullmatch(target.name)
    if target.kind is not TargetKind.MODEL or not snapshot:
        return []
    # Anthropic's aliases may end in `-latest`, or in `-0` for the first of a generation.
    return [Target(target.kind, snapshot[1] + ending) for ending in ("", "-latest", "-0")]
