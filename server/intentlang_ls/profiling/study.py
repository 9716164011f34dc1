"""Reads the sorted calls of the logs request by request, and gathers all statistics of them."""

from collections import defaultdict
from collections.abc import Iterator

from intentlang_ls.profiling.requests.attempts import AttemptSplitter
from intentlang_ls.profiling.requests.attribution import Attribution
from intentlang_ls.profiling.requests.hidden_failures import fail_rejected_answers, hung_calls
from intentlang_ls.profiling.requests.program_map import ProgramMap
from intentlang_ls.profiling.requests.replay import Replay
from intentlang_ls.profiling.requests.sdk_retries import sdk_retries
from intentlang_ls.profiling.requests.spool import Call, LoggedRequest, Spool
from intentlang_ls.profiling.requests.steps import Work, as_steps
from intentlang_ls.profiling.statistics.agents import AgentStatistics
from intentlang_ls.profiling.statistics.answers import LoggedAnswers
from intentlang_ls.profiling.statistics.incident_search import find_incidents
from intentlang_ls.profiling.statistics.targets import TargetStatistics
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.plan import Plan

# Where no deadline is known, a timeout is one's work if it took this many times the mean answer.
_LONG = 2


class Study:
    """All that the calls show. Without a plan, that is only how models and skills behaved."""

    def __init__(self, spool: Spool, plan: Plan | None) -> None:
        program = ProgramMap(plan) if plan and _ties_calls(spool, plan) else None
        self.program = program
        if program and spool.framed_agents:
            spool.add_restored(_hung_calls(spool, program))
        timeline = find_incidents(spool)
        self.targets = TargetStatistics(timeline)
        self.agents = AgentStatistics(program, timeline)
        # By the agent that the requests were sent to.
        self.answers: defaultdict[str, LoggedAnswers] = defaultdict(LoggedAnswers)
        self.sdk_retries: dict[str, int] = {}
        # The requests with a call of which the agent is not known.
        self.unplaced = 0
        self._long_times = _long_times(spool)
        for request in self._placed(spool, program) if program else self._unplaced(spool):
            if request.calls:
                self.targets.add_request(request.calls)
        self.targets.settle()

    def _placed(self, spool: Spool, program: ProgramMap) -> Iterator[LoggedRequest]:
        """Yields each request, after reading it against the program."""
        attribution = Attribution(program, spool.named_agents, spool.framed_agents)
        failing = spool.requests(with_failures_only=True)
        self.sdk_retries = sdk_retries(
            (x for y in failing for x in attribution.errands(y)), program
        )
        splitter = AttemptSplitter(program, self.sdk_retries)
        for request in spool.requests():
            errands = attribution.errands(request) if request.key else []
            for errand in errands:
                fail_rejected_answers(errand, program)
            for work in as_steps(program, [Work(x, splitter.attempts(x)) for x in errands]):
                self._add_work(work, program)
            if not errands and request.calls:
                self.unplaced += 1
                self._guess_cuts(request.calls)
            yield request

    def _unplaced(self, spool: Spool) -> Iterator[LoggedRequest]:
        for request in spool.requests():
            self._guess_cuts(request.calls)
            yield request

    def _add_work(self, work: Work, program: ProgramMap) -> None:
        errand, attempts = work
        weight = errand.calls[0].weight if errand.calls else errand.stays[0].weight
        replay = Replay(program, errand, attempts)
        self.agents.add_request(attempts, replay, weight)
        self.answers[errand.agent].add(errand, replay, weight)
        for call in errand.calls:
            # In a profile, `timeout` is a hang until the deadline. This call gave up before that.
            if call.error == "timeout" and not call.is_cut and call.duration is not None:
                call.error = "network"

    def _guess_cuts(self, calls: list[Call]) -> None:
        for call in calls:
            if call.error == "timeout" and call.duration and call.target in self._long_times:
                call.is_cut = call.duration > self._long_times[call.target]


def _hung_calls(spool: Spool, program: ProgramMap) -> Iterator[tuple[bytes, Call]]:
    attribution = Attribution(program, spool.named_agents, spool.framed_agents)
    for request in spool.requests(with_failures_only=True):
        for errand in attribution.errands(request):
            yield from ((request.key, call) for call in hung_calls(errand, program))


def _long_times(spool: Spool) -> dict[Target, float]:
    times: dict[Target, float] = {}
    for series in spool.series:
        if (target := series.target) and (mean := series.mean_answer_time) is not None:
            times[target] = max(_LONG * mean, times.get(target, 0))
    return times


def _ties_calls(spool: Spool, plan: Plan) -> bool:
    """Returns whether the logs tell which calls belong together.

    Where each call has an id of its own, that is so only of a program without skills or hand-overs.
    """
    makes_several = (x.successors or x.called_skills for x in plan.agents.values())
    return spool.has_shared_requests() or not any(makes_several)
