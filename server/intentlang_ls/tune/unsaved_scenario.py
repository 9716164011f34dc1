"""Turns a dry run that need not be saved into a scenario file that can be tuned for."""

from dataclasses import replace
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.save import with_expectations
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.paths import scenario_path
from intentlang_ls.scenario.saving import scenario_text
from intentlang_ls.simulation.judgement import require_profile_for_cost
from intentlang_ls.tune.report_types import TuningReport

_USUAL_OBJECTIVE = Expectations(min_full_rate=0.999)
_NO_OBJECTIVE = "No objective was given, so it looked for full answers to 99.9% of the requests."


class UnsavedScenario:
    """The scenario of a dry run of the program at `source`, held to an objective."""

    def __init__(self, dry_run: DryRun, source: Path, expected: Expectations) -> None:
        require_profile_for_cost(expected, dry_run.plan)
        self._dry_run = dry_run
        self._has_objective = bool(given_keys(expected))
        stored = with_expectations(
            replace(dry_run.scenario, trace=None),
            "this scenario",
            expected if self._has_objective else _USUAL_OBJECTIVE,
        )
        self.file = ScenarioFile(scenario_path(source), scenario_text(stored))

    def annotate(self, report: TuningReport) -> TuningReport:
        """Notes an objective that was assumed, and drops the notes that the dry run has given."""
        notes = [each for each in report.notes if each not in self._dry_run.reporter.notes]
        return replace(report, notes=notes if self._has_objective else [*notes, _NO_OBJECTIVE])
