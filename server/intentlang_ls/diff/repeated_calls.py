"""Compares how often one request can call each skill, and which skills must not run twice."""

from collections.abc import Iterator
from dataclasses import replace

from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.diff.differences import Difference, Measure
from intentlang_ls.diff.resilience import Resilience
from intentlang_ls.model.idempotence import Idempotence
from intentlang_ls.simulation.analysis.skill_calls import CallBound, risen_calls
from intentlang_ls.simulation.plan import Plan

_NEVER, _ONCE = CallBound(), CallBound(calls=1)


def call_changes(old: Resilience, new: Resilience) -> Iterator[Difference]:
    """Yields each rise in the most calls of a skill.

    It is a regression where the skill can run twice and is marked `idempotent "false"`. A mark
    on either side counts, so that a change cannot hide a rise by removing it. It is a warning
    where nothing says whether a second call does harm.
    """
    # A marked skill that is gone may live on under a new name.
    gone = [x for x in old.skill_calls if x not in new.skill_calls and _is_marked(old.plan, x)]
    gone.sort(key=old.skill_calls.__getitem__)
    risen = risen_calls(old.skill_calls, new.skill_calls)
    for skill in sorted(risen, key=new.skill_calls.__getitem__, reverse=True):
        before, after = old.skill_calls.get(skill, _NEVER), new.skill_calls[skill]
        is_marked = _is_marked(new.plan, skill)
        was_marked = _is_marked(old.plan, skill)
        if gone and skill not in old.plan.idempotence and not _is_safe(new.plan, skill):
            before, was_marked = old.skill_calls[gone.pop()], True
        if after <= before:
            continue
        change = Difference(
            new.place, new.subject, Measure.MAX_CALLS, before.in_all, after.in_all, skill=skill
        )
        counts = f"{_spell(before)} → {_spell(after)}"
        if (is_marked or was_marked) and after > _ONCE:
            mark = f'{"is" if is_marked else "was"} marked idempotent "false"'
            detail = f"can repeat skill {quoted(skill)}, which {mark} (most calls {counts})"
            yield replace(change, is_regression=True, detail=detail)
        elif after > _ONCE and not _is_safe(new.plan, skill):
            detail = (
                f"can repeat skill {quoted(skill)}, which is not known to be safe to repeat "
                f"(most calls {counts})"
            )
            yield replace(change, is_warning=True, detail=detail)
        else:
            yield replace(change, detail=f"skill:{shorten(skill)} {counts}")


def _is_marked(plan: Plan, skill: str) -> bool:
    return plan.idempotence.get(skill) is Idempotence.UNSAFE


def _is_safe(plan: Plan, skill: str) -> bool:
    return plan.idempotence.get(skill) is Idempotence.SAFE


def _spell(bound: CallBound) -> str:
    if bound.is_endless:
        return "unbounded"
    return f"{bound.calls:,}{' for each item' if bound.is_per_item else ''}"
