"""Finds the figures that a scenario or its profile lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import code, quoted
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import Assumption, Quantity
from intentlang_ls.simulation.gaps.usage import Usage, first_few, table_headers, target_names

NO_LIMITS = "No `limit` of a profile applies, so these requests do not compete with each other."


_LATENCY_KEYS = {TargetKind.MODEL: "model_latency", TargetKind.SKILL: "tool_latency"}


_PLACEHOLDER_EFFECTS = {
    "latency": Quantity.TIME,
    "errors": Quantity.ANSWERS | Quantity.REPEATS,
    "down": Quantity.ANSWERS | Quantity.TIME,
    "limit": Quantity.ANSWERS | Quantity.TIME,
    "tokens": Quantity.COST,
    "price": Quantity.COST,
}


def find_latencies(usage: Usage) -> Iterator[Assumption]:
    unknown = defaultdict(list)
    for each in usage.endpoints:
        if each.is_latency_assumed and "latency" not in each.placeholders:
            unknown[_LATENCY_KEYS[each.target.kind], each.latency].append(each.target)
    for (key, latency), targets in unknown.items():
        if usage.states(key) and not usage.plan.profile:
            continue
        names, time = target_names(targets), format_duration(latency)
        yield Assumption(
            kind="latency",
            targets=names,
            statement=f"The profile has no latency for {first_few(names)}, so {time} is assumed."
            if usage.plan.profile
            else f"A {targets[0].kind} call is assumed to take {time}.",
            remedy=f"Write a `latency` under {table_headers(targets)} in {usage.profile_name}, "
            f"or {code(key)} in the scenario.",
            affects=Quantity.NOTHING if usage.states(key) else Quantity.TIME,
        )


def find_error_rates(usage: Usage) -> Iterator[Assumption]:
    targets = [
        each.target
        for each in usage.endpoints
        if not each.has_failure_rate
        and "errors" not in each.placeholders
        and not any(_always_fails(fault) for _, fault in each.faults)
    ]
    if usage.plan.profile and (names := target_names(targets)):
        yield Assumption(
            kind="errors",
            targets=names,
            statement=f"The profile has no `errors` for {first_few(names)}, so none are assumed.",
            remedy=f"Write `errors` under {table_headers(targets)} in {usage.profile_name}; "
            "`errors = {}` says that it never fails.",
            affects=usage.effect_of_failures,
        )


def _always_fails(fault: Fault) -> bool:
    is_limited = fault.times or fault.start or fault.until or fault.rate not in (None, 1)
    return bool(fault.effect.error) and not is_limited


def find_prices(usage: Usage) -> Iterator[Assumption]:
    if usage.plan.profile is None:
        return
    unpriced: Iterable[Target] = (each.target for each in usage.endpoints if each.cost is None)
    if usage.footprint:
        unpriced = sorted(usage.footprint.unpriced, key=str)
    marked = {each.target for each in usage.endpoints if each.placeholders & {"tokens", "price"}}
    targets = [each for each in unpriced if each not in marked]
    if names := target_names(targets):
        yield Assumption(
            kind="price",
            targets=names,
            statement=f"The cost leaves out {first_few(names)}, for want of a price or tokens in "
            "the profile.",
            remedy=f"Write a `price` under {table_headers(targets)} in {usage.profile_name}, "
            "and for a model its `tokens`.",
            affects=Quantity.COST,
        )


def find_placeholders(usage: Usage) -> Iterator[Assumption]:
    for key, affects in _PLACEHOLDER_EFFECTS.items():
        names = target_names(
            each.target
            for each in usage.endpoints
            if key in each.placeholders
            and not (
                key == "latency"
                and each.is_latency_assumed
                and usage.states(_LATENCY_KEYS[each.target.kind])
            )
        )
        if names:
            yield Assumption(
                kind="placeholder",
                targets=names,
                statement=f"The profile has only a PLACEHOLDER as {code(key)} of "
                f"{first_few(names)}.",
                remedy=f"Write the real figure in {usage.profile_name}, and delete the comment "
                "that marks it.",
                affects=affects,
            )


def find_capacity(usage: Usage) -> Iterator[Assumption]:
    """No table can say "no limit", so leaving `limit` out says it, and no verdict waits."""
    if usage.scenario.traffic and not any(each.limits for each in usage.known.dependencies()):
        yield Assumption(
            kind="limit",
            statement=NO_LIMITS,
            remedy=f"Write each provider's `limit` in {usage.profile_name}.",
            affects=Quantity.NOTHING,
        )


def find_token_limits(usage: Usage) -> Iterator[Assumption]:
    targets = [
        each.target
        for each in usage.endpoints
        if not each.has_tokens and any(shared.limit.counts_tokens for shared in each.limits)
    ]
    if names := target_names(targets):
        yield Assumption(
            kind="tokens",
            targets=names,
            statement=f"The profile has no `tokens` for {first_few(names)}, so none are assumed to "
            "count towards the `limit`.",
            remedy=f"Write `tokens` under {table_headers(targets)} in {usage.profile_name}.",
            affects=usage.effect_of_failures | Quantity.TIME,
        )


def find_compactions(usage: Usage) -> Iterator[Assumption]:
    faulted = {fault.on for fault in usage.scenario.faults}
    for agent in usage.agents if usage.footprint else ():
        target = Target(TargetKind.COMPACTION, agent.name)
        if not usage.has_called(target):
            continue
        subject = f"A compaction of {quoted(agent.name)}"
        if not usage.states("model_latency"):
            time = format_duration(usage.scenario.model_latency)
            yield Assumption(
                kind="latency",
                targets=(str(target),),
                statement=f"{subject} is assumed to take {time}.",
                remedy="Write `model_latency` in the scenario.",
                affects=Quantity.TIME,
            )
        if usage.plan.profile and target not in faulted:
            yield Assumption(
                kind="errors",
                targets=(str(target),),
                statement=f"{subject} is assumed never to fail.",
                remedy=f"Give the scenario a fault on {quoted(str(target))} with its `rate`, "
                "which may be 0 with `may_miss`.",
                affects=Quantity.ANSWERS,
            )


def find_waits(usage: Usage) -> Iterator[Assumption]:
    """The waits are part of the runtime that is modelled, so no verdict waits for them."""
    is_known = usage.states("backoff") or (usage.plan.profile and usage.plan.profile.waits)
    if usage.footprint and usage.footprint.has_retried and not is_known:
        first = format_duration(usage.scenario.backoff)
        yield Assumption(
            kind="backoff",
            statement=f"The runtime is assumed to wait {first} before its first retry.",
            remedy="Write your runtime's `backoff` and `backoff_factor` in the scenario.",
            affects=Quantity.NOTHING,
        )
