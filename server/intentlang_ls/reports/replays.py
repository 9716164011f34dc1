"""Says how to run one request of a sample again, as keys and as flags."""

import shlex
from dataclasses import replace

from intentlang_ls.reports.types.forecasts import ExampleReport
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.choices import is_route_open
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.engine.providers import Providers
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.sample import Sample


class Replays:
    """Singles out the requests of one sample. A sample that `is_judged` has been steered."""

    def __init__(self, plan: Plan, scenario: Scenario, sample: Sample, *, is_judged: bool) -> None:
        self._scenario = scenario
        self._is_judged = is_judged
        self._endpoints = Endpoints(plan, scenario)
        self._mixed_routers = [
            agent
            for name, agent in plan.agents.items()
            if scenario.mixes_routes
            and name in sample.agents
            and is_route_open(agent, plan, scenario)
        ]

    def examples(self, degraded: RequestId | None, failed: RequestId | None) -> ExampleReport:
        return ExampleReport(
            degraded=self.keys(degraded) if degraded else None,
            failed=self.keys(failed) if failed else None,
        )

    def keys(self, request: RequestId) -> ReplayKeys:
        scenario = self._scenario
        keys = ReplayKeys(seed=request.seed, runs=1, trace=request.number)
        if self._is_judged:
            keys = replace(
                keys,
                route=dict(scenario.route) or None,
                assume=dict(scenario.assume) or None,
                as_judged=True,
            )
        if scenario.traffic:
            return keys
        if scenario.requests > 1:
            # The earlier requests of its run go their own ways, and only many runs mix the routes.
            return replace(keys, runs=None) if self._mixed_routers else keys
        if self._mixed_routers:
            keys = replace(keys, route={**scenario.route, **self._drawn_routes(request)})
        return replace(keys, trace=None)

    def _drawn_routes(self, request: RequestId) -> dict[str, str]:
        providers, routes = Providers(self._scenario, request.seed), self._endpoints.routes
        return {
            each.name: providers.route(each.name, routes(each), request.number).value
            for each in self._mixed_routers
        }


def replay_flags(keys: ReplayKeys) -> str:
    """Returns the flags to add to the command line of the forecast."""
    numbers = {"seed": keys.seed, "runs": keys.runs, "trace": keys.trace}
    flags = [(key, str(value)) for key, value in numbers.items() if value is not None]
    flags += (("route", f"{by}={to}") for by, to in (keys.route or {}).items())
    flags += (("assume", f"{x}={str(holds).lower()}") for x, holds in (keys.assume or {}).items())
    words = [f"--{key} {shlex.quote(value)}" for key, value in flags]
    return " ".join([*words, "--as-judged"] if keys.as_judged else words)
