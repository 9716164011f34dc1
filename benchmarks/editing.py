"""What the user waits for while typing."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import sleep

import psutil

from benchmarks.measure import Row, medians, timed
from benchmarks.programs import as_yaml, program, team_count
from intentlang_ls.syntax.document import Document, Position, Range
from tests.support.rpc import SERVE, Rpc, at
from tests.support.texts import ROOT, load, position_of

_YAML_SERVER = "yaml-language-server@1.19.2"
# What is typed, and the pattern of text that it follows. `@` is the number of a team.
_EDITS = {
    "typing in a prompt": ("x", "in region @.\n    Look"),
    "typing in an agent's name": ("x", '\nagent "technical-@'),
    "typing in a `fallback` value": ("x", 'fallback "standby-@'),
    "a new line at the top": ("\n", ""),
}
_SCREEN = 50


class Editor:
    """One open file. Of each eight keystrokes, four add a character and four take one away."""

    def __init__(self, rpc: Rpc, uri: str, text: str, team: int) -> None:
        self.rpc, self.uri = rpc, uri
        self._text, self._team = text, str(team)
        self._strokes = 0

    def place(self, after: str) -> Position:
        # In YAML the names of blocks are unquoted, and a colon follows each key.
        spellings = after, after.replace('"', ""), after.replace(' "', ': "')
        found = next(s for each in spellings if (s := each.replace("@", self._team)) in self._text)
        return position_of(self._text, self._text.index(found) + len(found))

    def press(self, key: str, place: Position) -> None:
        after = (place.line + 1, 0) if key == "\n" else (place.line, place.column + 1)
        is_adding = self._strokes % 8 < 4
        self._strokes += 1
        self.rpc.edit(self.uri, place, place if is_adding else after, key if is_adding else "")

    def wait_for_diagnostics(self, key: str, place: Position) -> float:
        return timed(lambda: (self.press(key, place), self.rpc.published(self.uri)))

    def wait_for_answer(self, method: str, place: Position, asked_at: Position) -> float:
        screen = {
            "start": at(place.line - _SCREEN // 2, 0),
            "end": at(place.line + _SCREEN // 2, 0),
        }
        params = {"textDocument": {"uri": self.uri}, "position": at(*asked_at), "range": screen}

        def edit_and_ask() -> None:
            self.press("x", place)
            assert self.rpc.request(f"textDocument/{method}", params)

        return timed(edit_and_ask)


@contextmanager
def _editor(folder: Path, lines: int, *, in_yaml: bool = False) -> Iterator[Editor]:
    path = folder / f"{lines}" / ("desk.yaml" if in_yaml else "desk.ias")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text := as_yaml(program(lines)) if in_yaml else program(lines))
    with Rpc(_yaml_server() if in_yaml else SERVE) as rpc:
        settings = {"validate": True, "schemaStore": {"enable": False}}
        rpc.answers["workspace/configuration"] = [settings, {}, {}, {}, {}]
        rpc.initialize(path.parent)
        rpc.open(path.as_uri(), text, "yaml" if in_yaml else "intentlang")
        assert bool(rpc.published(path.as_uri())) != in_yaml
        sleep(2)  # until the work that follows a start is done
        rpc.drain()
        # The middle of the file, in a team that the environment overrides.
        yield Editor(rpc, path.as_uri(), text, team_count(lines) // 20 * 10)


def _yaml_server() -> list[str | Path]:
    prefix = ROOT / ".tools" / _YAML_SERVER
    server = prefix / "node_modules" / ".bin" / "yaml-language-server"
    if not server.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix]
        subprocess.run([*install, _YAML_SERVER], check=True)
    return [server, "--stdio"]


def edits_by_size(folder: Path) -> Iterator[Row]:
    with _editor(folder, 100_000) as large, _editor(folder, 1000) as small:
        for name, (key, after) in _EDITS.items():
            waits = (partial(e.wait_for_diagnostics, key, e.place(after)) for e in (large, small))
            yield Row(f"Diagnostics after {name}: 100,000 lines, 1,000", *medians(200, *waits), 2)


def requests_by_size(folder: Path) -> Iterator[Row]:
    requests = {
        "Completion": ("completion", 'fallback "standby-@"\n  on input {\n    delegate to "'),
        "Hover": ("hover", 'agent "front-@'),
        "Inlay hints": ("inlayHint", ""),
        "Semantic tokens": ("semanticTokens/range", ""),
    }
    with _editor(folder, 100_000) as large, _editor(folder, 1000) as small:
        for name, (method, asked) in requests.items():
            waits = (
                partial(e.wait_for_answer, method, e.place('fallback "standby-@'), e.place(asked))
                for e in (large, small)
            )
            yield Row(f"{name} after an edit: 100,000 lines, 1,000", *medians(200, *waits), 3)


def edits_beside_yaml(folder: Path) -> Iterator[Row]:
    def cpu_for_each(editor: Editor, key: str, after: str, strokes: int) -> float:
        server, place = psutil.Process(editor.rpc.process.pid), editor.place(after)
        before = sum(server.cpu_times()[:2])
        for _ in range(strokes):
            editor.wait_for_diagnostics(key, place)
        return (sum(server.cpu_times()[:2]) - before) * 1000 / strokes

    with _editor(folder, 10_000) as ours, _editor(folder, 10_000, in_yaml=True) as theirs:
        cpu_for_each(theirs, "\n", "", 8)  # warms up its compiler
        for name, edit in _EDITS.items():
            costs = cpu_for_each(ours, *edit, 400), cpu_for_each(theirs, *edit, 16)
            yield Row(f"CPU for {name} in 10,000 lines: ours, YAML's server", *costs, 1 / 20)
        memory = (psutil.Process(e.rpc.process.pid).memory_info().rss / 1e6 for e in (ours, theirs))
        yield Row("Memory after those edits: ours, YAML's server", *memory, 1 / 2, "MB")


def unclosed_at_the_top(folder: Path) -> Iterator[Row]:
    """The slowest of the ends of the first twenty lines, with all diagnostics."""
    text = program(10_000)
    sources, files = load({"desk.ias": text})
    file = files["desk.ias"]
    sources.diagnostics(file)

    def type_and_undo(key: str, place: Position) -> float:
        def type_key() -> None:
            sources.project.edit(file, Range(place, place), key)
            sources.diagnostics(file)

        taken = timed(type_key)
        sources.project.edit(file, Range(place, place._replace(column=place.column + 1)), "")
        sources.diagnostics(file)
        return taken

    places = [Position(0, 0), *(Position(n, len(file.document.line(n))) for n in range(20))]
    for name, key in ("quote", '"'), ("brace", "{"):
        edits = (partial(type_and_undo, key, place) for place in places)
        parse, *costs = medians(7, partial(timed, partial(Document, text)), *edits)
        yield Row(f"An opening {name} atop 10,000 lines: the edit, a parse", max(costs), parse, 0.2)
