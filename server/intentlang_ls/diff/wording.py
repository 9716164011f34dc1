"""The sentences of `diff`."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, listed, quoted, shorten
from intentlang_ls.diff.differences import (
    Answer,
    AttributeEdit,
    Difference,
    DiffReport,
    FigureChange,
    Item,
    Measure,
    Value,
)
from intentlang_ls.diff.matching import without
from intentlang_ls.model.agent import provider_of
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.types.scenarios import ScenarioStatus
from intentlang_ls.workspace.diff_thresholds import spell_threshold

_MOST_NAMES = 5
_BOUNDS: dict[Measure, tuple[str, Callable[[int], str]]] = {
    Measure.MAX_ATTEMPTS: ("most attempts", str),
    Measure.MAX_ELAPSED_MS: ("longest time", format_duration),
    Measure.MAX_ATTEMPTS_PER_ITEM: ("most attempts for each item", str),
    Measure.MAX_ELAPSED_MS_PER_ITEM: ("longest time for each item", format_duration),
}
_ANSWERS: dict[Value, str] = {
    Answer.FULL: "a full answer",
    Answer.DEGRADED: "only a degraded answer",
    Answer.NONE: "no answer",
}
_WEAK_POINTS = {
    Measure.SINGLE_POINTS_OF_FAILURE: "single points of failure",
    Measure.FATAL_HANGS: "fatal hangs",
    Measure.DEGRADING_OUTAGES: "degrading outages",
}
_FIGURES: dict[Measure, tuple[str, Callable[[float], str]]] = {
    Measure.SUCCESS_RATE: ("success rate", percent),
    Measure.FULL_RATE: ("full answers", percent),
    Measure.P95_MS: ("p95", lambda ms: format_duration(round(ms))),
    Measure.MEAN_COST: ("mean cost", money),
}
_HARMS = {
    Measure.SUCCESS_RATE: "answers fewer requests",
    Measure.FULL_RATE: "answers fewer requests in full",
    Measure.P95_MS: "is slower",
    Measure.MEAN_COST: "costs more",
}


def summary(report: DiffReport, base: str) -> str:
    if not report.items and not report.problems:
        return f"No change to resilience since {base}."
    regressions = len(report.regressions)
    counts = [counted(regressions, "regression") if regressions else "No regression"]
    for items, noun in (report.warnings, "warning"), (report.others, "other change"):
        counts += [counted(len(items), noun)] if items else []
    gaps = ", but the comparison is incomplete" if report.problems else ""
    return f"{listed(counts, 'and')} since {base}{gaps}."


def sentence(item: Item) -> str:
    first = item.first
    if first.measure is Measure.ON_AGENTSPEC:
        return first.detail
    name = f"{first.subject.kind.capitalize()} {quoted(first.subject.name)}"
    if first.environment:
        name += f" in environment {quoted(first.environment)}"
    if first.measure is Measure.SCENARIO or first.measure in _HARMS:
        return f"{name} {_scenario_news(item.changes)}."
    if first.detail and first.measure is not Measure.MAX_CALLS:
        return f"{name} {first.detail.rstrip('.')}."
    if first.is_regression:
        return f"{name} now {', and '.join(_losses(item.changes))}."
    if first.is_warning:
        return (
            f"{name} now {', and '.join(_losses(item.changes))}. Mark a skill `idempotent` "
            '"false" to make that a regression, or "true" if a second call does no harm.'
        )
    return f"{name}: {'; '.join(_differences(item.changes))}."


def _scenario_news(changes: Sequence[Difference]) -> str:
    """Says what became of a scenario, and then what harm it shows, or else its figures."""
    harms = {each.measure: each for each in changes if each.measure in _HARMS}
    answers, full = harms.get(Measure.SUCCESS_RATE), harms.get(Measure.FULL_RATE)
    if answers and full and (answers.before, answers.after) == (full.before, full.after):
        del harms[Measure.FULL_RATE]
    said = listed([_harm(each) for each in harms.values()], "and") if harms else ""
    first = changes[0]
    if said:
        said = f"{changes[-1].detail} {said}".lstrip()
        if first.measure is not Measure.SCENARIO:
            return said
        joint = "but" if first.after is ScenarioStatus.PASSED else "and"
        return f"{first.detail.rstrip('.')}, {joint} {said}"
    # The figures of what is undecided rest on an assumption, and could read as a gain.
    shown = () if first.undecided else first.figures
    figures = ", ".join(_figure(each) for each in shown if each.before != each.after)
    return first.detail.rstrip(".") + (f" ({figures})" if figures else "")


def _harm(change: Difference) -> str:
    before, after = (
        x if isinstance(x, int | float) else None for x in (change.before, change.after)
    )
    text = _figure(FigureChange(change.measure, before, after))
    if change.threshold is None:
        text = text.removeprefix(f"{_FIGURES[change.measure][0]} ")
    else:
        rise = f"up {after / before - 1:,.0%} where " if before and after else ""
        text += f", {rise}{spell_threshold(change.threshold)} is allowed"
    return f"{_HARMS[change.measure]} ({text})"


def cause(edit: AttributeEdit) -> str:
    owner = f"{edit.owner.kind} {quoted(edit.owner.name)}"
    if edit.before is None and edit.after is None:
        return f"{owner}: {edit.attribute} changed"
    has_list = any(each and each.startswith("[") for each in (edit.before, edit.after))
    name = "model" if edit.attribute == "models" and not has_list else edit.attribute
    if edit.before is None:
        return f"{owner}: {name} {shorten(str(edit.after))} added"
    if edit.after is None:
        return f"{owner}: {name} {shorten(edit.before)} removed"
    return f"{owner}: {name} {shorten(edit.before)} → {shorten(edit.after)}"


def _losses(changes: Sequence[Difference]) -> Iterator[str]:
    def targets(measure: Measure, answer: Answer | None = None) -> list[str]:
        cases = [each for each in changes if each.measure is Measure.CASE and each.after is answer]
        own = [each for each in changes if each.measure is measure]
        return list(dict.fromkeys(target for each in own + cases for target in each.targets))

    yield from (each.detail for each in changes if each.measure is Measure.MAX_CALLS)
    for answer, down, hanging in (
        (
            Answer.NONE,
            targets(Measure.SINGLE_POINTS_OF_FAILURE, Answer.NONE),
            targets(Measure.FATAL_HANGS),
        ),
        (Answer.DEGRADED, targets(Measure.DEGRADING_OUTAGES, Answer.DEGRADED), []),
    ):
        cases = [each.case for each in changes if each.after is answer and not each.targets]
        if conditions := list(_conditions(down, hanging, cases)):
            yield f"gives {_ANSWERS[answer]} {', or '.join(conditions)}"
    if any(each.measure in _BOUNDS for each in changes):
        yield "can loop, so that its attempts and time have no bound"


def _conditions(down: list[str], hanging: list[str], cases: list[str]) -> Iterator[str]:
    if "healthy" in cases:
        yield "even when everything is healthy"
        return
    down, hanging = _without_covered_models(down), _without_covered_models(hanging)
    only_down = without(down, hanging)
    for verb, targets in (
        ("is down or hangs", without(down, only_down)),
        ("is down", only_down),
        ("hangs", without(hanging, down)),
    ):
        if targets:
            yield f"when {_first_names(targets, 'or')} {verb}"
    if down:  # The other lasting faults only say the same again.
        cases = [each for each in cases if each.startswith("one transient error")]
    if cases:
        yield f"on {_first_names(cases, 'or')}"


def _without_covered_models(targets: list[str]) -> list[str]:
    """Returns the providers first, and leaves out the models that their outage includes."""
    given = set(targets)

    def is_included(target: str) -> bool:
        kind, _, name = target.partition(":")
        return kind == "model" and f"provider:{provider_of(name)}" in given

    kept = (each for each in targets if not is_included(each))
    return sorted(kept, key=lambda each: not each.startswith("provider:"))


def _differences(changes: Sequence[Difference]) -> Iterator[str]:
    for change in changes:
        before, after = change.before, change.after
        if isinstance(before, tuple) and isinstance(after, tuple):
            signed = [f"+{each}" for each in without(after, before)]
            signed += [f"-{each}" for each in without(before, after)]
            yield f"{_WEAK_POINTS[change.measure]} {_first_names(signed, 'and')}"
        elif change.measure in _BOUNDS:
            title, spell = _BOUNDS[change.measure]
            yield f"{title} {_bound(before, spell)} → {_bound(after, spell)}"
    if calls := [each.detail for each in changes if each.measure is Measure.MAX_CALLS]:
        yield f"most calls of {_first_names(calls, 'and')}"
    for answer, words in _ANSWERS.items():
        if cases := [each.case for each in changes if each.after is answer]:
            yield f"now {words} on {_first_names(cases, 'or')}"


def _bound(value: Value, spell: Callable[[int], str]) -> str:
    return spell(value) if isinstance(value, int) else "unbounded"


def _figure(change: FigureChange) -> str:
    title, spell = _FIGURES[change.measure]
    spelt = ("unknown" if each is None else spell(each) for each in (change.before, change.after))
    return f"{title} {' → '.join(dict.fromkeys(spelt))}"


def _first_names(names: Iterable[str], conjunction: str) -> str:
    """Lists the first few names, and counts the rest."""
    shown = list(map(shorten, names))
    if len(shown) > _MOST_NAMES + 1:
        shown[_MOST_NAMES:] = [f"{len(shown) - _MOST_NAMES:,} more"]
    return listed(shown, conjunction)
