"""What became of each node of the graph in one run, and which edges the run took."""

from collections import Counter, defaultdict
from typing import NamedTuple

from intentlang_ls.reports.graph import agent_id, edges_into, step_id
from intentlang_ls.reports.types.graphs import GraphEdge
from intentlang_ls.reports.types.runs import Fate, Visit
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation import events
from intentlang_ls.simulation.events import Event
from intentlang_ls.simulation.outcomes import Interruption, Reply

# Where several steps ask one agent, its node shows the first of these that any of them met.
_MOST_TELLING = [
    Fate.FAILED,
    Fate.INCOMPLETE,
    Fate.DEGRADED,
    Fate.ANSWERED,
    Fate.CANCELLED,
    Fate.SKIPPED,
]


class _Ending(NamedTuple):
    fate: Fate
    error: str | None = None


class Visits:
    """Reads the events of a run. A node's fate is that of its own last attempt.

    So an agent that fell back has failed, whatever its fallback then did.
    """

    def __init__(self, pipeline: str, trace: list[Event]) -> None:
        self._pipeline = pipeline
        # The agent that each step runs.
        self._step_agents: dict[str, str] = {}
        self._attempts: Counter[str] = Counter()
        # For each node, how it ended in each step that asked it.
        self._endings: defaultdict[str, dict[str, _Ending]] = defaultdict(dict)
        self._edges: list[GraphEdge] = []
        for event in trace:
            if event.agent:
                self._read(event, event.agent.name, event.agent.fallback.value)

    def nodes(self) -> list[Visit]:
        visits = []
        for node, endings in self._endings.items():
            fate, error = min(endings.values(), key=lambda each: _MOST_TELLING.index(each.fate))
            visits.append(Visit(node=node, fate=fate, attempts=self._attempts[node], error=error))
        return visits

    def edges(self) -> list[GraphEdge]:
        return list(dict.fromkeys(self._edges))

    def _read(self, event: Event, agent: str, fallback: str) -> None:
        detail, step = event.detail, event.step
        if isinstance(detail, events.StepStarted | events.StepSkipped):
            self._step_agents[step] = agent
        is_steps_own = self._step_agents.get(step) == agent and not isinstance(
            detail, events.Looped
        )
        node = step_id(self._pipeline, step) if is_steps_own else agent_id(agent)
        match detail:
            case events.StepStarted():
                self._edges += edges_into(self._pipeline, detail.step)
                # It stays so where the step is stopped before its first attempt.
                self._endings[node][step] = _Ending(Fate.CANCELLED)
            case events.StepSkipped():
                self._endings[node][step] = _Ending(Fate.SKIPPED)
            case events.AttemptEnded():
                self._attempts[node] += 1
                self._endings[node][step] = _ending(detail.result)
            case events.RetryScheduled():
                # Only a stop during the wait keeps the retry from ending in its own way.
                self._endings[node][step] = _Ending(Fate.CANCELLED)
            case events.Looped():
                self._endings[node][step] = _Ending(Fate.FAILED, "loop")
            case events.FellBack():
                self._edges.append(GraphEdge(start=node, end=agent_id(fallback), via="fallback"))
            case events.HandedOver(delegate):
                self._edges.append(GraphEdge(start=node, end=agent_id(delegate), via="delegate"))


def _ending(result: Reply | Interruption) -> _Ending:
    if isinstance(result, Interruption):
        return _Ending(Fate.CANCELLED)
    if result.failure:
        return _Ending(Fate.FAILED, result.failure.error)
    if result.outcome is not Outcome.SUCCESS:
        return _Ending(Fate.INCOMPLETE)
    return _Ending(Fate.DEGRADED if result.is_degraded else Fate.ANSWERED)
