"""Drafts a profile from logs, from the names in a program, or from both."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import counted, listed, printable
from intentlang_ls.logs.fields import FieldMap
from intentlang_ls.logs.inputs import find_logs, with_progress
from intentlang_ls.logs.reader import read_log
from intentlang_ls.logs.skipped import Skipped
from intentlang_ls.model.agent import Agent, provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.profiling.aggregation import CallAggregator, Window, named_target
from intentlang_ls.profiling.draft import ProfileDraft, draft_profile
from intentlang_ls.profiling.measurements import Measurements, ProgramNames
from intentlang_ls.profiling.prices import list_prices
from intentlang_ls.profiling.snapshots import join_snapshots
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.workspace.file_set import load_programs


def build_profile(
    paths: Sequence[Path],
    fields: FieldMap,
    window: Window,
    sample_rate: float | None,
    skill_price: float | None,
    progress: Progress,
) -> ProfileDraft:
    """Drafts a profile from the logs among `paths`, and the names in the `.ias` files there."""
    logs = [path for path in paths if is_log(path)]
    sources = [path for path in paths if not is_log(path)]
    names = _names_in_files(sources) if sources else None
    measurements = _measure(logs, fields, window, sample_rate, names, progress) if logs else None
    return priced_draft(measurements, names, skill_price)


def is_log(path: Path) -> bool:
    return path.suffix != ".ias"


def _names_in_files(paths: list[Path]) -> ProgramNames:
    sources = load_programs(paths)
    files = [sources.add(path) for path in paths]
    programs = [program for file in files for program in sources.project.programs_of(file)]
    return names_in([relative(path) for path in paths], programs)


def names_in(files: Sequence[str], programs: Iterable[Program]) -> ProgramNames:
    """Returns the models, skills, providers and routers that the programs use.

    Raises `UserError` where the programs call nothing that a profile could describe.
    """
    names = ProgramNames(list(files))
    for program in programs:
        names.is_partial |= not program.is_complete or any(each.damaged for each in program.members)
        for declaration in program.all("agent"):
            for environment in None, *program.environments_of(declaration.name):
                _add_names(names, program.agent_of(declaration, environment))
    if not names.targets:
        raise UserError(f"{listed(files, 'and')}: no agent calls a model or a skill")
    return names


def _add_names(names: ProgramNames, agent: Agent) -> None:
    # An agent with `on input` calls no model, whichever it names.
    for model in agent.models.value if agent.script is None else ():
        names.targets.add(named_target(TargetKind.MODEL, model))
        names.targets.add(Target(TargetKind.PROVIDER, provider_of(model)))
    names.targets.update(named_target(TargetKind.SKILL, each) for each in agent.called_skills)
    if agent.is_router:
        delegates = dict.fromkeys(map(printable, agent.hand_overs))
        names.delegates_by_router[printable(agent.name)] = list(delegates)


def _measure(
    logs: Sequence[Path],
    fields: FieldMap,
    window: Window,
    sample_rate: float | None,
    names: ProgramNames | None,
    progress: Progress,
) -> Measurements:
    """Sums up the logs, and reads each once however often it is named.

    Raises `UserError` where no call is left.
    """
    aggregator = CallAggregator(window, names.delegates_by_router if names else {}, sample_rate)
    skipped_parts = []
    for log, progress_in_log in with_progress(find_logs(logs), progress):
        skipped = Skipped()
        aggregator.add_log(log.name, read_log(log, fields, skipped, progress_in_log))
        if skipped.total():
            skipped_parts.append(f"in {log.name}: {skipped.summary}")
    measurements = aggregator.finish()
    measurements.skipped += skipped_parts
    join_snapshots(measurements, names.targets if names else set())
    if not measurements.measured:
        raise _nothing_to_measure(measurements)
    return measurements


def _nothing_to_measure(measurements: Measurements) -> UserError:
    reasons = [f"skipped {each}" for each in measurements.skipped]
    if measurements.outside_window:
        reasons.insert(0, f"{counted(measurements.outside_window, 'call')} fell outside the window")
    problem = f"{listed(measurements.logs, 'and')}: no call to measure"
    return UserError("; ".join([problem, *reasons]))


def priced_draft(
    measurements: Measurements | None, names: ProgramNames | None, skill_price: float | None = None
) -> ProfileDraft:
    """Drafts a profile with list prices. Without measurements, it is a starter."""
    calls = measurements.calls if measurements else {}
    input_tokens = {}
    for target in calls.keys() | (names.targets if names else set()):
        if target.kind is TargetKind.MODEL:
            input_tokens[target.name] = calls[target].tokens.mean_prompt if target in calls else 0
    # An agent's tokens go to whichever model answers, so every model needs the cache's prices.
    with_cache = any(each.tokens.cache_read or each.tokens.cache_write for each in calls.values())
    prices = list_prices(input_tokens, with_cache=with_cache)
    return draft_profile(measurements, names, prices, skill_price)
