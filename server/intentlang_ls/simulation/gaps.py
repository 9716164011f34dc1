"""Finds what a dry run has had to assume.

To record another kind of assumption, write a function that yields it, and add that to `_FINDERS`.
Every report then shows it, and every verdict that it affects is undecided.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import code, listed, quoted, shorten
from intentlang_ls.model.agent import is_provider_guessed, provider_of
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import Assumption, Footprint, LastingError, Quantity
from intentlang_ls.simulation.choices import decided_by_input, is_route_open, open_conditions
from intentlang_ls.simulation.endpoints import Endpoint, Endpoints
from intentlang_ls.simulation.events import LoopEntered
from intentlang_ls.simulation.loops import CountSource
from intentlang_ls.simulation.plan import AgentPlan, Plan
from intentlang_ls.simulation.steering import longest_course

NO_LIMITS = "No `limit` of a profile applies, so these requests do not compete with each other."

_MOST_NAMED = 12
_LATENCY_KEYS = {TargetKind.MODEL: "model_latency", TargetKind.SKILL: "tool_latency"}
_PLACEHOLDER_EFFECTS = {
    "latency": Quantity.TIME,
    "errors": Quantity.ANSWERS | Quantity.REPEATS,
    "down": Quantity.ANSWERS | Quantity.TIME,
    "limit": Quantity.ANSWERS | Quantity.TIME,
    "tokens": Quantity.COST,
    "price": Quantity.COST,
}


@dataclass(frozen=True)
class Usage:
    """The part of a plan that some requests have used. Without a footprint, that is all of it."""

    plan: Plan
    scenario: Scenario
    footprint: Footprint | None

    @cached_property
    def agents(self) -> list[AgentPlan]:
        agents, footprint = self.plan.agents.values(), self.footprint
        return [each for each in agents if footprint is None or each.name in footprint.agents]

    @cached_property
    def known(self) -> Endpoints:
        return Endpoints(self.plan, self.scenario)

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        """The models and skills that were called."""
        known = self.known
        models = (model for agent in self.agents for model in known.models(agent.name))
        skills = map(known.skill, self.plan.tool_timeouts)
        return [each for each in (*models, *skills) if self.has_called(each.target)]

    def has_called(self, target: Target) -> bool:
        return self.footprint is None or target.key in self.footprint.calls

    def states(self, key: str) -> bool:
        """Returns whether the scenario gives this key, even with its default value."""
        return key in given_keys(self.scenario)

    @property
    def effect_of_failures(self) -> Quantity:
        """What more failures than were drawn would change."""
        repeats = any(x.retries or x.falls_back_to or x.called_models[1:] for x in self.agents)
        return Quantity.ANSWERS | Quantity.REPEATS if repeats else Quantity.ANSWERS

    @property
    def profile_name(self) -> str:
        path = self.plan.profile.path if self.plan.profile else None
        return shorten(path.name) if path else "a `profile`"


def assumptions_of(
    plan: Plan, scenario: Scenario, footprint: Footprint | None = None
) -> list[Assumption]:
    """Returns the assumptions that requests with this footprint have used, or that any may use."""
    usage = Usage(plan, scenario, footprint)
    return [each for find in _FINDERS for each in find(usage)]


def missing_prices(plan: Plan, scenario: Scenario) -> Assumption | None:
    """Returns what the profile leaves unpriced of all that any request may call."""
    return next(_prices(Usage(plan, scenario, None)), None)


def _latencies(usage: Usage) -> Iterator[Assumption]:
    unknown = defaultdict(list)
    for each in usage.endpoints:
        if each.is_latency_assumed and "latency" not in each.placeholders:
            unknown[_LATENCY_KEYS[each.target.kind], each.latency].append(each.target)
    for (key, latency), targets in unknown.items():
        if usage.states(key) and not usage.plan.profile:
            continue
        names, time = _names(targets), format_duration(latency)
        yield Assumption(
            kind="latency",
            targets=names,
            statement=f"The profile has no latency for {_few(names)}, so {time} is assumed."
            if usage.plan.profile
            else f"A {targets[0].kind} call is assumed to take {time}.",
            remedy=f"Write a `latency` under {_headers(targets)} in {usage.profile_name}, "
            f"or {code(key)} in the scenario.",
            affects=Quantity.NOTHING if usage.states(key) else Quantity.TIME,
        )


def _error_rates(usage: Usage) -> Iterator[Assumption]:
    targets = [
        each.target
        for each in usage.endpoints
        if not each.has_failure_rate
        and "errors" not in each.placeholders
        and not any(_always_fails(fault) for _, fault in each.faults)
    ]
    if usage.plan.profile and (names := _names(targets)):
        yield Assumption(
            kind="errors",
            targets=names,
            statement=f"The profile has no `errors` for {_few(names)}, so none are assumed.",
            remedy=f"Write `errors` under {_headers(targets)} in {usage.profile_name}; "
            "`errors = {}` says that it never fails.",
            affects=usage.effect_of_failures,
        )


def _always_fails(fault: Fault) -> bool:
    is_limited = fault.times or fault.start or fault.until or fault.rate not in (None, 1)
    return bool(fault.effect.error) and not is_limited


def _prices(usage: Usage) -> Iterator[Assumption]:
    if usage.plan.profile is None:
        return
    unpriced: Iterable[Target] = (each.target for each in usage.endpoints if each.cost is None)
    if usage.footprint:
        unpriced = sorted(usage.footprint.unpriced, key=str)
    marked = {each.target for each in usage.endpoints if each.placeholders & {"tokens", "price"}}
    targets = [each for each in unpriced if each not in marked]
    if names := _names(targets):
        yield Assumption(
            kind="price",
            targets=names,
            statement=f"The cost leaves out {_few(names)}, for want of a price or tokens in the "
            "profile.",
            remedy=f"Write a `price` under {_headers(targets)} in {usage.profile_name}, "
            "and for a model its `tokens`.",
            affects=Quantity.COST,
        )


def _placeholders(usage: Usage) -> Iterator[Assumption]:
    for key, affects in _PLACEHOLDER_EFFECTS.items():
        names = _names(
            each.target
            for each in usage.endpoints
            if key in each.placeholders
            and not (
                key == "latency"
                and each.is_latency_assumed
                and usage.states(_LATENCY_KEYS[each.target.kind])
            )
        )
        if names:
            yield Assumption(
                kind="placeholder",
                targets=names,
                statement=f"The profile has only a PLACEHOLDER as {code(key)} of {_few(names)}.",
                remedy=f"Write the real figure in {usage.profile_name}, and delete the comment "
                "that marks it.",
                affects=affects,
            )


def _no_profile(usage: Usage) -> Iterator[Assumption]:
    models = (each for each in usage.endpoints if each.target.kind is TargetKind.MODEL)
    if usage.plan.profile or (usage.footprint and any(each.refusal for each in models)):
        return
    targets = {target for agent in usage.plan.agents.values() for target in agent.targets()}
    if not any(fault.on in targets for fault in usage.scenario.faults):
        yield Assumption(
            kind="no-failures",
            statement="Nothing can fail, since there is no profile and no fault on any call.",
            remedy="Give the scenario a `profile` with `errors`, or a `fault`.",
            # One healthy request says nothing of retries, and claims nothing of them.
            affects=usage.effect_of_failures
            if usage.scenario.expected_requests > 1
            else Quantity.ANSWERS,
        )


def _routes(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        if is_route_open(agent, usage.plan, usage.scenario):
            name, target = quoted(agent.name), Target(TargetKind.AGENT, agent.name)
            share = (
                "each of its delegates equally often"
                if usage.scenario.mixes_routes
                else f"its first delegate, {quoted(agent.hand_overs[0])}"
            )
            yield Assumption(
                kind="route",
                targets=(str(target),),
                statement=f"The router {name} is assumed to hand over to {share}.",
                remedy=f"Write `route` in the scenario, or `routes` under {_headers([target])} in "
                f"{usage.profile_name}.",
                affects=Quantity.EVERYTHING,
            )


def _unweighted_routes(usage: Usage) -> Iterator[Assumption]:
    """Finds the delegates that `routes` leaves out, such as one added since it was measured."""
    tables = usage.plan.profile.agent if usage.plan.profile else {}
    for agent in usage.agents:
        weights = (tables[agent.name].routes if agent.name in tables else None) or {}
        # A single name says, as `route` does, that every request goes there.
        if len(weights) < 2 or not agent.is_router or agent.name in usage.scenario.route:
            continue
        if missing := [quoted(x) for x in dict.fromkeys(agent.hand_overs) if x not in weights]:
            target = Target(TargetKind.AGENT, agent.name)
            yield Assumption(
                kind="route",
                targets=(str(target),),
                statement=f"The `routes` of {quoted(agent.name)} have no weight for "
                f"{_few(missing)}, so no request is assumed to go there.",
                remedy=f"Add the weight under {_headers([target])} in {usage.profile_name}; "
                "0 says that none does.",
                affects=Quantity.EVERYTHING,
            )


def _step_inputs(usage: Usage) -> Iterator[Assumption]:
    """Finds the agents that read the scenario's `input`, though their step gets another."""
    plan, scenario = usage.plan, usage.scenario
    pipeline = plan.pipelines.get(scenario.pipeline)
    if pipeline is None or scenario.stated_input is None or not usage.agents:
        return
    starts = (step.agent for layer in pipeline.layers for step in layer if not step.gets_request)
    reached = set(reachable(starts, lambda name: plan.agents[name].successors))
    for agent in (each for each in usage.agents if each.name in reached):
        for text in dict.fromkeys(decided_by_input(agent, plan, scenario)):
            yield Assumption(
                kind="step-input",
                targets=(f"agent:{agent.name}",),
                statement=f"In {quoted(agent.name)}, {code(text)} is assumed to read the "
                "scenario's `input`, though its step gets another.",
                remedy="Set a condition in the scenario's `assume`, and a count in its `items`.",
                affects=Quantity.EVERYTHING,
            )


