"""Drafts a profile from logs, from the names in a program, or from both."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import counted, listed, printable, quoted
from intentlang_ls.logs.fields import FieldMap
from intentlang_ls.logs.inputs import find_logs
from intentlang_ls.logs.reader import read_logs
from intentlang_ls.model.agent import Agent, provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.profiling.aggregation import CallAggregator, Window, named_target
from intentlang_ls.profiling.aliases import join_aliases
from intentlang_ls.profiling.backtest import ENOUGH_REQUESTS, backtest
from intentlang_ls.profiling.draft import ProfileDraft, draft_profile
from intentlang_ls.profiling.measurements import Measurements, ProgramNames
from intentlang_ls.profiling.notes import backtest_warnings
from intentlang_ls.profiling.prices import list_prices
from intentlang_ls.profiling.requests.spool import temporary_spool
from intentlang_ls.profiling.study import Study
from intentlang_ls.profiling.toml_text import profile_toml
from intentlang_ls.scenario.profile import read_profile
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.planner import all_subjects, build_plan
from intentlang_ls.workspace.file_set import load_programs


@dataclass(frozen=True, kw_only=True)
class ProfileOptions:
    """How to read the logs, and what they do not say."""

    fields: FieldMap
    window: Window
    # The environment of the program that wrote the logs.
    environment: str = ""
    sample_rate: float | None = None
    skill_price: float | None = None


def build_profile(
    paths: Sequence[Path], options: ProfileOptions, progress: Progress
) -> ProfileDraft:
    """Drafts a profile from the logs among `paths` and the `.ias` files there, and backtests it."""
    logs = [path for path in paths if is_log(path)]
    sources = [path for path in paths if not is_log(path)]
    names = _names_in_files(sources, options.environment) if sources else None
    measurements = _measure(logs, options, names, progress) if logs else None
    draft = priced_draft(measurements, names, options.skill_price)
    if measurements and measurements.study:
        _add_backtests(draft, measurements.study, names, progress)
    return draft


def is_log(path: Path) -> bool:
    return path.suffix != ".ias"


def _names_in_files(paths: list[Path], environment: str) -> ProgramNames:
    sources = load_programs(paths)
    files = [sources.add(path) for path in paths]
    programs = [program for file in files for program in sources.project.programs_of(file)]
    names = names_in([relative(path) for path in paths], programs)
    known = [each.name for program in programs for each in program.all("environment")]
    if environment and environment not in known:
        hint = did_you_mean(environment, known)
        raise UserError(f"--environment: the program has none named {quoted(environment)}. {hint}")
    names.runtime = sources.settings.for_file(files[0].path).runtime or DEFAULT_RUNTIME
    with suppress(UserError):
        written = (build_plan(each, all_subjects(each), environment) for each in programs)
        plans = [RUNTIMES[names.runtime].plan_from(each) for each in written]
        names.plan = None if names.is_partial else _joined(plans)
    return names


def _joined(plans: Sequence[Plan]) -> Plan:
    """Returns one plan with the agents of all. Of two with one name, it has the first."""
    agents = {name: agent for plan in reversed(plans) for name, agent in plan.agents.items()}
    timeouts = {name: x for plan in reversed(plans) for name, x in plan.tool_timeouts.items()}
    pipelines = {name: x for plan in reversed(plans) for name, x in plan.pipelines.items()}
    return replace(plans[0], agents=agents, tool_timeouts=timeouts, pipelines=pipelines)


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
    if agent.script is None and agent.called_skills:
        names.skill_users.add(printable(agent.name))
    if agent.is_router:
        delegates = dict.fromkeys(map(printable, agent.hand_overs))
        names.delegates_by_router[printable(agent.name)] = list(delegates)


def _measure(
    logs: Sequence[Path], options: ProfileOptions, names: ProgramNames | None, progress: Progress
) -> Measurements:
    """Sums up the logs, and reads each once however often it is named.

    Raises `UserError` where no call is left.
    """
    plan = names.plan if names else None
    with temporary_spool() as spool:
        aggregator = CallAggregator(spool, options.window, options.sample_rate, plan)
        skipped_parts = []
        found = read_logs(find_logs(logs), options.fields, progress, aggregator.add_trace)
        with closing(found):
            for name, calls, skipped in found:
                aggregator.add_log(name, calls)
                if skipped.total():
                    skipped_parts.append(f"in {name}: {skipped.summary}")
        measurements = aggregator.finish()
        measurements.skipped += skipped_parts
        if not measurements.measured:
            raise _nothing_to_measure(measurements)
        spool.finish(join_aliases(measurements, names.targets if names else set()))
        measurements.study = Study(spool, plan)
        # An agent's span is no stray entry where it has helped to read a request.
        for name in spool.framed_agents if measurements.study.answers else ():
            measurements.agent_entries.pop(Target(TargetKind.AGENT, name), None)
    return measurements


def _add_backtests(
    draft: ProfileDraft, study: Study, names: ProgramNames | None, progress: Progress
) -> None:
    """Forecasts from the profile as it is written, so that a user's forecast gives the same."""
    draft.warnings += backtest_warnings(study, names)
    asked = {x: each for x, each in study.answers.items() if each.count >= ENOUGH_REQUESTS}
    if not (study.program and names and asked):
        return
    profile = read_profile(Path("measured.profile.toml"), profile_toml(draft))
    plan = replace(study.program.plan, profile=profile)
    for agent in sorted(asked, key=lambda name: (-asked[name].count, name)):
        scenario = Scenario(agent=agent, runtime=names.runtime)
        try:
            draft.backtests[agent] = backtest(plan, scenario, asked[agent], progress)
        except UserError as error:
            draft.warnings.append(f"there is no backtest of {quoted(agent)}: {error}")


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
