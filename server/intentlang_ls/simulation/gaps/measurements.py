"""Finds where a forecast goes beyond what the logs of its profile showed."""

from collections.abc import Iterator

from intentlang_ls.common.text import code, listed, quoted
from intentlang_ls.simulation.assumptions import Assumption, Quantity
from intentlang_ls.simulation.gaps.usage import Usage, first_few, target_names


def find_backtests(usage: Usage) -> Iterator[Assumption]:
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


def find_tails(usage: Usage) -> Iterator[Assumption]:
    """Finds the calls that a timeout has let run for longer than the logs ever waited."""
    past_cut = usage.footprint.past_cut if usage.footprint else {}
    if names := target_names(past_cut):
        share = sum(past_cut.values())
        yield Assumption(
            kind="tail",
            targets=names,
            statement=f"Some calls of {first_few(names)} run for longer than the logs ever waited, "
            "and are assumed to end as the slope of the known tail suggests.",
            remedy="Measure the profile again under the longer `timeout`, or write the slowest "
            f"percentiles in place of the latency's `cut` in {usage.profile_name}.",
            affects=Quantity.ANSWERS | Quantity.TIME,
            reach={Quantity.ANSWERS: share, Quantity.TIME: share},
        )


def find_undrawn_incidents(usage: Usage) -> Iterator[Assumption]:
    undrawn = usage.footprint.undrawn if usage.footprint else {}
    for kind, reach in undrawn.items():
        names = target_names(kind.targets)
        yield Assumption(
            kind="incident",
            targets=names,
            statement=f"The traffic met fewer of the profile's incidents of {first_few(names)} "
            "than their `share`, and the rest are assumed to do no harm.",
            remedy="Give the scenario more `runs` or longer traffic. To see one incident under "
            "load, write it as a fault with `from` and `until`.",
            affects=Quantity.ANSWERS | Quantity.FULLNESS | Quantity.REPEATS | Quantity.TIME,
            reach=reach,
        )


def find_calm_logs(usage: Usage) -> Iterator[Assumption]:
    """Finds logs without an incident. One that hits fewer than one of their requests may exist."""
    profile = usage.plan.profile
    outages = (x for x in usage.scenario.faults if x.effect.error and not (x.rate or x.times))
    if profile is None or profile.incidents or any(outages):
        return
    tested = [profile.backtests[x.name] for x in usage.agents if x.name in profile.backtests]
    if tested and not any(each.outages for each in usage.endpoints):
        requests = max(each.requests for each in tested)
        yield Assumption(
            kind="no-incident",
            statement=f"The {requests:,} logged requests met no incident, so no outage is assumed "
            "to outlast a retry.",
            remedy="Measure the profile from more logs, play an outage as a `fault`, or write a "
            f"provider's `down` in {usage.profile_name}.",
            affects=Quantity.ANSWERS if usage.footprint else Quantity.NOTHING,
            reach={Quantity.ANSWERS: 1 / max(requests, 1)},
        )
