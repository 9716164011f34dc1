"""Decides which tables a new profile has, and fills what was not measured with placeholders."""

from dataclasses import dataclass, field

from intentlang_ls.common.config.keys import write_table
from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.spelling import nearest
from intentlang_ls.common.text import counted, quoted
from intentlang_ls.profiling.agent_tables import add_agent_figures, waits_of
from intentlang_ls.profiling.call_tables import add_tokens, call_table
from intentlang_ls.profiling.incident_tables import incident_tables
from intentlang_ls.profiling.measurements import Measurements, PriceList, ProgramNames
from intentlang_ls.profiling.notes import introduction, warnings
from intentlang_ls.profiling.study import Study
from intentlang_ls.profiling.tables import KeyDraft, TableDraft
from intentlang_ls.scenario.backtests import Backtest
from intentlang_ls.scenario.targets import Target, TargetKind

PLACEHOLDER = "PLACEHOLDER, not measured"

# An SDK shortens each wait by up to a quarter, so its median is this share of the backoff.
_MEDIAN_SDK_WAIT = 0.875
_PLACEHOLDERS: dict[TargetKind, dict[str, object]] = {
    TargetKind.MODEL: {
        "latency": {"p50": "1s", "p99": "10s"},
        "errors": {"unavailable": 0.01},
        "tokens": {"input": 1000, "output": 100},
    },
    TargetKind.SKILL: {"latency": {"p50": "200ms", "p99": "2s"}, "errors": {"tool_error": 0.01}},
}
# A wrong guess at one of these would decide a forecast, so none is ever in effect.
_EXAMPLES: dict[TargetKind, dict[str, object]] = {
    TargetKind.PROVIDER: {"down": 0.001, "limit": {"per_minute": 500, "concurrent": 50}},
    TargetKind.MODEL: {"price": {"input": 1, "output": 5}},
    TargetKind.SKILL: {"price": {"call": 0}},
}


@dataclass
class ProfileDraft:
    """A profile that is ready to be written."""

    introduction: list[str]
    # What the user must know before trusting a forecast, each in the form of a warning.
    warnings: list[str]
    tables: dict[Target, TableDraft]
    waits: KeyDraft | None = None
    incidents: list[TableDraft] = field(default_factory=list)
    backtests: dict[str, Backtest] = field(default_factory=dict)


def draft_profile(
    logs: Measurements | None,
    names: ProgramNames | None,
    prices: PriceList | None,
    skill_price: float | None,
) -> ProfileDraft:
    tables = _measured_tables(logs, logs.study) if logs and logs.study else {}
    for model, price in prices.by_model.items() if prices else ():
        table = tables.setdefault(Target(TargetKind.MODEL, model), TableDraft())
        table.entries["price"] = KeyDraft(write_table(price), "list price")
    if names:
        _add_placeholders(tables, names, logs)
    for target, table in tables.items():
        if target.kind is TargetKind.SKILL and skill_price is not None:
            table.entries["price"] = KeyDraft({"call": skill_price}, "from --skill-price")
    draft = ProfileDraft(introduction(logs, names, prices, tables), warnings(logs, names), tables)
    if logs and logs.study:
        draft.waits = waits_of(logs.study.agents.waits)
        draft.incidents = incident_tables(logs.study.targets)
    return draft


def _measured_tables(logs: Measurements, study: Study) -> dict[Target, TableDraft]:
    tables, usual = {}, study.targets.usual
    for target, calls in logs.calls.items():
        if target.kind is not TargetKind.AGENT:
            has_rates = target.kind in logs.answering_kinds
            tables[target] = call_table(target, calls, usual[target], has_rates=has_rates)
        elif not (study.program and target.name in study.program.agents):
            # Latency and errors here would hide those of each model that the agent calls.
            tables[target] = TableDraft([f"{counted(calls.count, 'model call')}."])
            add_tokens(tables[target], calls)
    for target, entries in logs.agent_entries.items():
        table = tables.setdefault(target, TableDraft())
        if target not in logs.calls:
            has_rates = target.kind in logs.answering_kinds
            unused = call_table(target, entries, logs.entry_figures[target], has_rates=has_rates)
            table.comments += unused.comments
            table.entries = {
                key: entry._replace(is_in_effect=False) for key, entry in unused.entries.items()
            }
        table.comments.append(
            f"Not in effect: {counted(entries.count, 'entry', 'entries')} without a model or "
            "skill, since such an entry may span several calls."
        )
    for name, agent in study.program.agents.items() if study.program else ():
        target = Target(TargetKind.AGENT, name)
        table = tables.get(target, TableDraft())
        if agent.script is None and target in logs.calls:
            add_tokens(table, logs.calls[target])
        add_agent_figures(table, agent, study.agents, usual)
        if table.entries:
            tables[target] = table
    for provider, retries in study.sdk_retries.items():
        sdk: dict[str, object] = {"retries": retries}
        if (waits := study.agents.sdk_waits).count:
            sdk["backoff"] = spell_duration(round(waits.quantile(0.5) / _MEDIAN_SDK_WAIT))
        table = tables.setdefault(Target(TargetKind.PROVIDER, provider), TableDraft())
        table.entries["sdk"] = KeyDraft(sdk, "it was tried more often than the program says")
    return tables


def _add_placeholders(
    tables: dict[Target, TableDraft], names: ProgramNames, logs: Measurements | None
) -> None:
    """Adds a placeholder for each figure of the program's targets that was not measured.

    Beside measured figures only `turns` is in effect, so a forecast still names what it assumed.
    """
    is_starter = logs is None
    for target in names.targets:
        table = tables.setdefault(target, TableDraft())
        is_logged = logs is not None and target in logs.calls
        if logs and not is_logged and target.kind is not TargetKind.PROVIDER:
            table.comments.append(_missing_target_comment(target, logs, names))
        for key, value in _PLACEHOLDERS.get(target.kind, {}).items():
            table.entries.setdefault(key, KeyDraft(value, PLACEHOLDER, is_starter))
        for key, value in _EXAMPLES[target.kind].items():
            table.entries.setdefault(key, KeyDraft(value, PLACEHOLDER, is_in_effect=False))
    for agent in names.skill_users if logs else ():
        # Without the key a forecast takes two calls for a fact, and the mark keeps them a guess.
        table = tables.setdefault(Target(TargetKind.AGENT, agent), TableDraft())
        table.entries.setdefault("turns", KeyDraft(2, PLACEHOLDER))
    for router, delegates in names.delegates_by_router.items():
        table = tables.setdefault(Target(TargetKind.AGENT, router), TableDraft())
        if logs and "routes" not in table.entries:
            table.comments.append(
                "No routes: the logs show no request with calls of both this agent and a delegate. "
                "--field agent=KEY and --field request=KEY say where a log holds those."
            )
        table.entries.setdefault(
            "routes", KeyDraft(dict.fromkeys(delegates, 1), PLACEHOLDER, is_starter)
        )


def _missing_target_comment(target: Target, logs: Measurements, names: ProgramNames) -> str:
    others = [each.name for each in logs.calls.keys() - names.targets if each.kind is target.kind]
    prefixed = sorted(each for each in others if each.endswith(f"/{target.name}"))
    match = prefixed[0] if prefixed else nearest(target.name, sorted(others))
    hint = f" If it is {quoted(match)}, give that table this name." if match else ""
    return f"The program calls this, and the logs do not.{hint}"
