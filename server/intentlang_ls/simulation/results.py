"""The result of one request, and of one run."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from intentlang_ls.model.agent import provider_of
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import Footprint, LastingError
from intentlang_ls.simulation.endpoints import Endpoint
from intentlang_ls.simulation.events import Event
from intentlang_ls.simulation.outcomes import FirstFailure
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.series import TimeSeries

# An agent, and what it has to pay for.
Charge = tuple[str, Endpoint]


@dataclass(slots=True)
class RequestResult:
    """How one request ended, and what it alone took."""

    seed: int
    number: int
    outcome: Outcome
    error: str | None
    served_by: str | None
    # Only a success can be degraded.
    is_degraded: bool
    attempts: int
    model_calls: int
    elapsed_ms: int
    # How often each thing was called, by its target's key. Refused calls count.
    calls: dict[str, int]
    # It is empty without a profile.
    charges: list[Charge] = field(compare=False)
    first_failure: FirstFailure | None
    # The kinds of incident that it came during, or ran into.
    incidents: tuple[IncidentKind, ...] = ()
    # What it waited for, to the end, for longer than the logs ever did.
    past_cut: tuple[Target, ...] = ()
    # Whether its caller would wait for ever. `elapsed_ms` then ends with the call that hangs.
    is_endless: bool = False
    # The first lasting error that a retry got past, if the request was then answered.
    redrawn: LastingError | None = None

    @property
    def id(self) -> RequestId:
        return RequestId(self.seed, self.number)

    @property
    def cost(self) -> int:
        """The nanodollars of the calls that have a price."""
        return sum(endpoint.cost or 0 for _, endpoint in self.charges)


def calls_of(target: Target, calls: Mapping[str, int]) -> int:
    """Returns how many of the calls went to a target. A provider's are those of its models."""
    if target.kind is not TargetKind.PROVIDER:
        return calls.get(target.key, 0)
    models = (
        (key.removeprefix("model:"), count)
        for key, count in calls.items()
        if key.startswith("model:")
    )
    return sum(count for model, count in models if provider_of(model) == target.name)


@dataclass(slots=True)
class RunResult:
    """How each request of a run ended. The counts and the time are those of all together."""

    seed: int
    # Of traffic, only a request that is traced is kept.
    requests: list[RequestResult]
    # How often each of the scenario's faults fired.
    fired: list[int]
    # Empty unless the run was traced.
    events: list[Event]
    series: TimeSeries | None = None
    # The agents that a request came to.
    agents: Set[str] = frozenset()
    has_retried: bool = False

    @property
    def footprint(self) -> Footprint:
        calls = {key for request in self.requests for key in request.calls}
        charged = (endpoint for request in self.requests for _, endpoint in request.charges)
        unpriced = {each.target for each in charged if each.cost is None}
        return Footprint(self.agents, calls, unpriced, self.has_retried)

    @property
    def last(self) -> RequestResult:
        return self.requests[-1]

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(request.outcome for request in self.requests)

    @property
    def attempts(self) -> int:
        return sum(request.attempts for request in self.requests)

    @property
    def model_calls(self) -> int:
        return sum(request.model_calls for request in self.requests)

    @property
    def is_endless(self) -> bool:
        return any(request.is_endless for request in self.requests)

    @property
    def elapsed_ms(self) -> int:
        return sum(request.elapsed_ms for request in self.requests)