def _capacity(usage: Usage) -> Iterator[Assumption]:
    """No table can say "no limit", so leaving `limit` out says it, and no verdict waits."""
    dependencies = Endpoints(usage.plan, usage.scenario).dependencies()
    if usage.scenario.traffic and not any(each.limits for each in dependencies):
        yield Assumption(
            kind="limit",
            statement=NO_LIMITS,
            remedy=f"Write each provider's `limit` in {usage.profile_name}.",
            affects=Quantity.NOTHING,
        )


def _conditions(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        for text, holds in dict(open_conditions(agent, usage.plan, usage.scenario)).items():
            yield Assumption(
                kind="condition",
                targets=(f"agent:{agent.name}",),
                statement=f"The condition {code(text)} cannot be decided, and is taken as "
                f"{str(holds).lower()}.",
                remedy="Set it in the scenario's `assume`, or give an `input` that decides it.",
                affects=Quantity.EVERYTHING,
            )


def _loops(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        course = longest_course(agent, usage.scenario, usage.plan.profile)
        entered = (each for each in course if isinstance(each, LoopEntered))
        uncounted = (x.loop.collection for x in entered if x.items.source is CountSource.ASSUMED)
        for collection in dict.fromkeys(uncounted):
            effort = Quantity.TIME | Quantity.COST | Quantity.CALLS
            # Each item is another chance to fail.
            can_fail = any(
                each.faults or each.errors or each.limits or each.incidents
                for each in usage.endpoints
            )
            target = Target(TargetKind.AGENT, agent.name)
            yield Assumption(
                kind="items",
                targets=(str(target),),
                statement=f"The `for each` over {code(collection)} is assumed to have one item.",
                remedy="Give the scenario an `input` that it can be counted from, or write its "
                f"count in `items`: in the scenario, or under {_headers([target])} in "
                f"{usage.profile_name}.",
                affects=Quantity.EVERYTHING if can_fail else effort,
            )


def _strategies(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        target = Target(TargetKind.AGENT, agent.name)
        if _has_own_strategy(agent) and not usage.known.turns(agent.name).is_given:
            yield Assumption(
                kind="strategy",
                targets=(str(target),),
                statement=f"The agent {quoted(agent.name)} has the strategy "
                f"{quoted(agent.strategy.value)}, and is assumed to make no more calls than "
                'under "react".',
                remedy=f"Write its `turns` under {_headers([target])} in {usage.profile_name}, "
                "or measure them with `intentlang profile`.",
                affects=Quantity.TIME | Quantity.COST | Quantity.CALLS,
            )


def _has_own_strategy(agent: AgentPlan) -> bool:
    return bool(agent.called_models) and agent.strategy.value != "react"


def _turns(usage: Usage) -> Iterator[Assumption]:
    """Two calls are how "react" is modelled, so a verdict waits only where they are marked."""
    marked, targets = [], []
    for agent in usage.agents:
        turns, target = usage.known.turns(agent.name), Target(TargetKind.AGENT, agent.name)
        if turns.is_placeholder:
            marked.append(target)
        elif turns.is_assumed and not _has_own_strategy(agent):
            targets.append(target)
    if names := _names(marked):
        yield Assumption(
            kind="placeholder",
            targets=names,
            statement=f"The profile has only a PLACEHOLDER as `turns` of {_few(names)}.",
            remedy="Measure them from logs that tie calls to requests and agents, or write the "
            f"real figure in {usage.profile_name} and delete the comment that marks it.",
            affects=Quantity.TIME | Quantity.COST | Quantity.CALLS,
        )
    if names := _names(targets):
        yield Assumption(
            kind="turns",
            targets=names,
            statement=f"The profile has no `turns` for {_few(names)}, so two model calls are "
            "assumed: one before the skills, and one after.",
            remedy=f"Write `turns` under {_headers(targets)} in {usage.profile_name}, or measure "
            "them with `intentlang profile`.",
            affects=Quantity.NOTHING,
        )


def _token_limits(usage: Usage) -> Iterator[Assumption]:
    targets = [
        each.target
        for each in usage.endpoints
        if not each.has_tokens and any(shared.limit.counts_tokens for shared in each.limits)
    ]
    if names := _names(targets):
        yield Assumption(
            kind="tokens",
            targets=names,
            statement=f"The profile has no `tokens` for {_few(names)}, so none are assumed to "
            "count towards the `limit`.",
            remedy=f"Write `tokens` under {_headers(targets)} in {usage.profile_name}.",
            affects=usage.effect_of_failures | Quantity.TIME,
        )


def _tails(usage: Usage) -> Iterator[Assumption]:
    """Finds the calls that a timeout has let run for longer than the logs ever waited."""
    past_cut = usage.footprint.past_cut if usage.footprint else {}
    if names := _names(past_cut):
        share = sum(past_cut.values())
        yield Assumption(
            kind="tail",
            targets=names,
            statement=f"Some calls of {_few(names)} run for longer than the logs ever waited, and "
            "are assumed to end as the slope of the known tail suggests.",
            remedy="Measure the profile again under the longer `timeout`, or write the slowest "
            f"percentiles in place of the latency's `cut` in {usage.profile_name}.",
            affects=Quantity.ANSWERS | Quantity.TIME,
            reach={Quantity.ANSWERS: share, Quantity.TIME: share},
        )


def _lasting_errors(usage: Usage) -> Iterator[Assumption]:
    """Finds the errors that a retry has got past only because each call draws them anew."""
    affects = Quantity.ANSWERS | Quantity.TIME | Quantity.REPEATS
    shares = usage.footprint.redrawn if usage.footprint else {}
    for lasting in sorted(shares if usage.footprint else set(_retried_in_vain(usage)), key=str):
        name, error = shorten(str(lasting.target)), code(lasting.error)
        yield Assumption(
            kind="lasting-error",
            targets=(str(lasting.target),),
            statement=f"Calling {name} again is assumed to cure {error}, though that class of "
            "error is not retryable.",
            remedy=f"If a retry really cures it, write `unavailable` in place of {error} in "
            f"{usage.profile_name}. If not, mend its cause, or give the agent a fallback that "
            f"does without {name}.",
            affects=affects,
            reach={affects: shares[lasting]} if shares else {},
        )


def _retried_in_vain(usage: Usage) -> Iterator[LastingError]:
    """Yields the lasting errors of all that an agent's retries may call again."""
    if usage.plan.profile is None or usage.scenario.runtime is RuntimeName.GUARDED:
        return
    agents = usage.plan.agents
    retrying = (each.name for each in usage.agents if each.retries)
    for name in reachable(retrying, lambda name: agents[name].successors):
        skills = agents[name].called_skills
        for each in (*usage.known.models(name), *map(usage.known.skill, skills)):
            yield from (LastingError(each.target, x.error) for x in each.errors if x.is_lasting)


def _undrawn_incidents(usage: Usage) -> Iterator[Assumption]:
    undrawn = usage.footprint.undrawn if usage.footprint else {}
    for kind, reach in undrawn.items():
        names = _names(kind.targets)
        yield Assumption(
            kind="incident",
            targets=names,
            statement=f"The traffic met fewer of the profile's incidents of {_few(names)} than "
            "their `share`, and the rest are assumed to do no harm.",
            remedy="Give the scenario more `runs` or longer traffic. To see one incident under "
            "load, write it as a fault with `from` and `until`.",
            affects=Quantity.ANSWERS | Quantity.FULLNESS | Quantity.REPEATS | Quantity.TIME,
            reach=reach,
        )


def _backtests(usage: Usage) -> Iterator[Assumption]:
    backtests = usage.plan.profile.backtests if usage.plan.profile else {}
    for agent in usage.agents:
        if (backtest := backtests.get(agent.name)) and backtest.disagrees:
            name, figures = quoted(agent.name), listed(map(code, backtest.disagrees), "and")
            cause = f" The likely cause: {backtest.cause}." if backtest.cause else ""
            yield Assumption(
                kind="backtest",
                targets=(f"agent:{agent.name}",),
                statement=f"The profile is assumed to hold for {name}, though its backtest "
                f"disagrees with the logs on {figures}.{cause}",
                remedy="Mend that and measure again."
                if backtest.accepted
                else "Mend that and measure again, or write `accepted = true` under "
                f"{code(f'[backtest.{name}]')} in {usage.profile_name}.",
                affects=Quantity.NOTHING if backtest.accepted else Quantity.EVERYTHING,
            )


def _calm_logs(usage: Usage) -> Iterator[Assumption]:
    """The errors were measured, which is all that a verdict asks for."""
    profile = usage.plan.profile
    if profile is None or profile.incidents or usage.scenario.faults:
        return
    tested = [profile.backtests[x.name] for x in usage.agents if x.name in profile.backtests]
    if tested and not any(each.outages for each in usage.endpoints):
        requests = max(each.requests for each in tested)
        yield Assumption(
            kind="no-incident",
            statement=f"The {requests:,} logged requests met no incident, so no outage is assumed "
            "to outlast a retry.",
            remedy="Play an outage as a `fault`, or write a provider's `down` in "
            f"{usage.profile_name}.",
            affects=Quantity.NOTHING,
        )


def _answer_checks(usage: Usage) -> Iterator[Assumption]:
    if usage.plan.profile is None:
        return
    faulted = {fault.on for fault in usage.scenario.faults}
    for agent in usage.agents:
        target = Target(TargetKind.OUTPUT, agent.name)
        is_checked = agent.regenerations and agent.called_models and not agent.delegates
        if is_checked and target not in faulted:
            yield Assumption(
                kind="validation",
                targets=(str(target),),
                statement=f"Each answer of {quoted(agent.name)} is assumed to pass its `validate`.",
                remedy=f"Give the scenario a fault on {quoted(str(target))} with the `rate` of "
                "rejected answers, which may be 0 with `may_miss`.",
                affects=Quantity.EVERYTHING,
            )


def _compactions(usage: Usage) -> Iterator[Assumption]:
    faulted = {fault.on for fault in usage.scenario.faults}
    for agent in usage.agents if usage.footprint else ():
        target = Target(TargetKind.COMPACTION, agent.name)
        if not usage.has_called(target):
            continue
        subject = f"A compaction of {quoted(agent.name)}"
        if not usage.states("model_latency"):
            time = format_duration(usage.scenario.model_latency)
            yield Assumption(
                kind="latency",
                targets=(str(target),),
                statement=f"{subject} is assumed to take {time}.",
                remedy="Write `model_latency` in the scenario.",
                affects=Quantity.TIME,
            )
        if usage.plan.profile and target not in faulted:
            yield Assumption(
                kind="errors",
                targets=(str(target),),
                statement=f"{subject} is assumed never to fail.",
                remedy=f"Give the scenario a fault on {quoted(str(target))} with its `rate`, "
                "which may be 0 with `may_miss`.",
                affects=Quantity.ANSWERS,
            )


def _stand_ins_of_stop_gaps(usage: Usage) -> Iterator[Assumption]:
    """Finds the fallback of a stop-gap that is asked directly, whose answer counts as full."""
    stop_gaps, used = usage.scenario.degraded or (), {each.name for each in usage.agents}
    asked = {name for each in usage.plan.subjects for name in usage.plan.entry_agents(each)}
    asked.update(name for agent in usage.agents for name in agent.hand_overs)
    for agent in usage.agents:
        fallback = agent.falls_back_to
        is_unlisted = fallback in used and fallback not in stop_gaps
        if agent.name in stop_gaps and agent.name in asked and is_unlisted:
            yield Assumption(
                kind="stop-gap",
                targets=(f"agent:{fallback}",),
                statement=f"The answer of {quoted(fallback)} is assumed to be full, though it "
                f"stands in for the stop-gap {quoted(agent.name)}.",
                remedy="Add it to the scenario's `degraded`.",
                affects=Quantity.FULLNESS,
            )


def _providers(usage: Usage) -> Iterator[Assumption]:
    """Finds the models that escape a provider's fault only by a guess at their own provider."""
    faulted = {x.on.name for x in usage.scenario.faults if x.on.kind is TargetKind.PROVIDER}
    for model in dict.fromkeys(each.target for each in usage.endpoints):
        is_guessed = model.kind is TargetKind.MODEL and is_provider_guessed(model.name)
        has_own_client = usage.scenario.runtime is not RuntimeName.AGENTSPEC
        if is_guessed and has_own_client and faulted - {provider_of(model.name)}:
            yield Assumption(
                kind="provider",
                targets=(str(model),),
                statement=f"The provider of {shorten(str(model))} is assumed to be "
                f"{provider_of(model.name)}.",
                remedy="Write the model as PROVIDER/MODEL in the program.",
                affects=Quantity.EVERYTHING,
            )


def _clients(usage: Usage) -> Iterator[Assumption]:
    client = usage.plan.program.client
    is_used = any(each.target.kind is TargetKind.MODEL for each in usage.endpoints)
    if usage.scenario.runtime is RuntimeName.AGENTSPEC and client and client.is_guessed and is_used:
        yield Assumption(
            kind="provider",
            targets=(f"agent:{client.agent}",),
            statement=f"AgentSpec is assumed to send every call to {client.provider}. Its "
            f"variables choose, since {quoted(client.agent)} sorts first and names no provider.",
            remedy=f"Give {quoted(client.agent)} one `model`, written as PROVIDER/MODEL.",
            affects=Quantity.EVERYTHING,
        )


def _offered_skills(usage: Usage) -> Iterator[Assumption]:
    """A model's choice of skills is always a guess, so no verdict waits for this one."""
    is_relevant = usage.scenario.runtime is RuntimeName.AGENTSPEC and usage.plan.tool_timeouts
    if is_relevant and any(each.called_models for each in usage.agents):
        yield Assumption(
            kind="offered-skills",
            statement="AgentSpec offers every skill to every agent, whose model is assumed to ask "
            "only for those that it `uses`.",
            remedy="Keep a skill that an agent must not call in a program of its own.",
            affects=Quantity.NOTHING,
        )


def _mcp_uses(usage: Usage) -> Iterator[Assumption]:
    """AgentSpec's source registers an MCP tool as SERVER/TOOL, where `use skill` does not look."""
    agents = usage.agents if usage.scenario.runtime is RuntimeName.AGENTSPEC else ()
    used = (x.name for agent in agents for x in walk_script(agent.script or (), "use"))
    targets = (Target(TargetKind.SKILL, x) for x in used if usage.plan.program.skills[x].is_mcp)
    if names := _names(filter(usage.has_called, targets)):
        yield Assumption(
            kind="mcp",
            targets=names,
            statement=f"`use skill` is assumed to reach the MCP tool of {_few(names)}. By its "
            "source, AgentSpec asks the agent's model instead.",
            remedy="Give the skill a `tool http`, or let the model call it with `uses skill`.",
            affects=Quantity.EVERYTHING,
        )


def _error_classes(usage: Usage) -> Iterator[Assumption]:
    for fault in usage.scenario.faults:
        if fault.effect.is_guess:
            # The documented runtime treats all classes of error alike.
            matters = usage.scenario.runtime is not RuntimeName.DOCUMENTED
            yield Assumption(
                kind="error-class",
                targets=(str(fault.on),),
                statement=f"The message {quoted(fault.message)} has no known cause, and is assumed "
                f"to be {code(fault.effect.error)}.",
                remedy="Give the fault an `error` in place of its `message`.",
                affects=Quantity.EVERYTHING if matters else Quantity.NOTHING,
            )


def _step_conditions(usage: Usage) -> Iterator[Assumption]:
    for pipeline in usage.plan.pipelines.values():
        steps = [quoted(x.name) for layer in pipeline.layers for x in layer if x.has_condition]
        if steps:
            yield Assumption(
                kind="step-condition",
                targets=(f"pipeline:{pipeline.name}",),
                statement=f"The `when` of {_few(steps)} is assumed to hold.",
                remedy="Nothing needs to be written: a step that is skipped only spares its calls.",
                affects=Quantity.NOTHING,
            )


def _waits(usage: Usage) -> Iterator[Assumption]:
    """The waits are part of the runtime that is modelled, so no verdict waits for them."""
    is_known = usage.states("backoff") or (usage.plan.profile and usage.plan.profile.waits)
    if usage.footprint and usage.footprint.has_retried and not is_known:
        first = format_duration(usage.scenario.backoff)
        yield Assumption(
            kind="backoff",
            statement=f"The runtime is assumed to wait {first} before its first retry.",
            remedy="Write your runtime's `backoff` and `backoff_factor` in the scenario.",
            affects=Quantity.NOTHING,
        )


_FINDERS: tuple[Callable[[Usage], Iterable[Assumption]], ...] = (
    _backtests,
    _placeholders,
    _latencies,
    _error_rates,
    _prices,
    _no_profile,
    _routes,
    _unweighted_routes,
    _step_inputs,
    _capacity,
    _conditions,
    _loops,
    _strategies,
    _turns,
    _token_limits,
    _tails,
    _lasting_errors,
    _undrawn_incidents,
    _calm_logs,
    _answer_checks,
    _compactions,
    _stand_ins_of_stop_gaps,
    _providers,
    _clients,
    _offered_skills,
    _mcp_uses,
    _error_classes,
    _step_conditions,
    _waits,
)


def _names(targets: Iterable[Target]) -> tuple[str, ...]:
    return tuple(sorted(map(str, dict.fromkeys(targets))))


def _headers(targets: Iterable[Target]) -> str:
    """Lists the headers of the profile's tables for these targets."""
    return _few([code(f"[{x.kind.names}.{quoted(x.name)}]") for x in dict.fromkeys(targets)])


def _few(names: Iterable[str]) -> str:
    """Lists the first names, and counts the rest."""
    every = list(names)
    more = [f"{len(every) - _MOST_NAMED:,} more"] if len(every) > _MOST_NAMED else []
    return listed([*map(shorten, every[:_MOST_NAMED]), *more], "and")
