"""`python -m benchmarks [GROUP...]` prints a Markdown table. Exits 1 if a target is missed."""

import compileall
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import intentlang_ls
from benchmarks import (
    checking,
    diffing,
    dry_runs,
    editing,
    forecasting,
    libraries,
    logs,
    responding,
    scaling,
    scenario_editing,
    soaking,
    starting,
    tuning,
    untidy,
)

GROUPS = {
    "edits": editing.edits_by_size,
    "findings": untidy.edits_among_findings,
    "yaml": editing.edits_beside_yaml,
    "unclosed": editing.unclosed_at_the_top,
    "requests": editing.requests_by_size,
    "refresh": responding.edits_with_requests,
    "hover": responding.hover_behind_requests,
    "unrelated": responding.among_unrelated_files,
    "scenarios": scenario_editing.many_scenarios,
    "library": libraries.shared_library,
    "large": checking.large_file,
    "validator": checking.beside_the_validator,
    "small": checking.small_file,
    "cores": checking.many_files,
    "start": starting.start_up,
    "runs": dry_runs.many_runs,
    "logs": logs.long_logs,
    "spans": logs.long_traces,
    "forecasts": forecasting.weeks,
    "tune": tuning.free_search,
    "diff": diffing.one_file_among_many,
    "pipeline": diffing.long_pipeline,
    "scaling": scaling.ten_times_the_size,
    "soak": soaking.long_soak,
}


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in GROUPS]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. Choose from: {' '.join(GROUPS)}")
    # As in an installation, whatever PYTHONDONTWRITEBYTECODE says.
    compileall.compile_dir(intentlang_ls.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print("| Measure | Result | Baseline | Ratio | Target |\n|---|--:|--:|--:|---|")
    all_met = True
    for name in names or GROUPS:
        with TemporaryDirectory() as folder:
            for row in GROUPS[name](Path(folder)):
                print(row, flush=True)
                all_met &= row.is_met
    return 0 if all_met else 1


sys.exit(main(sys.argv[1:]))
