"""Finds cycles of fallbacks and delegations.

In the base program, each edge on a cycle gets a finding. An environment gets one finding for each
cycle that its overrides add, which is found by searching from the agents whose fallback it changes.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import arrow_path, quoted
from intentlang_ls.model.agent import Agent, AgentEdge
from intentlang_ls.model.agent_graph import Component, CycleKind, cyclic_components
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.agent_edits import is_relied_on, remove_attribute, set_attribute
from intentlang_ls.rules.overlays import first_override, in_environment
from intentlang_ls.rules.rule import Finding, Fix, Level, Related, Rule, Scope

FALLBACK_CYCLE = Rule(
    "fallback-cycle",
    Level.ERROR,
    finds="Fallbacks in effect that form a cycle, or an agent that names itself as its fallback.",
    consequence="In an outage the request comes back to an agent that has just failed it.",
    fixes="End the chain here.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "ollama/llama3"
            on_error "fallback" fallback "triage" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "ollama/llama3" }""",
)
DELEGATION_CYCLE = Rule(
    "delegation-cycle",
    Level.ERROR,
    finds="`delegate` rules that form a cycle.",
    consequence="Agents can pass a request round until its budget is spent, and nobody answers.",
    bad="""
        agent "front" { prompt system model "gpt-4o" delegate to agent "billing" when "invoices" }
        agent "billing" { prompt system model "gpt-4o" delegate to agent "front" when "unsure" }""",
    good="""
        agent "front" { prompt system model "gpt-4o" delegate to agent "billing" when "invoices" }
        agent "billing" { prompt system model "gpt-4o" }""",
)
RECOVERY_LOOP = Rule(
    "recovery-loop",
    Level.WARNING,
    finds="A cycle that mixes fallbacks, `delegate` rules and `on input` delegations.",
    consequence="A failure sends the request back to the agent that handed it on, which hands it "
    "to the failing agent again.",
    bad="""
        agent "front" { prompt system model "gpt-4o" delegate to agent "billing" when "invoices" }
        agent "billing" { prompt system model "ollama/llama3"
            on_error "fallback" fallback "front" }""",
    good="""
        agent "front" { prompt system model "gpt-4o" delegate to agent "billing" when "invoices" }
        agent "billing" { prompt system model "ollama/llama3" on_error "retry" max_retries 2 }""",
    scope=Scope.ELSEWHERE,
)
_RULES = {
    CycleKind.FALLBACK: FALLBACK_CYCLE,
    CycleKind.DELEGATE: DELEGATION_CYCLE,
    CycleKind.MIXED: RECOVERY_LOOP,
}
_WORDS = {
    CycleKind.FALLBACK: (
        "Fallbacks form a cycle",
        "End the chain at an agent that retries or fails.",
    ),
    CycleKind.DELEGATE: ("Delegation rules form a cycle", "Remove one of these rules."),
    CycleKind.MIXED: ("A request can go round in a loop", "Send it to an agent outside the loop."),
}
_MOST_RELATED = 4
# Walking this many agents is quicker than ranking all those of a large program after an edit.
_SHORT_WALK = 100


@FALLBACK_CYCLE.checks_strategy()
def check_self(program: Program, agent: Agent) -> Finding | None:
    if not agent.name or agent.fallback.value != agent.name:
        return None
    return Finding(
        agent.fallback.value_span,
        f"Agent {quoted(agent.name)} names itself as its fallback: {arrow_path([agent.name] * 2)}",
        'To try again, use `on_error "retry"`.',
        fixes=lambda: _end_chain(program, agent),
    )


def _edges_on_cycles(
    component: Component, agent: Agent, kind: CycleKind
) -> Iterator[tuple[AgentEdge, Span]]:
    for edge, span in agent.placed_edges():
        names_itself = edge == AgentEdge("fallback", agent.name)
        if not names_itself and component.kind_of_cycle(agent.name, edge) == kind:
            yield edge, span


def _hops(program: Program, name: str, environment: Declaration | None) -> dict[str, Span]:
    """Returns the span at which an agent names each of its targets."""

    def by_target() -> dict[str, Span]:
        agent = program.agent(name, environment)
        return {edge.target: span for edge, span in agent.placed_edges()} if agent else {}

    exists = program.declares("agent", name)
    return program.memo.get(("hops", name, environment), by_target) if exists else {}


