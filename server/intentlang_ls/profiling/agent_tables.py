"""Drafts what a profile says of agents and their runtime, where calls were tied to requests."""

from collections.abc import Mapping
from math import fsum

from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.text import counted
from intentlang_ls.profiling.statistics.agents import AgentRecord, AgentStatistics
from intentlang_ls.profiling.statistics.survival import Counts, Times, at_one_pace
from intentlang_ls.profiling.statistics.targets import TurnTimes, UsualCalls
from intentlang_ls.profiling.tables import (
    KeyDraft,
    TableDraft,
    latency_of,
    mean_tokens,
    shares,
    significant,
    tenths,
)
from intentlang_ls.scenario.backoff import DEFAULT_BACKOFF
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import AgentPlan

# An agent gets a latency of its own where its median or its p90 differs from the model's by this
# share, and it has this many calls.
_OWN_LATENCY = (0.04, 500), (0.1, 100), (0.25, 20)
_ENOUGH_FOR_PACE = 30
_SAME_PACE = 0.05
_ENOUGH_WAITS = 3
_ENOUGH_REROUTES = 5
_NO_JITTER = 0.05


def add_agent_figures(
    table: TableDraft, agent: AgentPlan, agents: AgentStatistics, usual: Mapping[Target, UsualCalls]
) -> None:
    record = agents.records[agent.name]
    if record.routes:
        weights = dict.fromkeys(agent.hand_overs, 0.0)
        weights |= shares(record.routes, fsum(record.routes.values()))
        table.entries["routes"] = KeyDraft(weights, counted(record.routed, "request"))
        _add_reroutes(table, record, weights)
    if items := {name: _counts(each) for name, each in record.items.items() if each.complete}:
        table.entries["items"] = KeyDraft(items)
    if not record.turns.complete:
        return
    turns = dict(record.turns.shares())
    if agent.called_skills or agent.strategy.value != "react" or list(turns) != [1]:
        remark = counted(record.turns.count, "attempt")
        table.entries["turns"] = KeyDraft(_counts(record.turns), remark)
    _add_skills(table, agent, record, fsum(count * share for count, share in turns.items()))
    _add_tokens(table, record)
    _add_latencies(table, agent, usual, has_turns=max(turns) > 1)
    if correlation := round(agents.latency_correlation(agent.name), 2):
        table.entries["latency_correlation"] = KeyDraft(correlation)


def _add_reroutes(table: TableDraft, record: AgentRecord, routes: Mapping[str, float]) -> None:
    """Compares the changes of route with those of a router that always draws anew."""
    again = record.routed_again
    if_drawn = fsum(count * (1 - routes.get(first, 0)) for first, count in again.items())
    if if_drawn >= _ENOUGH_REROUTES and (chance := round(min(record.rerouted / if_drawn, 1), 2)):
        remark = f"{record.rerouted:,} of {again.total():,} later hand-overs went elsewhere"
        table.entries["reroutes"] = KeyDraft(chance, remark)


def _counts(counts: Counts) -> object:
    found = {str(count): significant(share) for count, share in counts.shares()}
    return found if len(found) > 1 else max(counts.complete)


def _add_skills(table: TableDraft, agent: AgentPlan, record: AgentRecord, turns: float) -> None:
    if not (skills := list(dict.fromkeys(agent.called_skills))):
        return
    # The attempts that answered are the shorter ones, so their calls count for each further turn.
    answered = record.turns.complete
    rounds = fsum((count - 1) * weight for count, weight in answered.items())
    scale = (turns - 1) / rounds if rounds else 1 / fsum(answered.values())
    most = {skill: record.most_calls[skill] for skill in skills}
    means = {x: min(significant(record.skills[x] * scale), most[x]) for x in skills}
    table.entries["skills"] = KeyDraft(means, "the mean calls in an attempt")
    # A skill that was never called may yet be.
    if seen := {skill: count for skill, count in most.items() if count}:
        table.entries["most_calls"] = KeyDraft(seen)
    if record.errors_read > record.errors_raised:
        failures = counted(record.errors_read + record.errors_raised, "failure")
        table.comments.append(
            f"It carried on after {record.errors_read:,} of {failures} of skills."
        )
        table.entries["reads_skill_errors"] = KeyDraft(value=True)
    if record.overlapping_skills > record.next_skills / 2:
        table.entries["parallel_skills"] = KeyDraft(value=True)


