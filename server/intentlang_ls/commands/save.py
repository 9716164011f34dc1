"""Keeps a dry run as a stored scenario."""

from dataclasses import fields, replace
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import listed, quoted, shorten
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.paths import scenario_path
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME
from intentlang_ls.scenario.saving import text_to_append
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.judgement import judge, require_profile_for_cost
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import example_run
from intentlang_ls.simulation.seen import seen_in_run, seen_in_samples
from intentlang_ls.workspace.writer import update_text

# Each try widens a saved objective to what the one before has drawn, on each path.
_MOST_TRIES = 3


def as_stored(name: str, dry_run: DryRun, sample: Sample, progress: Progress) -> StoredScenario:
    """Returns the scenario to store. Without an objective of its own, it expects what was seen."""
    scenario, profile = dry_run.scenario, dry_run.plan.profile
    for number, fault in enumerate(scenario.faults):
        if number not in sample.fired and not fault.may_miss:
            problem = f"the fault {quoted(fault.label)} never fired; mend it, or add may_miss=true"
            raise UserError(f"not saved: {problem}")
    if not isinstance(scenario, StoredScenario):
        scenario = with_expectations(scenario, name, _seen(dry_run, sample, progress))
    _require_prices(scenario.expect, dry_run, sample)
    path = relative(profile.path, dry_run.folder) if profile and profile.path else None
    # A runtime that came from the settings stays theirs to change.
    runtime = scenario.runtime if scenario.origin.has("runtime") else DEFAULT_RUNTIME
    return replace(scenario, profile=path, trace=None, runtime=runtime)


def _seen(dry_run: DryRun, sample: Sample, progress: Progress) -> Expectations:
    """Returns expectations that `test` passes, without those that would rest on an assumption."""
    scenario = dry_run.scenario
    if scenario.runs == 1 and not scenario.traffic:
        return seen_in_run(example_run(dry_run.simulator, sample))
    samples = [sample]
    for _ in range(_MOST_TRIES):
        expected = seen_in_samples(scenario, samples)
        judgement = judge(dry_run.simulator, expected, progress)
        if not judgement.mismatches:
            break
        samples += (each.sample for each in judgement.results)
    known = given_keys(expected).keys() - judgement.undecided
    return expected.only(known) if known else expected


def _require_prices(expected: Expectations, dry_run: DryRun, sample: Sample) -> None:
    require_profile_for_cost(expected, dry_run.plan)
    if expected.max_mean_cost is not None and sample.unpriced:
        names = listed(sorted(shorten(str(each)) for each in sample.unpriced), "and")
        raise expected.origin.child("max_mean_cost").error(
            f"cannot be judged without the cost of {names}: "
            "give each a `price` in the profile, and a model its `tokens`"
        )


def with_expectations(scenario: Scenario, name: str, expected: Expectations) -> StoredScenario:
    values = {each.name: getattr(scenario, each.name) for each in fields(Scenario)}
    return StoredScenario(**values, name=name, expect=expected)


def save_scenario(source: Path, scenario: StoredScenario) -> Path:
    """Appends to the scenario file of `source`, and returns that file's path."""
    path = scenario_path(source)
    update_text(path, lambda text: text + text_to_append(source, text, scenario))
    return path
