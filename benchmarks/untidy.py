"""What a keystroke costs in a file where every agent has a finding."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import sleep
from typing import NamedTuple

import psutil

from benchmarks.editing import Editor
from benchmarks.measure import Row, medians
from tests.support.refreshing import VS_CODE, refresh_requests
from tests.support.rpc import Rpc


class Mistake(NamedTuple):
    """Three lines of each agent, where `@` is its number, and the runtime in the settings."""

    lines: tuple[str, str, str]
    runtime: str = ""


_MODEL, _FALLS_BACK, _RETRIES = 'model "gpt-4o"', 'on_error "fallback"', 'on_error "retry"'
_FAILS, _TIMEOUT = 'on_error "fail"', 'timeout "5s"'
MISTAKES = {
    "one unknown model": Mistake(('model "llama3"', _FAILS, _TIMEOUT)),
    "an unknown model of its own": Mistake(('model "llama-@"', _FAILS, _TIMEOUT)),
    "`retry` without `max_retries`": Mistake((_MODEL, _RETRIES, _TIMEOUT)),
    "an unknown fallback of its own": Mistake((_MODEL, _FALLS_BACK, 'fallback "standby-@"')),
    "a misspelt fallback of its own": Mistake((_MODEL, _FALLS_BACK, 'fallback "dsek-@0"')),
    "a syntax error": Mistake(('model = "gpt-4o"', _FAILS, _TIMEOUT)),
    "a needless ignore comment": Mistake((_MODEL, _FAILS, "# intentlang: ignore[invalid-value]")),
    "the wrong provider for AgentSpec": Mistake(('model "gpt-@"', _FAILS, ""), "agentspec"),
}
_HEADER = """\
package "desk" version "1.0.0" lang "3.0"
prompt "system" { content "Answer the ticket." }
agent "admin" { uses prompt "system" model "claude-haiku-4-5" }
"""
_LINES_PER_AGENT = 7
_STROKES = 16
# The server has done what it puts off once it has been idle for so long.
_PAUSE_S = 0.5


def untidy_program(lines: int, mistake: Mistake) -> str:
    body = "".join(f"  {line}\n" for line in ('uses prompt "system"', *mistake.lines))
    agent = f'\nagent "desk-@" {{\n{body}}}\n'
    return _HEADER + "".join(agent.replace("@", str(n)) for n in range(lines // _LINES_PER_AGENT))


def edits(mistake: Mistake) -> list[tuple[str, str]]:
    """Returns what is typed, and after which text: in three names, and a new first line."""
    name = 'agent "desk-@'
    prompt = f'{name}" {{\n  uses prompt "system'
    model = f'{prompt}"\n  {mistake.lines[0][:-1]}'
    return [("x", name), ("x", prompt), ("x", model), ("\n", "")]


def _cpu_once_idle(editor: Editor) -> float:
    server, before = psutil.Process(editor.rpc.process.pid), -1.0
    while before != (now := sum(server.cpu_times()[:2])):
        before = now
        sleep(_PAUSE_S)
    return now


def _cpu_for_each(editor: Editor, key: str, after: str) -> float:
    """Each keystroke is followed by the request for quick fixes, which reads the findings too."""
    place, before = editor.place(after), _cpu_once_idle(editor)
    for _ in range(_STROKES):
        editor.wait_for_diagnostics(key, place)
        params = refresh_requests(editor.uri, place.line)["codeAction"]
        editor.rpc.request("textDocument/codeAction", params)
    return (_cpu_once_idle(editor) - before) * 1000 / _STROKES


@contextmanager
def _editor(folder: Path, lines: int, mistake: Mistake) -> Iterator[Editor]:
    path = folder / str(lines) / "desk.ias"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text := untidy_program(lines, mistake))
    settings = f'runtime = "{mistake.runtime}"\n' if mistake.runtime else ""
    path.with_name("intentlang.toml").write_text(settings)
    with Rpc(patience=600) as rpc:
        rpc.initialize(path.parent, capabilities=VS_CODE)
        rpc.open(path.as_uri(), text)
        assert rpc.published(path.as_uri())
        editor = Editor(rpc, path.as_uri(), text, lines // _LINES_PER_AGENT // 2)
        _cpu_once_idle(editor)
        rpc.drain()
        yield editor


def edits_among_findings(folder: Path) -> Iterator[Row]:
    """Each row is the kind of edit whose cost grows most."""
    for name, mistake in MISTAKES.items():
        with _editor(folder, 100_000, mistake) as large, _editor(folder, 10_000, mistake) as small:
            costs = [
                medians(3, *(partial(_cpu_for_each, each, key, after) for each in (large, small)))
                for key, after in edits(mistake)
            ]
        worst = max(costs, key=lambda each: each[0] / each[1])
        yield Row(
            f"CPU for a keystroke where each agent has {name}: 100,000 lines, 10,000", *worst, 3
        )
