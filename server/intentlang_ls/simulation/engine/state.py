"""The state of a run, of each request in it, and of each call chain in a request."""

from intentlang_ls.common.errors import UserError
from intentlang_ls.scenario.errors import ERRORS
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.limits import MAX_EVENTS
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.assumptions import LastingError
from intentlang_ls.simulation.endpoints import Endpoint, Endpoints, WeightedRoute
from intentlang_ls.simulation.engine.providers import Providers
from intentlang_ls.simulation.events import Detail, Event
from intentlang_ls.simulation.outcomes import Failure, FirstFailure, Reply, Response
from intentlang_ls.simulation.plan import AgentPlan, Located, Plan
from intentlang_ls.simulation.results import Charge, RequestResult
from intentlang_ls.simulation.series import TimeSeries
from intentlang_ls.simulation.turns import Course, Turns


class AttemptFailed(Exception):
    """Ends the present attempt, from however deep inside it."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class TooManyEvents(UserError):
    """A request would go on for longer than anybody would wait."""


class Run:
    """What all requests of one run share."""

    __slots__ = (
        "agents",
        "endpoints",
        "failed_compactions",
        "has_retried",
        "is_interruptible",
        "now",
        "plan",
        "providers",
        "scenario",
        "seed",
        "series",
    )

    def __init__(self, plan: Plan, scenario: Scenario, endpoints: Endpoints, seed: int) -> None:
        self.plan = plan
        self.scenario = scenario
        self.endpoints = endpoints
        self.seed = seed
        self.providers = Providers(scenario, seed)
        self.now = 0
        # Only the user and a pipeline's other steps stop work, so only they need its `BEGIN`.
        self.is_interruptible = scenario.abort_at is not None or bool(scenario.pipeline)
        # The agents that a request has come to.
        self.agents: set[str] = set()
        self.has_retried = False
        # For each agent, how many of its compactions have failed in a row.
        self.failed_compactions: dict[str, int] = {}
        self.series = TimeSeries(scenario.traffic.span) if scenario.traffic else None


class Request:
    """One request while it is under way. Without a list for its events, it only counts them."""

    __slots__ = (
        "attempts",
        "calls",
        "charges",
        "event_count",
        "events",
        "first_failure",
        "incidents",
        "model_calls",
        "number",
        "past_cut",
        "redrawn",
        "route_draws",
        "run",
        "started",
        "turn_draws",
    )

    def __init__(self, run: Run, number: int, events: list[Event] | None) -> None:
        self.run = run
        self.number = number
        self.events = events
        self.event_count = 0
        self.started = run.now
        self.attempts = 0
        self.model_calls = 0
        self.calls: dict[str, int] = {}
        # How many courses and routes have been drawn for each agent.
        self.turn_draws: dict[str, int] = {}
        self.route_draws: dict[str, int] = {}
        self.charges: list[Charge] = []
        self.first_failure: FirstFailure | None = None
        self.incidents: tuple[IncidentKind, ...] = ()
        self.past_cut: tuple[Target, ...] = ()
        self.redrawn: LastingError | None = None
        for kind in run.endpoints.incidents:
            if run.providers.is_during(kind, number, self.started):
                self.incidents += (kind,)

    def count_events(self, count: int) -> None:
        """Counts events towards the limit. Where none is kept, callers need not build them."""
        self.event_count += count
        if self.event_count > MAX_EVENTS:
            raise TooManyEvents(
                f"a request has met the limit of {MAX_EVENTS:,} events. Lower `max_retries`, or "
                "set `abort_at`."
            )

    def draw_course(self, agent: str, turns: Turns) -> Course:
        number = self.turn_draws.get(agent, 0)
        self.turn_draws[agent] = number + 1
        return self.run.providers.course(agent, turns, self.number, number)

    def draw_route(self, router: str, routes: list[WeightedRoute], reroutes: float) -> Located[str]:
        """Returns the request's own route, or by the chance of `reroutes` a new one."""
        number = 0
        if reroutes:
            number = self.route_draws.get(router, 0)
            self.route_draws[router] = number + 1
        return self.run.providers.route(router, routes, self.number, number, reroutes)

    def start_call(self, endpoint: Endpoint) -> Response:
        run, key = self.run, endpoint.target.key
        number = self.calls.get(key, 0)
        self.calls[key] = number + 1
        response = run.providers.respond(endpoint, run.now, self.number, self.started, number)
        if response.incident and response.incident not in self.incidents:
            self.incidents += (response.incident,)
        if run.series:
            present = run.series.at(run.now)
            present.calls += 1
            present.refused += response.is_refused
        return response

    def end_call(self, agent: str, endpoint: Endpoint, response: Response, *, is_cut: bool) -> None:
        """Frees the limits that a call held, and charges for it.

        A call is charged where it answers, stalls or is cut short. Other failures are free.
        """
        if self.run.plan.profile is None or response.is_refused:
            return
        if endpoint.limits:
            self.run.providers.release(endpoint)
        if response.is_past_cut and not is_cut and endpoint.target not in self.past_cut:
            self.past_cut += (endpoint.target,)
        if is_cut or response.error not in ERRORS:
            self.charges.append((agent, endpoint))

    def note_failure(self, agent: str, target: Target | None, error: str) -> None:
        if self.first_failure is None:
            self.first_failure = FirstFailure(agent, target, error)

    def result(self, reply: Reply) -> RequestResult:
        return RequestResult(
            self.run.seed,
            self.number,
            reply.outcome,
            reply.failure.error if reply.failure else None,
            reply.served_by,
            reply.is_degraded and reply.outcome is Outcome.SUCCESS,
            self.attempts,
            self.model_calls,
            self.run.now - self.started,
            self.calls,
            self.charges,
            self.first_failure,
            self.incidents,
            self.past_cut,
            is_endless=bool(reply.failure and reply.failure.is_endless),
            redrawn=self.redrawn if reply.outcome is Outcome.SUCCESS else None,
        )


