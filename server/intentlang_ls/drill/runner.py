"""Plays the scenarios of some files against a real runtime."""

import os
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.test import prepare_test
from intentlang_ls.common.errors import UserError
from intentlang_ls.drill.callers import Callers
from intentlang_ls.drill.credentials import Masker
from intentlang_ls.drill.environment import dotenv_in, drill_environment
from intentlang_ls.drill.observed import Ending, Observed
from intentlang_ls.drill.obstacles import why_unplayable
from intentlang_ls.drill.playback import Playback
from intentlang_ls.drill.prediction import Prediction, as_drilled, predict
from intentlang_ls.drill.program_facts import ProgramFacts, facts_of, prompt_of
from intentlang_ls.drill.report import drill_report, skipped_report
from intentlang_ls.drill.report_types import DrillReport
from intentlang_ls.drill.stand_in import StandIn
from intentlang_ls.drill.user_runtime import OneShotRuntime, ServerRuntime, UserRuntime
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.workspace.file_set import load_programs
from intentlang_ls.workspace.subjects import program_for

# Without `--timeout`, a scenario may take twice its dry run's time and this much more.
_SPARE_S = 30
# A short `--timeout` is meant for the scenarios, and leaves a server this long to start.
_LEAST_START_S = 10


@dataclass(frozen=True)
class DrillOptions:
    """How to start and ask the runtime."""

    command: Sequence[str]
    # With one, the command is a server.
    url: str | None = None
    timeout_s: float | None = None
    allows_skills: bool = False


@dataclass(frozen=True)
class _Prepared:
    path: Path
    entry: ScenarioEntry
    dry_run: DryRun
    callers: Callers
    facts: ProgramFacts
    # The reason why it is skipped, if it is.
    obstacle: str | None


def run_drill(
    files: Sequence[ScenarioFile], options: DrillOptions
) -> Generator[DrillReport, None, None]:
    """Yields a report as each scenario ends. Nothing starts unless all of them are valid."""
    scenarios = _prepare(files, options)
    secrets = {name for each in scenarios for name in each.facts.secrets}
    if sys.platform == "win32":  # There a variable's name has no case, and Python raises it.
        secrets |= {name.upper() for name in secrets}
    models = [model for each in scenarios for model in each.facts.models]
    with StandIn(models) as stand_in, closing(_runtime(options, stand_in, secrets)) as runtime:
        for each in scenarios:
            plan, scenario = each.dry_run.plan, each.dry_run.scenario
            if each.obstacle:
                yield skipped_report(each.path, each.entry, scenario, each.obstacle)
                continue
            prediction = predict(plan, scenario)
            observed = _observe(each, prediction, stand_in, runtime, options)
            if observed.obstacle:
                yield skipped_report(each.path, each.entry, scenario, observed.obstacle)
            else:
                yield drill_report(each.path, each.entry, plan, scenario, prediction, observed)


def _prepare(files: Sequence[ScenarioFile], options: DrillOptions) -> list[_Prepared]:
    sources, prepared, problems = load_programs([each.source for each in files]), [], []
    for file in files:
        for entry in file.entries:
            try:
                dry_run = as_drilled(prepare_test(sources, file, entry).dry_run)
                plan, scenario = dry_run.plan, dry_run.scenario
                program = program_for(sources, sources.add(file.source), scenario.subject)
                prompts = {x: prompt_of(program, x, scenario.environment) for x in plan.agents}
                callers = Callers(plan, prompts)
                obstacle = why_unplayable(
                    plan, scenario, callers, allows_skills=options.allows_skills
                )
                facts = facts_of(program)
                prepared.append(_Prepared(file.path, entry, dry_run, callers, facts, obstacle))
            except UserError as error:
                problems += error.messages
    if problems:
        raise UserError(*problems)
    return prepared


def _runtime(options: DrillOptions, stand_in: StandIn, secrets: set[str]) -> UserRuntime:
    dotenv = dotenv_in(Path())
    environment = drill_environment(os.environ, stand_in, secrets, dotenv)
    mask = Masker([*os.environ.items(), *dotenv.items()], secrets)
    if options.url is None:
        return OneShotRuntime(options.command, environment, mask)
    return ServerRuntime(options.command, environment, mask, options.url)


def _observe(
    prepared: _Prepared,
    prediction: Prediction,
    stand_in: StandIn,
    runtime: UserRuntime,
    options: DrillOptions,
) -> Observed:
    scenario = prepared.dry_run.scenario
    runtime.get_ready(scenario, max(options.timeout_s or _SPARE_S, _LEAST_START_S))
    playback = stand_in.playback = Playback(
        prepared.dry_run.plan, scenario, prepared.callers, prepared.facts
    )
    until = monotonic() + (options.timeout_s or 2 * prediction.elapsed_ms / 1000 + _SPARE_S)
    overdue, endings, status = None, [], ""

    def is_time_up() -> bool:
        nonlocal overdue
        overdue = playback.overdue()
        return bool(overdue) or playback.is_flooded or monotonic() > until

    try:
        for _ in range(scenario.requests):
            ending, status = runtime.ask(scenario, is_time_up)
            endings.append(ending)
            if ending not in (Ending.SUCCESS, Ending.FAILURE):
                break
    finally:
        stand_in.playback = None
        playback.finish()
    return Observed(
        endings,
        playback.calls,
        playback.now_ms,
        overdue,
        playback.rejections,
        playback.stray_call,
        playback.obstacle,
        status,
        runtime.take_output(),
    )
