"""The commands that run a scenario, and return its result or open it as a report."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lsprotocol import types

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.objective import JudgedRun, judged_run, under_each_runtime
from intentlang_ls.common.config.value_types import Boolean
from intentlang_ls.common.progress import Progress
from intentlang_ls.lsp.client import lookup
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.lsp.commands.reports import link_speller, show_report
from intentlang_ls.lsp.commands.tuning import strategy_report
from intentlang_ls.reports.basis import BASIS
from intentlang_ls.reports.cases import case_title
from intentlang_ls.reports.dry_run_layout import dry_run_parts, result_parts
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.layout import Footnote, Heading, Part
from intentlang_ls.reports.objective import objective_parts
from intentlang_ls.simulation.standard_cases import standard_cases
from intentlang_ls.tune.report import tuning_parts

_OWN_KEYS = "compare", "expect", "name"


async def simulate(call: CommandCall) -> object:
    dry_run, expected = call.prepare(call.scenario(*_OWN_KEYS)), call.expectations
    compares = call.option("compare", Boolean(), False)

    # A long trace takes a while to convert, so that is done in the background too.
    def run(progress: Progress) -> object:
        if compares:
            sides = under_each_runtime(dry_run, expected, progress)
            return {str(runtime): _as_json(each) for runtime, each in sides.items()}
        if _asks_for_cases(call, dry_run):
            return to_json(dry_run.cases(progress))
        return _as_json(judged_run(dry_run, expected, progress))

    return await call.run(run)


async def open_report(call: CommandCall) -> None:
    dry_run, expected = call.prepare(call.scenario(*_OWN_KEYS, "strategies")), call.expectations
    spell, compares = link_speller(dry_run), call.option("compare", Boolean(), False)

    def lay_out(progress: Progress) -> Iterator[Part]:
        if compares:
            sides = under_each_runtime(dry_run, expected, progress)
            yield from result_parts({name: side.result for name, side in sides.items()}, spell)
            for runtime, (_, objective) in sides.items():
                if objective:
                    yield Heading(f"The objective under the {runtime} runtime")
                    yield from objective_parts(objective)
        elif _asks_for_cases(call, dry_run):
            yield from result_parts(dry_run.cases(progress), spell)
        else:
            result, objective = judged_run(dry_run, expected, progress)
            yield from objective_parts(objective) if objective else ()
            yield from result_parts(result, spell)

    parts = await call.run(lambda progress: list(lay_out(progress)))
    if call.option("strategies", Boolean(), False):
        found = tuning_parts(await strategy_report(call, dry_run))
        parts += [Heading("Strategies"), *(each for each in found if each != Footnote(BASIS))]
    show_report(call.session, dry_run, [*parts, Footnote(BASIS)])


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
        show_report(call.session, chosen, dry_run_parts(result, link_speller(chosen)))


def _asks_for_cases(call: CommandCall, dry_run: DryRun) -> bool:
    return dry_run.scenario.asks_for_standard_cases and not call.argument.has("expect")


def _as_json(run: JudgedRun) -> object:
    return to_json(run.result) | ({"objective": to_json(run.objective)} if run.objective else {})
