"""The ways in which an edited scenario asks for less, or stages less, than it did."""

from collections.abc import Iterator
from math import inf

from intentlang_ls.common.config.keys import Key, given_keys, keys_of
from intentlang_ls.common.text import listed, quoted, shorten
from intentlang_ls.diff.matching import without
from intentlang_ls.scenario.expectations import Expectations, Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.simulation.analysis.stop_gaps import stop_gaps
from intentlang_ls.simulation.assumptions import OBJECTIVES
from intentlang_ls.simulation.plan import Plan

# Less of each of these makes a scenario easier to pass.
_DEMANDS = "runs", "requests", "model_latency", "tool_latency"


def loosened_conditions(
    old: StoredScenario, new: StoredScenario, plan: Plan | None
) -> Iterator[str]:
    """Yields each in a few words. An edit that is not known to be easier is not among them.

    `plan` is that of the new program, if the old text can run on it.
    """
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
    for collection, count in old.items.items():
        if new.items.get(collection, count) < count:
            yield f"items of {shorten(collection)} {count} → {new.items[collection]}"
    # An objective must hold on each path that is left open.
    if any(key in OBJECTIVES for key in given_keys(old.expect)):
        for name in without([*new.route, *new.assume], [*old.route, *old.assume]):
            yield f"only one path of {shorten(name)}"
    before, after = (stop_gaps(plan, x) if plan else x.degraded or () for x in (old, new))
    if excused := sorted(without(before, after)):
        yield f"{listed(map(quoted, excused), 'and')} no longer degraded"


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
