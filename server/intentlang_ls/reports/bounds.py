"""The worst case in words, for reports, hovers and inlay hints."""

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, listed
from intentlang_ls.reports.numbers import money
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.analysis.bounds import Bounds, Figure
from intentlang_ls.simulation.analysis.skill_calls import CallBound

_COUNTLESS = 10**24
_ENDLESS = "no bound, since a cycle is reachable"
_PER_ITEM = "for each item, with no bound in all"
_NAMES = {Figure.ELAPSED_MS: "the time", Figure.TOKENS: "the tokens"}


def describe_bounds(
    bounds: Bounds | None, *, with_tokens: bool = False, with_cost: bool = False
) -> str:
    if bounds is None:
        return _ENDLESS
    if max(bounds.attempts, bounds.elapsed_ms, bounds.tokens) >= _COUNTLESS:
        return "more attempts or time than will ever end"
    figures = {
        Figure.ATTEMPTS: counted(bounds.attempts, "attempt"),
        Figure.ELAPSED_MS: format_duration(bounds.elapsed_ms),
    }
    if with_tokens:
        figures[Figure.TOKENS] = counted(bounds.tokens, "token")
    if with_cost:
        figures[Figure.COST] = money(dollars(bounds.cost))
    unlimited = [_NAMES[each] for each in figures if each in bounds.unlimited]
    figures = {each: text for each, text in figures.items() if each not in bounds.unlimited}
    in_all = ", ".join(text for each, text in figures.items() if each not in bounds.per_item)
    per_item = ", ".join(text for each, text in figures.items() if each in bounds.per_item)
    parts = [
        in_all,
        per_item and f"{per_item} {_PER_ITEM}",
        f"no bound on {listed(unlimited)}" if unlimited else "",
    ]
    return "up to " + "; ".join(filter(None, parts))


def describe_calls(bound: CallBound) -> str:
    if bound.is_endless:
        return _ENDLESS
    if bound.calls >= _COUNTLESS:
        return "more calls than will ever end"
    text = f"up to {counted(bound.calls, 'call')}"
    return f"{text} {_PER_ITEM}" if bound.is_per_item else text
