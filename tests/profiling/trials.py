"""Measures a profile in the made-up world, and compares its forecasts with that world."""

from pathlib import Path
from typing import NamedTuple

import tomlkit

from intentlang_ls.commands.dry_run import prepare
from intentlang_ls.common.progress import no_progress
from intentlang_ls.logs.fields import parse_field_map
from intentlang_ls.profiling.aggregation import Window
from intentlang_ls.profiling.profiler import ProfileOptions, build_profile
from intentlang_ls.profiling.toml_text import profile_toml
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.workspace.file_set import load_programs
from tests.world.conditions import PRICES
from tests.world.export import write_spans
from tests.world.program import CHANGES, edited, help_desk, source
from tests.world.week import STOP_GAPS, Truth


class Errors(NamedTuple):
    """By what share of the truth each figure of a forecast is too high."""

    p95: float
    calls: float
    cost: float
    misses: float


class Trial:
    """One week of a world, and the profile that its spans give."""

    def __init__(self, folder: Path, world, habits):
        self._folder, self._world = folder, world
        self._agents = help_desk(has_loop=world.variation.has_loop)
        self.program, self.profile = folder / "main.ias", folder / "week.profile.toml"
        self.program.write_text(source(self._agents))
        self.logs = write_spans(world.play(self._agents), folder, habits)
        options = ProfileOptions(fields=parse_field_map([]), window=Window(), skill_price=0)
        self.draft = build_profile([*self.logs, self.program], options, no_progress)
        document = tomlkit.parse(profile_toml(self.draft))
        # List prices change, and the world has its own.
        for model, (sent, received) in PRICES.items():
            document["model"][model]["price"] = {"input": sent, "output": received}
        self.profile.write_text(tomlkit.dumps(document))

    def errors(self, change: str, runs: int) -> Errors:
        """Forecasts a changed program, and plays the same week with it."""
        agents = edited(self._agents, **CHANGES[change])
        path = self._folder / "changed.ias"
        path.write_text(source(agents))
        sources = load_programs([path])
        scenario = Scenario(
            agent="frontdesk", runs=runs, profile=self.profile.name, degraded=tuple(STOP_GAPS)
        )
        sample = prepare(sources, sources.add(path), scenario).sample(no_progress)
        truth = Truth(self._world.play(agents))
        calls = sum(count for key, count in sample.calls.items() if key.startswith("model:"))
        return Errors(
            sample.times().percentile(95) / 1000 / truth.p95 - 1,
            calls / runs / truth.model_calls - 1,
            sample.costs.mean / 1e9 / truth.cost - 1,
            (1 - sample.full_rate) / truth.misses - 1,
        )
