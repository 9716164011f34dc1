"""A report's parts as Markdown."""

from collections.abc import Iterable

from intentlang_ls.common.text import markdown_text
from intentlang_ls.reports.layout import Footnote, Heading, Part, Sentence, SequenceDiagram
from intentlang_ls.reports.mermaid import sequence_diagram
from intentlang_ls.reports.types.tones import Tone


def render_markdown(title: str, parts: Iterable[Part]) -> str:
    return "\n\n".join([f"# {markdown_text(title)}", *map(_render, parts)])


def _render(part: Part) -> str:
    if isinstance(part, Heading):
        return f"## {markdown_text(part.text)}"
    if isinstance(part, Sentence):
        text = markdown_text(part.text)
        return text if part.tone is Tone.PLAIN else f"**{text}**"
    if isinstance(part, Footnote):
        return f"*{markdown_text(part.text)}*"
    if isinstance(part, SequenceDiagram):
        return f"```mermaid\n{sequence_diagram(part.events)}\n```"
    rows = (_row(row.cells) for row in part.rows)
    return "\n".join([_row(part.header), "|---" * len(part.header) + "|", *rows])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(markdown_text, cells))} |"
