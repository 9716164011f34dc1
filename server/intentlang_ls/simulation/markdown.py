"""A result as Markdown."""

from collections.abc import Callable, Iterable

from intentlang_ls.common.text import markdown_text
from intentlang_ls.simulation.mermaid import sequence_diagram
from intentlang_ls.simulation.report import Diagram, Heading, Part, Sentence, parts
from intentlang_ls.simulation.results import Json


def render_markdown(result: Json, title: str, locate: Callable[[Json], str]) -> str:
    return "\n\n".join([f"# {markdown_text(title)}", *map(_render, parts(result, locate))])


def _render(part: Part) -> str:
    if isinstance(part, Heading):
        return f"## {markdown_text(part.text)}"
    if isinstance(part, Sentence):
        text = markdown_text(part.text)
        return text if part.tone == "plain" else f"**{text}**"
    if isinstance(part, Diagram):
        return f"```mermaid\n{sequence_diagram(part.events)}\n```"
    rows = (_row(row.cells) for row in part.rows)
    return "\n".join([_row(part.header), "|---" * len(part.header) + "|", *rows])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(markdown_text, cells))} |"