def _finding(
    program: Program,
    component: Component,
    agent: Agent,
    edge: AgentEdge,
    span: Span,
    kind: CycleKind,
) -> Finding:
    path = component.path_back(agent.name, edge, kind)
    related = [
        Related(hops.get(target) or next(iter(hops.values())), f"{quoted(name)} passes it on")
        for name, target in pairwise(path[1 : _MOST_RELATED + 2])
        if (hops := _hops(program, name, agent.environment))
    ]
    title, advice = _WORDS[kind]
    return Finding(
        span,
        f"{title}: {arrow_path(path)}",
        advice,
        tuple(related),
        lambda: _end_chain(program, agent) if kind is CycleKind.FALLBACK else [],
    )


def _end_chain(program: Program, agent: Agent) -> list[Fix]:
    if agent.environment and not program.overlays(agent.environment).get(agent.name):
        return []
    edits = [set_attribute(program, agent, "on_error", "fail")] if agent.falls_back_to else []
    if not is_relied_on(program, agent):
        edits += remove_attribute(program, agent, "fallback")
    elif agent.fallback.value == agent.name:
        return []
    return [Fix(f"End the chain at {quoted(agent.name)}", edits)]


def _components_under(program: Program, environment: Declaration) -> list[Component]:
    """Returns the cyclic components that the environment's own fallbacks lead to."""
    changed: dict[str, tuple[AgentEdge, ...]] = {}
    starts = []
    for name, overrides in program.overlays(environment).items():
        if any(node.tokens[0].text in ("on_error", "fallback") for node in overrides):
            base, agent = program.agent(name), program.agent(name, environment)
            if base and agent and agent.falls_back_to != base.falls_back_to:
                changed[name] = agent.edges
                if agent.falls_back_to:
                    starts.append(name)

    def edges(name: str) -> tuple[AgentEdge, ...]:
        return changed[name] if name in changed else program.edges(name)

    reach = reachable(starts, lambda name: [edge.target for edge in edges(name)])
    if len(list(islice(reach, _SHORT_WALK))) < _SHORT_WALK:
        return cyclic_components(starts, edges)
    # A new cycle passes through a changed agent, and no agent below all of those leads to one.
    ranks = program.ranks()
    floor = min(ranks.get(name, len(ranks)) for name in changed)
    return cyclic_components(
        starts, lambda name: edges(name) if ranks.get(name, floor) >= floor else ()
    )


def _new_cycles(program: Program, environment: Declaration, kind: CycleKind) -> Iterator[Finding]:
    """Yields one finding for each cycle that the base program does not have."""
    components = program.memo.get(
        ("components", environment), lambda: _components_under(program, environment)
    )
    overlays = program.overlays(environment)
    for component in components:
        new: dict[str, list[tuple[Agent, AgentEdge, Span]]] = {}
        for name in sorted(component.edges, key=lambda name: name not in overlays):
            agent, in_base = program.agent(name, environment), program.component(name)
            for edge, span in _edges_on_cycles(component, agent, kind) if agent else ():
                is_old = (
                    edge in program.edges(name) and in_base and in_base.kind_of_cycle(name, edge)
                )
                if agent and not is_old:
                    cycle = component.cycle_of(name, kind)
                    new.setdefault(cycle[0], []).append((agent, edge, span))
        for first, edges in new.items():
            agent, edge, span = edges[0]
            members = component.cycle_of(first, kind)
            finding = _finding(program, component, agent, edge, span, kind)
            moved = finding._replace(span=first_override(program, environment, members))
            yield in_environment(program, environment, moved, members)


def _register(kind: CycleKind, rule: Rule) -> None:
    @rule.checks("agent")
    def check_agent(program: Program, declaration: Declaration) -> Iterator[Finding]:
        component = program.component(declaration.name)
        if component and program.resolve("agent", declaration.name) is declaration:
            agent = program.agent_of(declaration)
            for edge, span in _edges_on_cycles(component, agent, kind):
                yield _finding(program, component, agent, edge, span, kind)

    @rule.checks("environment")
    def check_environment(program: Program, environment: Declaration) -> Iterator[Finding]:
        return _new_cycles(program, environment, kind)


for _kind, _rule in _RULES.items():
    _register(_kind, _rule)
