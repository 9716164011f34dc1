"""What the free search tries next: for each suspect agent, the changes that may help it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from math import ceil

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.agent import Agent, is_backup_name, model_id, provider_of
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import leads_to
from intentlang_ls.rules.stand_ins import shortfall
from intentlang_ls.scenario.name_checks import known_names
from intentlang_ls.tune.changes import AttributeChange, Knob
from intentlang_ls.tune.scores import Score

Move = tuple[AttributeChange, ...]

_MOST_FALLBACKS = 4
_MOST_FURTHER_MODELS = 3
# A timeout is tried that all but one call in a thousand would meet.
_SLOW = 0.999


def suspects(dry_run: DryRun, score: Score) -> list[str]:
    """Returns the agents that a failing scenario reaches, from where its failures begin."""
    plan, callers = dry_run.plan, defaultdict(list)
    for name, agent in plan.agents.items():
        for successor in agent.successors:
            callers[successor].append(name)
    blamed = [name for name, _ in score.blame if name in plan.agents]
    faults = {fault.on for fault in dry_run.scenario.faults}
    hit = [name for name, agent in plan.agents.items() if faults.intersection(agent.targets())]
    upstream = reachable(blamed or hit, callers.__getitem__)
    return list(dict.fromkeys([*upstream, *hit, *plan.agents]))


def moves_for(
    program: Program,
    name: str,
    dry_run: DryRun,
    subjects: Collection[str],
    stop_gaps: Collection[str],
) -> Iterator[Move]:
    """Yields the moves for one agent. A move is changes that only make sense together.

    `subjects` are the agents that scenarios ask, which no gateway can be put in front of.
    `stop_gaps` are those that the user has called degraded.
    """
    agent = program.agent(name, program.resolve("environment", dry_run.scenario.environment))
    assert agent
    for count in _retry_counts(agent):
        removal = [AttributeChange(name, Knob.FALLBACK, None)] if agent.falls_back_to else []
        yield (
            AttributeChange(name, Knob.ON_ERROR, "retry"),
            AttributeChange(name, Knob.MAX_RETRIES, count),
            *removal,
        )
    yield from ((AttributeChange(name, Knob.TIMEOUT, ms),) for ms in _timeouts(agent, dry_run))
    for model in _further_models(program, agent, dry_run):
        yield (AttributeChange(name, Knob.MODELS, (*agent.models.value, model)),)
    for backup in _fallbacks(program, agent, stop_gaps):
        removal = [AttributeChange(name, Knob.MAX_RETRIES, None)] if agent.max_retries.value else []
        yield (
            AttributeChange(name, Knob.ON_ERROR, "fallback"),
            AttributeChange(name, Knob.FALLBACK, backup),
            *removal,
        )
        if agent.retries and name not in subjects:
            yield (AttributeChange(name, Knob.GATEWAY, backup),)


def _retry_counts(agent: Agent) -> list[int]:
    now = agent.retries
    counts = [now + 1, now + 2, 2 * now + 3, now - 1, now // 2]
    return [count for count in dict.fromkeys(counts) if count > 0]


def _timeouts(agent: Agent, dry_run: DryRun) -> list[int]:
    """Returns timeouts to try: a longer one, what the slow calls need, and a shorter one."""
    endpoints = dry_run.simulator.endpoints
    models = endpoints.models(agent.name)[:1]
    calls = [*models, *map(endpoints.skill, agent.called_skills)]
    if not calls:
        return []
    delay = max((fault.delay for each in calls for _, fault in each.faults), default=0)
    # In a long attempt, one call of each kind is slow and the further turns are usual.
    further_turns = endpoints.turns(agent.name).counts.quantile(_SLOW) - 1
    needed = delay + sum(each.curve.at(_SLOW) if each.curve else each.latency for each in calls)
    needed += further_turns * sum(delay + each.latency for each in models)
    now = agent.timeout.value
    return list(dict.fromkeys(ceil(ms / 1000) * 1000 for ms in (2 * now, needed + 1, now / 2)))


def _further_models(program: Program, agent: Agent, dry_run: DryRun) -> Sequence[str]:
    """Returns models to add to the agent's own, those of other providers first.

    They come from the profile, or without one from the program.
    """
    if agent.script is not None:
        return []
    spellings = {model_id(each): each for each in sorted(known_names(program, "model"))}
    on_offer = dry_run.plan.profile.model if dry_run.plan.profile else spellings
    own = agent.models.value
    further = [spellings.get(each, each) for each in on_offer if each not in map(model_id, own)]
    further.sort(key=lambda each: provider_of(each) in map(provider_of, own))
    return further[:_MOST_FURTHER_MODELS]


def _fallbacks(program: Program, agent: Agent, stop_gaps: Collection[str]) -> list[str]:
    """Returns the agents that look most like backups for this one, of those that may be one.

    Without any it returns the likeliest other, so that the report says what that one lacks.
    """
    others = [program.agent_of(each) for each in program.all("agent") if each.name != agent.name]
    backups = {each.fallback.value for each in (agent, *others)}
    prompt = text_of(agent.declaration.node.last("prompt"))

    def rank(other: Agent) -> tuple[bool, ...]:
        is_backup = other.name in backups or is_backup_name(other.name)
        is_alike = text_of(other.declaration.node.last("prompt")) == prompt
        is_elsewhere = set(map(provider_of, other.models.value)) != set(
            map(provider_of, agent.models.value)
        )
        return (
            other.name != agent.fallback.value,
            not is_backup,
            bool(other.hand_overs),
            not is_elsewhere,
            not is_alike,
        )

    usable = (
        each
        for each in others
        if each.name != agent.falls_back_to and not leads_to(program, each.name, agent.name)
    )
    names = [each.name for each in sorted(usable, key=rank)]
    able = (x for x in names if x in stop_gaps or not shortfall(program, agent.name, x))
    return list(islice(able, _MOST_FALLBACKS)) or names[:1]
