"""Finds what is assumed of which calls fail, and of what cures them."""

from collections.abc import Iterator

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import code, quoted, shorten
from intentlang_ls.model.agent import is_provider_guessed, provider_of
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import Assumption, LastingError, Quantity
from intentlang_ls.simulation.gaps.usage import Usage


def find_no_profile(usage: Usage) -> Iterator[Assumption]:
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


def find_lasting_errors(usage: Usage) -> Iterator[Assumption]:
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


def find_answer_checks(usage: Usage) -> Iterator[Assumption]:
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


def find_providers(usage: Usage) -> Iterator[Assumption]:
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


def find_error_classes(usage: Usage) -> Iterator[Assumption]:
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
