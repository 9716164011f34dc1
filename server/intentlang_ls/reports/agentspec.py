"""The line that says what AgentSpec's server would do otherwise."""

from collections.abc import Iterator, Sequence

from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agentspec import COMMIT
from intentlang_ls.reports.departures import predicate
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.parts import Footnote, Part, Verdict
from intentlang_ls.reports.types.agentspec import AgentSpecReport, DepartureReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.analysis.agentspec import block_of
from intentlang_ls.simulation.plan import Departure, DepartureKind, Plan

BASIS = f"This models AgentSpec's server at commit {COMMIT}."


def agentspec_report(what: str, causes: Sequence[Departure], linker: Linker) -> AgentSpecReport:
    """Words `what` happens there, such as "this request fails", with its causes."""
    reasons = {predicate(each): linker.link(each.location) for each in causes}
    because = f": it {listed(reasons, 'and')}" if reasons else ""
    if all(each.startswith("ignores ") for each in reasons):
        because = because.replace(" and ignores ", " and ")
    return AgentSpecReport(
        message=f"On AgentSpec {what}{because}.",
        departures=[DepartureReport(reason=x, source=link) for x, link in reasons.items()],
    )


def agentspec_parts(report: AgentSpecReport | None) -> Iterator[Part]:
    if report:
        yield Verdict(report.message, Tone.DEGRADED)


def basis_parts(runtime: str | None) -> Iterator[Part]:
    """Yields the line that ends a report under the agentspec runtime."""
    if runtime == RuntimeName.AGENTSPEC:
        yield Footnote(BASIS)


def subject_report(plan: Plan, subject: Subject, linker: Linker) -> AgentSpecReport | None:
    """Words the gravest way in which a subject departs from the manual. `plan` is AgentSpec's."""
    effect = next(subject_effects(plan, subject), None)
    return agentspec_report(effect[0], [effect[1]], linker) if effect else None


def subject_effects(plan: Plan, subject: Subject) -> Iterator[tuple[str, Departure]]:
    """Yields what each departure does to a subject's requests, from the gravest."""
    asked = [plan.agents[name] for name in plan.entry_agents(subject)]
    has_block = block_of(plan, subject) is not None
    talking = [plan.agents[name] for name in asked[0].hand_overs] if has_block else asked
    for agent in talking:
        if not has_block and (empty := agent.departure(DepartureKind.TOKEN_BUDGET)):
            yield f"each answer of {quoted(agent.name)} is empty", empty
        which = f"a request that comes to {quoted(agent.name)}" if has_block else "every request"
        yield from ((f"{which} fails", each) for each in agent.departures if each.refusal)
    for agent in talking:
        if other := agent.departure(DepartureKind.DELEGATE_RULES, DepartureKind.BLOCK):
            yield f"the model of {quoted(agent.name)} answers", other
    for agent in asked + talking:
        for skill in filter(plan.skill_departures.__contains__, agent.called_skills):
            if (departure := plan.skill_departures[skill]).refusal:
                yield "an answer that needs a skill is degraded", departure
    for agent in asked + talking:
        if ignored := agent.departure(DepartureKind.FALLBACK, DepartureKind.RETRIES):
            yield f"an error of {quoted(agent.name)} goes to the caller", ignored
    for agent in asked + talking:
        timeout = agent.departure(DepartureKind.TIMEOUT)
        # A default is located at the agent's name, and would put this line on every agent.
        if timeout and timeout.location != agent.location:
            yield "a hang has no end", timeout
