"""The commands that run a scenario, and return its result or open it as a report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from lsprotocol import types

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.objective import judged_run, under_each_runtime
from intentlang_ls.common.config.value_types import Boolean
from intentlang_ls.common.progress import Progress
from intentlang_ls.lsp.client import lookup
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.lsp.commands.reports import show_report
from intentlang_ls.lsp.commands.tuning import strategy_report
from intentlang_ls.reports.cases import case_title
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.layouts.cases import opening_case
from intentlang_ls.reports.layouts.dry_runs import (
    comparison_parts,
    comparison_summary,
    dry_run_parts,
    run_parts,
)
from intentlang_ls.reports.parts import Part, Section
from intentlang_ls.simulation.standard_cases import standard_cases
from intentlang_ls.tune.report import tuning_parts

_OWN_KEYS = "compare", "expect", "name"
# An editor takes long to draw more than this.
_MOST_EVENTS = 2000


async def simulate(call: CommandCall) -> object:
    dry_run, expected = call.prepare(call.scenario(*_OWN_KEYS)), call.expectations
    compares = call.option("compare", Boolean(), False)

    # A long trace takes a while to convert, so that is done in the background too.
    def run(progress: Progress) -> object:
        if compares:
            sides = under_each_runtime(dry_run, expected, progress)
            own = run_parts(sides[dry_run.scenario.runtime], _MOST_EVENTS)
            values = {str(runtime): each.to_json() for runtime, each in sides.items()}
            return _with_parts(values, [comparison_summary(sides), *own])
        if _asks_for_cases(call, dry_run):
            cases = dry_run.cases(progress)
            values = to_json(cases) | {"opening_case": opening_case(cases)}
            return _with_parts(values, dry_run_parts(cases))
        judged = judged_run(dry_run, expected, progress)
        return _with_parts(judged.to_json(), run_parts(judged, _MOST_EVENTS))

    return await call.run(run)


async def open_report(call: CommandCall) -> None:
    dry_run, expected = call.prepare(call.scenario(*_OWN_KEYS, "strategies")), call.expectations
    compares = call.option("compare", Boolean(), False)

    def lay_out(progress: Progress) -> list[Part]:
        if compares:
            return list(comparison_parts(under_each_runtime(dry_run, expected, progress)))
        if _asks_for_cases(call, dry_run):
            return list(dry_run_parts(dry_run.cases(progress)))
        return list(run_parts(judged_run(dry_run, expected, progress)))

    parts = await call.run(lay_out)
    if call.option("strategies", Boolean(), False):
        found = await strategy_report(call, dry_run)
        parts.append(Section("Strategies", list(tuning_parts(found))))
    show_report(call.session, dry_run, parts)


async def open_one_case(call: CommandCall) -> None:
    dry_run = call.prepare(
        call.scenario("fault", "faults", "runs", "requests", "abort_at", "traffic", "trace")
    )
    dry_run.scenario.require_subject()
    found = await call.run(partial(standard_cases, dry_run.plan, dry_run.scenario))
    cases = {case_title(each.scenario): each.scenario for each in found}
    question = types.ShowMessageRequestParams(
        types.MessageType.Info, "Dry run with:", list(map(types.MessageActionItem, cases))
    )
    connection = call.session.connection
    answer = await connection.send_request_async(types.WINDOW_SHOW_MESSAGE_REQUEST, question)
    if (title := str(lookup(answer, "title"))) in cases:
        chosen = replace(dry_run, scenario=cases[title])
        result = await call.run(chosen.result)
        show_report(call.session, chosen, dry_run_parts(result))


def _asks_for_cases(call: CommandCall, dry_run: DryRun) -> bool:
    return dry_run.scenario.asks_for_standard_cases and not call.argument.has("expect")


def _with_parts(values: Mapping[str, object], parts: Iterable[Part]) -> dict[str, object]:
    return {**values, "parts": to_json(list(parts))}
