"""The ways in which an edited scenario asks for less, or stages less, than it did."""

from collections.abc import Iterator
from math import inf

from intentlang_ls.common.config.keys import Key, given_keys, keys_of
from intentlang_ls.common.text import shorten
from intentlang_ls.scenario.expectations import Expectations, Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.files import StoredScenario

# Less of each of these makes a scenario easier to pass.
_DEMANDS = "runs", "requests", "model_latency", "tool_latency"


def loosened_conditions(old: StoredScenario, new: StoredScenario) -> Iterator[str]:
    """Yields each in a few words. An edit that is not known to be easier is not among them."""
    for fault in old.faults:
        if not any(_is_as_harsh(each, fault) for each in new.faults):
            is_kept = any(each.label == fault.label for each in new.faults)
            yield f"fault {shorten(fault.label)} {'weakened' if is_kept else 'removed'}"
    for name in _DEMANDS:
        if getattr(new, name) < getattr(old, name):
            yield _edit(keys_of(StoredScenario)[name], getattr(old, name), getattr(new, name))
    was, now = old.traffic, new.traffic
    if was and (not now or now.per_second < was.per_second or now.span < was.span):
        yield f"traffic {'lowered' if now else 'removed'}"
    if old.profile and not new.profile:
        yield "profile removed"
    # Without the key, the agents that only respond count as degraded.
    is_emptied = old.degraded is None and new.degraded == ()
    if is_emptied or set(old.degraded or ()) - set(new.degraded or ()):
        yield "fewer agents count as degraded"


def loosened_expectations(old: Expectations, new: Expectations) -> Iterator[str]:
    for name, key in given_keys(old).items():
        before, after = getattr(old, name), getattr(new, name)
        if after is None:
            yield f"{name} removed"
        elif name == "max_calls":
            for target, most in before.items():
                if after.get(target, inf) > most:
                    change = f"{most} → {after[target]}" if target in after else "removed"
                    yield f"max_calls of {shorten(str(target))} {change}"
        elif _asks_less(name, before, after):
            yield _edit(key, before, after)


def _asks_less(name: str, before: float | Outcome, after: float | Outcome) -> bool:
    if isinstance(before, int | float) and isinstance(after, int | float):
        if name.startswith("min_"):
            return after < before
        return name.startswith("max_") and after > before
    return before is Outcome.SUCCESS and after is not before


def _is_as_harsh(new: Fault, old: Fault) -> bool:
    def extent(fault: Fault) -> tuple[float, ...]:
        rate = 1 if fault.rate is None else fault.rate
        until = inf if fault.until is None else fault.until
        return rate, fault.times or inf, -fault.start, until, fault.delay, not fault.may_miss

    is_no_less = all(now >= was for now, was in zip(extent(new), extent(old), strict=True))
    return new.label == old.label and is_no_less


def _edit(key: Key, before: object, after: object) -> str:
    return f"{key.name} {key.type.write(before)} → {key.type.write(after)}"
