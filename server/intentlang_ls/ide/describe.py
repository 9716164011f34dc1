"""What attributes and agents mean, in Markdown."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from intentlang_ls.common.text import arrow_path, counted, listed, markdown_text, quoted, shorten
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.attribute import Attribute, text_of
from intentlang_ls.model.behaviour import AgentBehaviour
from intentlang_ls.model.idempotence import (
    SAFE_MARK,
    Idempotence,
    http_method,
    idempotence_of,
    mark_of,
)
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.reports.bounds import describe_bounds, describe_calls
from intentlang_ls.rules.overlays import strategy_environments
from intentlang_ls.scenario.runtime_names import RuntimeName

if TYPE_CHECKING:
    from intentlang_ls.simulation.analysis.live import LiveAnalysis

_MOST_LISTED = 8


class _Fact(NamedTuple):
    title: str
    text: str


def describe_attribute(row: Attribute) -> str:
    facts = []
    if row.choices:
        facts.append(f"Values: {listed(f'`{each}`' for each in row.choices)}.")
    if row.bounds:
        low, high = row.bounds
        facts.append(f"From {low:g} to {high:g}." if high < float("inf") else f"At least {low:g}.")
    if row.default:
        facts.append(f"Default: `{row.default}`.")
    if row.deprecated:
        facts.append(f"Deprecated: use `{row.deprecated}`.")
    return "\n\n".join(filter(None, [row.doc, " ".join(facts)]))


def live_analysis(program: Program, runtime: RuntimeName | None) -> "LiveAnalysis":
    """Loads the simulator on first use, so that the server's first diagnostics do not wait."""
    from intentlang_ls.simulation.analysis.live import LiveAnalysis

    return LiveAnalysis(program, runtime)


def fallback_chain(live: "LiveAnalysis", agent: Agent) -> list[str]:
    """Returns the fallbacks that follow this agent, cut short where they are many or loop."""
    chain: list[str] = []
    current = live.behaviour(agent)
    while current and current.falls_back_to:
        if len(chain) == _MOST_LISTED - 2:
            return [*chain, "…"]
        chain.append(current.falls_back_to)
        if chain[-1] in (agent.name, *chain[:-1]):
            return [*chain[:-1], f"{chain[-1]} (loop)"]
        fallback = live.program.agent(chain[-1], agent.environment)
        current = live.behaviour(fallback) if fallback else None
    return chain


def _on_failure(agent: AgentBehaviour) -> str:
    if agent.retries:
        return (
            f"it retries up to {counted(agent.retries, 'time')}, and then the caller gets the error"
        )
    if agent.falls_back_to:
        return f"{quoted(agent.falls_back_to)} gets the same input at once"
    ignored = [key for key in ("fallback", "max_retries") if getattr(agent, key).value]
    remark = f" (its {listed(ignored, 'and')} has no effect)" if ignored else ""
    return f"the caller gets the error at once{remark}"


def _short_list(items: Collection[object]) -> str:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return (
        ", ".join([*(shorten(str(each)) for each in islice(items, _MOST_LISTED)), *more]) or "none"
    )


def _analysis_facts(live: "LiveAnalysis", declaration: Declaration) -> Iterator[_Fact]:
    if found := live.analysis(declaration):
        yield _Fact("Worst case", describe_bounds(found.bounds, with_tokens=True))
        yield _Fact("Single points of failure", _short_list(found.single_points_of_failure))
        if found.degrading_outages:
            yield _Fact("Only a degraded answer without", _short_list(found.degrading_outages))


def _environment_facts(live: "LiveAnalysis", agent: Agent) -> Iterator[_Fact]:
    program, base, usual = live.program, live.worst_case(agent.name), live.behaviour(agent)
    environments = {*program.environments_of(agent.name), *(base.environments if base else ())}
    for environment in islice(sorted(environments, key=program.sort_key), _MOST_LISTED):
        overrides = program.overlays(environment).get(agent.name, [])
        changes = [", ".join(f"{n.tokens[0].text} {quoted(text_of(n))}" for n in overrides)]
        overlaid = live.behaviour(program.agent_of(agent.declaration, environment))
        if usual and overlaid and _on_failure(overlaid) != _on_failure(usual):
            changes.append(f"when it fails, {_on_failure(overlaid)}")
        worst = live.worst_case(agent.name, environment)
        if base and worst and worst.bounds != base.bounds:
            changes.append(f"worst case {describe_bounds(worst.bounds)}")
        if any(changes):
            yield _Fact(f"In {quoted(environment.name)}", "; ".join(filter(None, changes)))


