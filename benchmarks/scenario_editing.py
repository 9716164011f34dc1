"""What a keystroke costs the server beside a file of many scenarios, and in that file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import sleep

import psutil

from benchmarks.editing import Editor
from benchmarks.measure import Row, medians
from benchmarks.programs import program, team_count
from tests.support.rpc import Rpc, at

_LINES = 1000
_TEAMS = team_count(_LINES)
# This is longer than the server waits before it follows an edit in the other open files.
_PAUSE_S = 0.25
_KEYSTROKES = 16
_SCENARIO = """\
[[scenario]]
name = "outage {number}"
agent = "front-{team}"
seed = {number}

[[scenario.fault]]
on = "agent:technical-{team}"
error = "rate_limit"
times = 2

[scenario.expect]
served_by = "standby-{team}"
max_elapsed = "10s"

"""


class Desk:
    """A program and its scenario file, both open."""

    def __init__(self, rpc: Rpc, folder: Path, count: int) -> None:
        folder.mkdir()
        scenarios = "".join(_SCENARIO.format(number=n, team=n % _TEAMS) for n in range(count))
        texts = {folder / "desk.ias": program(_LINES), folder / "desk.sim.toml": scenarios}
        for path, text in texts.items():
            path.write_text(text)
        rpc.initialize(folder, initializationOptions={"dryRunCommand": "panel"})
        for path, text in texts.items():
            rpc.open(path.as_uri(), text)
        self._rpc, self._middle = rpc, f'name = "outage {count // 2}'
        self._saved, self._typed = scenarios, 0
        self._program, self._file = (
            Editor(rpc, path.as_uri(), text, _TEAMS // 2) for path, text in texts.items()
        )
        assert rpc.published(self._file.uri) == []
        sleep(2)  # until the work that follows a start is done
        rpc.drain()

    @property
    def _text(self) -> str:
        """The scenario file as it stands. The editor adds four letters, and takes them away."""
        added = "x" * (4 - abs(self._typed % 8 - 4))
        return self._saved.replace(self._middle, self._middle + added, 1)

    def type_in_program(self, after: str) -> None:
        self._program.wait_for_diagnostics("x", self._program.place(after))

    def type_in_file(self) -> None:
        self._file.wait_for_diagnostics("x", self._file.place(self._middle))
        self._typed += 1

    def type_and_ask(self) -> None:
        """Adds what VS Code asks for when typing pauses: fixes, lenses and the list of tests."""
        self.type_in_file()
        uri, cursor = self._file.uri, at(*self._file.place(self._middle))
        params = {"textDocument": {"uri": uri}}
        place = {"range": {"start": cursor, "end": cursor}, "context": {"diagnostics": []}}
        self._rpc.request("textDocument/codeAction", params | place)
        assert self._rpc.request("textDocument/codeLens", params)
        assert self._rpc.command("listScenarios", uri=uri, text=self._text)["result"]

    def cpu_for(self, keystroke: Callable[["Desk"], None]) -> float:
        """Typing pauses after each keystroke, so each pays for all the work that was put off."""
        server = psutil.Process(self._rpc.process.pid)
        before = sum(server.cpu_times()[:2])
        for _ in range(_KEYSTROKES):
            keystroke(self)
            sleep(_PAUSE_S)
        self._rpc.request("textDocument/foldingRange", {"textDocument": {"uri": self._file.uri}})
        return (sum(server.cpu_times()[:2]) - before) * 1000 / _KEYSTROKES


@contextmanager
def _desk(folder: Path, count: int) -> Iterator[Desk]:
    with Rpc() as rpc:
        yield Desk(rpc, folder / str(count), count)


def many_scenarios(folder: Path) -> Iterator[Row]:
    in_program = Desk.type_in_program
    keystrokes: dict[str, tuple[Callable[[Desk], None], float]] = {
        "in a program's prompt": (partial(in_program, after="in region @.\n    Look"), 3),
        "in an agent's name that a tenth of them use": (
            partial(in_program, after='\nagent "technical-@'),
            3,
        ),
        "in the scenario file": (Desk.type_in_file, 3),
        # Two of these answers have an entry for each scenario, so they are a hundred times as long.
        "there, with the fixes, lenses and tests that VS Code then lists": (Desk.type_and_ask, 5),
    }
    with _desk(folder, 2000) as many, _desk(folder, 20) as few:
        for name, (keystroke, target) in keystrokes.items():
            costs = medians(3, partial(many.cpu_for, keystroke), partial(few.cpu_for, keystroke))
            yield Row(f"CPU for a keystroke {name}: 2,000 open scenarios, 20", *costs, target)
