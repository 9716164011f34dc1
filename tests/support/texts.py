"""Short programs for tests."""

import re
from functools import cache
from pathlib import Path
from textwrap import dedent

from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.syntax.document import Position
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "support"
CONFORMANCE = ROOT / "tests" / "conformance"
HELPDESK = CONFORMANCE / "scenarios" / "helpdesk.ias"
HEADER = 'package "p" version "1" lang "3.0"\nprompt "system" { content "Hi" }\n'
NOWHERE = Path("/nowhere-intentlang").absolute()
# Most programs here mix providers or run commands, and that note has tests of its own.
WITHOUT_RUNTIME_NOTE = RuleSelection(ignore=frozenset({"unnamed-runtime"}))


def agent(name, *lines, model="gpt-4o"):
    body = "".join(f"  {line}\n" for line in ('uses prompt "system"', f'model "{model}"', *lines))
    return f'agent "{name}" {{\n{body}}}\n'


def falls_back(name, backup, *lines, **options):
    return agent(name, 'on_error "fallback"', f'fallback "{backup}"', *lines, **options)


def retries(name, count, *lines):
    return agent(name, 'on_error "retry"', f"max_retries {count}", *lines)


def skill(name, timeout="5s"):
    fields = "input { q string } output { a string }"
    tool = f'tool command {{ binary "b" timeout "{timeout}" }}'
    return f'skill "{name}" {{ description "d" {fields} {tool} }}\n'


@cache
def sample_texts():
    paths = sorted([*CONFORMANCE.rglob("*.ias"), *EXAMPLE.glob("*.ias")])
    return [path.read_bytes().decode("utf-8-sig") for path in paths]


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def split_files(text):
    """A line such as `# team.ias` starts another file."""
    parts = re.split(r"(?m)^# (\S+\.ias)\n", dedent(text))
    return dict(zip(["main.ias", *parts[1::2]], parts[::2], strict=True))


def load(text, selection=WITHOUT_RUNTIME_NOTE):
    """The sources of a program in memory, and its files by name."""
    sources = SourceStore(SettingsFinder(), selection)
    texts = split_files(text) if isinstance(text, str) else text
    return sources, {name: sources.add_buffer(NOWHERE / name, each) for name, each in texts.items()}


def position_of(text, offset):
    before = re.split(r"\r\n|\r|\n", text[:offset])
    return Position(len(before) - 1, len(before[-1]))


def cursor_in(text):
    """The cursor is at `$0`. Returns it with the sources and files."""
    texts = split_files(text)
    marked = next(name for name, each in texts.items() if "$0" in each)
    position = position_of(texts[marked], texts[marked].index("$0"))
    sources, files = load({name: each.replace("$0", "") for name, each in texts.items()})
    return Cursor(sources.project, files[marked], position), sources, files


def findings(sources, files):
    return [
        (
            name,
            each.rule.name,
            each.finding.span.range,
            each.finding.text,
            *((related.span.range, related.message) for related in each.finding.related),
        )
        for name, file in files.items()
        for each in sources.diagnostics(file)
    ]
