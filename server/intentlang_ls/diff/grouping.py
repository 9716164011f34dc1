"""Makes one edit read as one item, by listing callers under the change that they inherit."""

from collections.abc import Callable, Mapping

from intentlang_ls.common.graphs import components, reachable
from intentlang_ls.diff.differences import AttributeEdit, Difference, Item
from intentlang_ls.scenario.scenario import Subject


def group(
    changes: list[Difference],
    edits: Mapping[Subject, list[AttributeEdit]],
    leads_to: Callable[[Subject], list[Subject]],
) -> list[Item]:
    """Returns the items that lead, with all other subjects among their inheritors."""
    items: dict[Subject, Item] = {}
    for change in changes:
        items.setdefault(change.subject, Item([])).changes.append(change)
    leads: dict[Subject, Item] = {}
    for members in components(items, leads_to):
        # On a cycle, an agent that was edited goes before those that only lead to it.
        for subject in sorted(members, key=lambda each: each not in edits):
            if item := items.get(subject):
                reached = list(reachable([subject], leads_to))
                below = [leads[each] for each in reached if each in leads]
                explained = {edit for lead in below for edit in lead.causes}
                causes = [edit for each in reached for edit in edits.get(each, ())]
                causes = [edit for edit in causes if edit not in explained]
                losses = _losses(item)
                has_more = not losses <= set().union(*map(_losses, below))
                if not below or subject in edits or (causes and has_more):
                    item.causes = causes
                    leads[subject] = item
                else:
                    alike = [lead for lead in below if _losses(lead) & losses]
                    for lead in alike or below:
                        lead.inheritors.append(item)
    return sorted(leads.values(), key=lambda item: item.first.place)


def _losses(item: Item) -> set[str]:
    return {loss for change in item.changes for loss in change.targets or [change.measure]}