def _describe_agent(live: "LiveAnalysis", declaration: Declaration) -> tuple[str, list[_Fact]]:
    agent = live.program.agent_of(declaration)
    behaviour, facts = live.behaviour(agent), []
    if behaviour is None:
        return "", []
    if chain := fallback_chain(live, agent):
        facts.append(_Fact("Chain", arrow_path([agent.name, *chain])))
    if behaviour.hand_overs:
        facts.append(_Fact("Hands over to", _short_list(dict.fromkeys(behaviour.hand_overs))))
    if live.program.resolve("agent", agent.name) is declaration:
        facts += [*_analysis_facts(live, declaration), *_environment_facts(live, agent)]
    return f"When it fails, {_on_failure(behaviour)}.", facts


def _describe_pipeline(live: "LiveAnalysis", declaration: Declaration) -> tuple[str, list[_Fact]]:
    steps = [", ".join(layer) for layer in live.step_names(declaration)]
    facts = [_Fact("Steps", arrow_path(steps) or "none"), *_analysis_facts(live, declaration)]
    return "The first step that fails cancels the others.", facts


def _repeatability(skill: Declaration) -> str:
    idempotence, method = idempotence_of(skill), http_method(skill)
    if idempotence is Idempotence.UNSAFE:
        return "no, as it is marked"
    if idempotence is Idempotence.SAFE:
        return "yes, as it is marked" if mark_of(skill) else f"yes, by its method {method}"
    return f"not known. If it is, add {SAFE_MARK}"


def _skill_facts(live: "LiveAnalysis", skill: Declaration) -> Iterator[_Fact]:
    yield _Fact("Safe to repeat", _repeatability(skill))
    program, base = live.program, None
    if program.resolve("skill", skill.name) is not skill:
        return
    changing = (
        each
        for each in program.all("environment")
        if any(each in strategy_environments(program, name) for name in program.overlays(each))
    )
    for environment in None, *islice(changing, _MOST_LISTED):
        worst = live.most_calls(skill.name, environment)
        if worst and (base is None or worst.bound != base.bound):
            title = f"In {quoted(environment.name)}" if environment else "Worst case"
            request = f"in one request to {quoted(worst.subject.name)}"
            yield _Fact(title, f"{request}, {describe_calls(worst.bound)}")
        base = base if environment else worst


def describe_declaration(
    program: Program, declaration: Declaration, runtime: RuntimeName | None = None
) -> str:
    kind, name = declaration.kind, declaration.name
    if kind == "agent":
        summary, facts = _describe_agent(live_analysis(program, runtime), declaration)
    elif kind == "pipeline":
        summary, facts = _describe_pipeline(live_analysis(program, runtime), declaration)
    else:
        summary, facts = text_of(declaration.node.last("description", "content"))[:300], []
    if kind == "skill":
        facts = list(_skill_facts(live_analysis(program, runtime), declaration))
    bullets = "\n".join(f"- {markdown_text(title)}: {markdown_text(text)}" for title, text in facts)
    title = f"**{kind} {markdown_text(quoted(name))}**"
    prose = markdown_text(" ".join(summary.split()))
    other = _on_agentspec(program, declaration) if runtime is None else ""
    return "\n\n".join(filter(None, [title, prose, markdown_text(other), bullets]))


def _on_agentspec(program: Program, declaration: Declaration) -> str:
    """Returns what AgentSpec's server would do otherwise with an agent or a pipeline."""
    kind, name = declaration.kind, declaration.name
    if kind not in ("agent", "pipeline") or program.resolve(kind, name) is not declaration:
        return ""
    # This needs the planner, for which the server's first diagnostics must not wait.
    from intentlang_ls.reports.agentspec import subject_report
    from intentlang_ls.reports.links import Linker

    plan = live_analysis(program, RuntimeName.AGENTSPEC).plan(declaration)
    report = subject_report(plan, plan.subjects[0], Linker(None)) if plan else None
    return report.message if report else ""