def _add_tokens(table: TableDraft, record: AgentRecord) -> None:
    """Gives the first turn's input, and the growth with which all turns have their measured sum."""
    tokens, first = record.tokens, record.first_tokens
    if not tokens.count:
        return
    means = mean_tokens(tokens)
    if first.count and record.earlier_turns:
        start = first.input / first.weight
        growth = (tokens.input - start * tokens.weight) / record.earlier_turns
        if growth > start / 50:
            means |= {"input": tenths(start), "growth": tenths(growth)}
    table.entries["tokens"] = KeyDraft(means, f"the mean of {counted(tokens.count, 'call')}")


def _add_latencies(
    table: TableDraft, agent: AgentPlan, usual: Mapping[Target, UsualCalls], *, has_turns: bool
) -> None:
    models = {
        target: calls.by_agent[agent.name]
        for target, calls in usual.items()
        if target.kind is TargetKind.MODEL and agent.name in calls.by_agent
    }
    busiest = max(models.values(), key=lambda each: each.last.count, default=None)
    pace = _pace(busiest) if busiest and has_turns else 1
    own = {}
    for target, times in models.items():
        paced = times.all if pace == 1 else at_one_pace(times.last, times.followed, pace)
        if paced.whole and _differs(paced, usual[target].times):
            own[target.name] = latency_of(paced)
    if own:
        table.entries["latency_on"] = KeyDraft(own)
    if pace != 1:
        table.entries["skill_turn_time"] = KeyDraft(pace)


def _pace(times: TurnTimes) -> float:
    """Returns how long a turn that is followed by another takes, as a multiple of a last one."""
    if min(times.last.count, times.followed.count) < _ENOUGH_FOR_PACE:
        return 1
    pace = max(times.followed.quantile(0.5), 1) / max(times.last.quantile(0.5), 1)
    return 1 if abs(pace - 1) < _SAME_PACE else significant(min(max(pace, 0.001), 1000))


def _differs(own: Times, pooled: Times) -> bool:
    gap = max(abs(own.quantile(x) / max(pooled.quantile(x), 1) - 1) for x in (0.5, 0.9))
    return any(gap > share and own.count >= count for share, count in _OWN_LATENCY)


def waits_of(waits: Mapping[int, Times]) -> KeyDraft | None:
    """Returns the backoff that gives the logged waits before each retry."""
    medians: list[int] = []
    while (times := waits.get(len(medians) + 1)) and times.count >= _ENOUGH_WAITS:
        medians.append(times.quantile(0.5))
    if not medians:
        return None
    first = medians[0]
    found: dict[str, object] = {"backoff": spell_duration(first)}
    if first and medians[1:]:
        factor = significant(min(max(medians[1] / first, 1), 1000), 2)
        found["backoff_factor"] = factor
        is_capped = medians[-1] < 0.7 * first * factor ** (len(medians) - 1)
        if is_capped or max(medians) > DEFAULT_BACKOFF.longest_ms:
            found["backoff_max"] = spell_duration(max(medians))
    # Waits that vary evenly by a share of their middle have their quartiles that share apart.
    jitter = (waits[1].quantile(0.75) - waits[1].quantile(0.25)) / max(first, 1)
    if jitter > _NO_JITTER:
        found["jitter"] = significant(min(jitter, 1), 2)
    return KeyDraft(found, counted(sum(each.count for each in waits.values()), "retry", "retries"))
