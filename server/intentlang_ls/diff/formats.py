"""The report for machines: GitHub's annotations, and JSON."""

from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import counted
from intentlang_ls.diff.differences import DiffReport, Item, Measure
from intentlang_ls.diff.layout import list_item
from intentlang_ls.diff.wording import sentence
from intentlang_ls.reports.checkout import Checkout
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.workflow_commands import annotation

_MOST_IN_A_NOTICE = 10
_TOPICS = {Measure.COMPARED: "not compared", Measure.ON_AGENTSPEC: "lost on AgentSpec"}


def render_github(report: DiffReport, checkout: Checkout) -> str:
    """Annotates each regression and warning. The other changes share one notice, on no line."""
    lines = [_annotation("error", "Resilience regression", x, checkout) for x in report.regressions]
    for item in report.warnings:
        topic = _TOPICS.get(item.first.measure, "check weakened")
        lines.append(_annotation("warning", f"Resilience {topic}", item, checkout))
    if others := report.others:
        texts = [f"{sentence(x)} {x.on_agentspec}".rstrip() for x in others[:_MOST_IN_A_NOTICE]]
        if len(others) > len(texts):
            texts.append(f"and {len(others) - len(texts):,} more")
        title = f"Resilience: {counted(len(others), 'other change')}"
        lines.append(annotation("notice", {"title": title}, "\n".join(texts)))
    return "\n".join(lines)


def _annotation(level: str, title: str, item: Item, checkout: Checkout) -> str:
    """Puts a regression on its first cause, which is a line of the change."""
    place = item.causes[0].place if item.causes and item.first.is_regression else item.first.place
    entry = list_item(item, checkout)
    details = (f"{x.link}: {x.text}" if x.link else x.text for x in entry.details or ())
    properties = {"file": checkout.name_of(place.path), "line": place.line, "title": title}
    return annotation(level, properties, "\n".join([entry.text, *details]))


def json_rows(report: DiffReport) -> list[dict[str, object]]:
    """Returns one object for each change. One that several items share is given once."""
    rows = {}
    for lead in report.regressions + report.warnings + report.others:
        for item in lead, *lead.inheritors:
            for change in item.changes:
                rows[change] = {
                    "path": relative(change.place.path),
                    "line": change.place.line,
                    "kind": change.subject.kind,
                    "name": change.subject.name,
                    "environment": change.environment or None,
                    "measure": str(change.measure),
                    "case": change.case or None,
                    "skill": change.skill or None,
                    "before": to_json(change.before),
                    "after": to_json(change.after),
                    "regression": change.is_regression,
                    "warning": change.is_warning,
                    "message": sentence(Item([change])),
                    "on_agentspec": lead.on_agentspec or None,
                    "figures": {
                        str(key): {"before": a, "after": b} for key, a, b in change.figures
                    },
                    "undecided": list(change.undecided),
                    "assumptions": to_json(list(change.assumptions)),
                    "inherited_from": None if item is lead else lead.first.subject.name,
                    "causes": [
                        {
                            "path": relative(each.place.path),
                            "line": each.place.line,
                            "kind": each.owner.kind,
                            "name": each.owner.name,
                            "attribute": each.attribute,
                            "before": each.before,
                            "after": each.after,
                        }
                        for each in item.causes or lead.causes
                    ],
                }
    return list(rows.values())
