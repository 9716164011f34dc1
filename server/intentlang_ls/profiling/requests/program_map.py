"""What a program says of the order in which its agents and calls can show in a log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import AgentPlan, Plan, StatementPlan

_NEVER = 10**15


class ProgramMap:
    """Answers questions about the agents of a plan."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.agents = agents = plan.agents
        # The agents that a request to each can come to, itself among them.
        self.reach = {name: set(reachable([name], self._successors)) for name in agents}
        # The agents whose call can be the first of a request to each.
        self.openers = {name: set(reachable([name], self._scripted_hand_overs)) for name in agents}
        self.callers: defaultdict[Target, set[str]] = defaultdict(set)
        # The agents that one request can ask again, without a failure and after one.
        self.repeated: set[str] = set()
        self.retried: set[str] = set()
        for name, agent in agents.items():
            for target in _called(agent):
                self.callers[target].add(name)
            self.repeated.update(*(self.reach[each] for each in _repeated_hand_overs(agent)))
            if agent.retries:
                self.retried |= self.reach[name]
        # For the agent of a step, those of its pipeline's other steps that it can come to.
        self.steps_within: defaultdict[str, list[str]] = defaultdict(list)
        for pipeline in plan.pipelines.values():
            steps = Counter(step.agent for layer in pipeline.layers for step in layer)
            for name, count in steps.items():
                within = self.reach[name] & steps.keys() - (set() if count > 1 else {name})
                self.steps_within[name] += sorted(within)
                self.repeated.update(*(self.reach[each] for each in within))
        # The agents that can answer without a call that a log would show.
        self.may_be_silent: set[str] = set()
        scripts = {name: x.script for name, x in agents.items() if x.script is not None}
        while silent := [name for name, script in scripts.items() if self.may_skip(script)]:
            self.may_be_silent.update(silent)
            scripts = {name: script for name, script in scripts.items() if name not in silent}

    def _successors(self, name: str) -> list[str]:
        return self.agents[name].successors

    def _scripted_hand_overs(self, name: str) -> list[str]:
        return [] if self.agents[name].script is None else self.agents[name].hand_overs

    def attempts_in_a_row(self, name: str) -> int:
        """Returns how often an agent is tried before any other, with its callers' retries."""
        count = 1
        for caller, agent in self.agents.items():
            if name in self.openers[caller]:
                count *= agent.retries + 1
        return count

    def may_skip(self, statements: Iterable[StatementPlan]) -> bool:
        """Returns whether these statements can run without a call."""

        def is_silent(statement: StatementPlan) -> bool:
            if statement.kind == "delegate":
                return statement.name in self.may_be_silent
            if statement.kind == "if" and statement.branches[-1].condition is None:
                return any(self.may_skip(body) for body in statement.bodies)
            return statement.kind != "use"

        return all(map(is_silent, statements))


def deadline_of(agent: AgentPlan) -> int:
    """Returns the milliseconds that an attempt may take. Some runtimes set no limit."""
    return agent.timeout.value if agent.timeout else _NEVER


def _called(agent: AgentPlan) -> Iterator[Target]:
    yield from (Target(TargetKind.MODEL, each) for each in agent.called_models)
    yield from (Target(TargetKind.SKILL, each) for each in agent.called_skills)


def _repeated_hand_overs(agent: AgentPlan) -> Iterator[str]:
    for loop in walk_script(agent.script or (), "for"):
        yield from (each.name for each in walk_script(loop.bodies[0], "delegate"))
    yield from (name for name in set(agent.hand_overs) if agent.hand_overs.count(name) > 1)
