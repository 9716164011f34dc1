"""How agents worked: their turns, skills, routes and loops, and the runtime's waits."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from intentlang_ls.profiling.requests.attempts import Attempt
from intentlang_ls.profiling.requests.program_map import ProgramMap
from intentlang_ls.profiling.requests.replay import Replay
from intentlang_ls.profiling.requests.spool import Call
from intentlang_ls.profiling.statistics.correlation import Pairs
from intentlang_ls.profiling.statistics.incident_search import Timeline
from intentlang_ls.profiling.statistics.survival import Counts, Times
from intentlang_ls.profiling.statistics.tokens import TokenSums
from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.scenario.profile import MAX_TURNS

_MOST_WAITS = 10


def _weights() -> defaultdict[str, float]:
    return defaultdict(float)


@dataclass(slots=True)
class AgentRecord:
    """What the attempts of one agent show."""

    turns: Counts = field(default_factory=Counts)
    # The weight of each skill's calls in the attempts that answered, and their most in any attempt.
    skills: defaultdict[str, float] = field(default_factory=_weights)
    most_calls: Counter[str] = field(default_factory=Counter)
    # The failures of skills that the model read, and those that ended an attempt.
    errors_read: int = 0
    errors_raised: int = 0
    # The skill calls that followed another in their turn, and those that began before it ended.
    next_skills: int = 0
    overlapping_skills: int = 0
    tokens: TokenSums = field(default_factory=TokenSums)
    first_tokens: TokenSums = field(default_factory=TokenSums)
    # Over the calls in `tokens`, the weighted sum of the turns before each.
    earlier_turns: float = 0
    # The times of the first and the last turn of each attempt that took several, outside incidents.
    turn_times: Pairs = field(default_factory=Pairs)
    routes: defaultdict[str, float] = field(default_factory=_weights)
    routed: int = 0
    # The later hand-overs of a request, by its first delegate, and those that went to another.
    routed_again: Counter[str] = field(default_factory=Counter)
    rerouted: int = 0
    items: defaultdict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))


class AgentStatistics:
    """Sums up the attempts and the ways of one request after another."""

    def __init__(self, program: ProgramMap | None, timeline: Timeline) -> None:
        self._timeline = timeline
        self._agents = program.agents if program else {}
        self.records: defaultdict[str, AgentRecord] = defaultdict(AgentRecord)
        # The waits before the runtime's retries, by their number, and before an SDK's first.
        self.waits: defaultdict[int, Times] = defaultdict(Times)
        self.sdk_waits = Times()
        # By their agents, the times of the first turns of two attempts in a row, outside incidents.
        self._neighbours: defaultdict[tuple[str, str], Pairs] = defaultdict(Pairs)

    def add_request(self, attempts: list[Attempt], replay: Replay, weight: float) -> None:
        asked = [each for each in attempts if self._agents[each.agent].script is None]
        for attempt in asked:
            self._add_attempt(attempt, weight)
        for before, after in pairwise(asked):
            self._add_neighbours(before, after)
        for router, (first, *later) in replay.routes.items():
            record = self.records[router]
            record.routes[first] += weight
            record.routed += 1
            for delegate in later:
                record.routed_again[first] += 1
                record.rerouted += delegate != first
        for (agent, collection), (count, is_complete) in replay.items.items():
            counts = self.records[agent].items[collection]
            counts.add(min(count, MAX_ITEMS), weight, is_complete=is_complete)
        for retry, time in replay.waits:
            if retry <= _MOST_WAITS:
                self.waits[retry].add(max(time, 0), weight)

    def latency_correlation(self, agent: str) -> float:
        """Returns the share of the spread of an agent's times that comes from the request.

        An agent with one turn shows it only beside another. Their correlation is then the
        geometric mean of their shares.
        """
        if (own := self.records[agent].turn_times).count:
            return own.correlation
        beside = {
            second if first == agent else first: pairs
            for (first, second), pairs in self._neighbours.items()
            if agent in (first, second)
        }
        if not beside:
            return 0
        other = max(beside, key=lambda name: beside[name].count)
        shared, of_other = beside[other].correlation, self.records[other].turn_times.correlation
        return min(shared**2 / of_other, 1) if of_other else shared

    def _add_neighbours(self, before: Attempt, after: Attempt) -> None:
        first, second = before.calls[0], after.calls[0]
        is_pair = first.turn and second.turn and not (first.has_failed or second.own_error)
        if is_pair and self._timeline.number_at(first.start) is None:
            pairs = self._neighbours[before.agent, after.agent]
            pairs.add(first.duration or 0, second.duration or 0)

    def _add_attempt(self, attempt: Attempt, weight: float) -> None:
        record = self.records[attempt.agent]
        limit = self._agents[attempt.agent].max_turns.value
        ends_in_skill = attempt.calls[-1].is_skill
        is_out_of_turns = ends_in_skill and attempt.turns >= limit > 1
        needed = attempt.turns + (attempt.has_failed or is_out_of_turns)
        record.turns.add(min(max(needed, 1), MAX_TURNS), weight, is_complete=not attempt.has_failed)
        record.errors_read += attempt.errors_read
        record.errors_raised += attempt.failed_in_skill
        for wait in attempt.sdk_waits:
            self.sdk_waits.add(max(wait, 0), weight)
        first, last = attempt.calls[0], attempt.calls[-1]
        is_pair = first.turn and last.turn > 1 and not first.has_failed and not last.own_error
        if is_pair and self._timeline.number_at(first.start) is None:
            record.turn_times.add(first.duration or 0, last.duration or 0)
        skills: dict[str, int] = {}
        skill_before: Call | None = None
        for call in attempt.calls:
            if call.turn:
                call.is_followed = call.turn < needed and not call.has_failed
                skill_before = None
                if call.tokens:
                    record.tokens.add(call.tokens, weight)
                    record.earlier_turns += (call.turn - 1) * weight
                    if call.turn == 1:
                        record.first_tokens.add(call.tokens, weight)
                continue
            skills[call.target.name] = skills.get(call.target.name, 0) + 1
            if skill_before:
                record.next_skills += 1
                record.overlapping_skills += (
                    call.start < (skill_before.start + skill_before.end) / 2
                )
            skill_before = call
        for skill, count in skills.items():
            record.skills[skill] += 0 if attempt.has_failed else count * weight
            record.most_calls[skill] = max(record.most_calls[skill], min(count, MAX_ITEMS))