class Chain:
    """One chain of fallbacks and hand-overs: a request to an agent, or a step of a pipeline."""

    __slots__ = ("_open", "fallbacks", "lasting", "request", "run", "step", "waiting")

    def __init__(self, request: Request, step: str = "") -> None:
        self.request = request
        self.run = request.run
        self.step = step
        # The agents on this chain that have not replied yet.
        self.waiting: set[str] = set()
        # How many of those are waiting for their fallback.
        self.fallbacks = 0
        # The lasting errors that have ended an attempt and still await an answer, by whom they hit.
        self.lasting: tuple[tuple[str, LastingError], ...] = ()
        self._open: Event | None = None

    def note_lasting(self, agent: str, failure: Failure) -> None:
        """Remembers a failure that ends an attempt, if a real retry would meet it again."""
        if failure.is_lasting and failure.target:
            self.lasting += ((agent, LastingError(failure.target, failure.error)),)

    def note_answer(self, agent: str, endpoint: Endpoint) -> None:
        """Marks the request if this call has answered where a lasting error should have recurred.

        Another agent's call of that target counts only if the profile gives it that error too.
        """
        for hit, lasting in self.lasting:
            if lasting.target == endpoint.target and (
                hit == agent or any(each.error == lasting.error for each in endpoint.errors)
            ):
                self.request.redrawn = self.request.redrawn or lasting

    def emit(self, agent: AgentPlan | None, detail: Detail) -> Event | None:
        """Counts an event, and records and returns it where the request is traced."""
        request = self.request
        request.count_events(1)
        if request.events is None:
            return None
        event = Event(self.run.now, request.number, self.step, agent, self._open, detail)
        request.events.append(event)
        return event

    def open(self, agent: AgentPlan, detail: Detail) -> None:
        """Emits an event that is the parent of all that follow, until it is closed."""
        self._open = self.emit(agent, detail)

    def close_beside(self, opening: Event, agent: AgentPlan, detail: Detail) -> None:
        """Closes an event that was emitted and not opened, as others may run beside it."""
        self._open = opening
        self.close(agent, detail)

    def close(self, agent: AgentPlan, detail: Detail) -> None:
        self.emit(agent, detail)
        self._open = self._open and self._open.parent
