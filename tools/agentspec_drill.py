"""Plays random cases on AgentSpec's server through the drill, and prints what it observes.

    python -m tools.agentspec_drill PATH/TO/agentspec FIRST_SEED COUNT > observations.jsonl

Each line holds one program, and the calls and the end of each of its scenarios.
"""

import json
import socket
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from intentlang_ls.drill.report_types import DrillReport
from intentlang_ls.drill.runner import DrillOptions, run_drill
from intentlang_ls.model.agentspec import COMMIT
from intentlang_ls.scenario.files import ScenarioFile
from tools.agentspec_cases import Case, random_case


def drill(server: str, case: Case) -> list[DrillReport]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    stored = [
        {"name": str(number), "runtime": "agentspec", "expect": {"max_attempts": 100}, **keys}
        for number, keys in enumerate(case.scenarios)
    ]
    with TemporaryDirectory() as folder:
        program = Path(folder, "main.ias")
        program.write_text(case.program, encoding="utf-8")
        file = ScenarioFile(Path(folder, "main.sim.toml"), tomlkit.dumps({"scenario": stored}))
        command = [server, "run", str(program), "--no-auth", "--port", str(port)]
        options = DrillOptions(command, f"http://127.0.0.1:{port}", allows_skills=True)
        return list(run_drill([file], options))


def main(server: str, first_seed: str, count: str) -> None:
    tally = Counter[str]()
    for seed in range(int(first_seed), int(first_seed) + int(count)):
        case, played = random_case(seed), []
        for keys, report in zip(case.scenarios, drill(server, case), strict=True):
            tally[report.status] += 1
            if report.reason:
                print(f"seed {seed}, {keys}: {report.status}: {report.reason}", file=sys.stderr)
            if seen := report.observed:
                calls = [[each.provider, each.model, each.error] for each in seen.calls]
                played.append({"scenario": keys, "calls": calls, "end": seen.outcome})
        line = {"commit": COMMIT, "seed": seed, "program": case.program, "played": played}
        print(json.dumps(line), flush=True)
    print(dict(tally), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
