"""Draws a report's parts on the command line, with links that start from the working directory."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from intentlang_ls.cli.console import paint
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import markdown_text
from intentlang_ls.reports.markdown import Markdown
from intentlang_ls.reports.parts import Part, Section
from intentlang_ls.reports.terminal import Painter, Terminal
from intentlang_ls.reports.types.links import SourceLink


def render_parts(
    parts: Iterable[Part], painter: Painter = paint, *, folder: Path | None = None
) -> str:
    """Returns text for the terminal. The parts' links start from `folder`."""
    return Terminal(painter, _link_speller(folder)).render(parts)


def render_page(title: str, parts: Iterable[Part], *, folder: Path | None) -> str:
    """Returns a page of Markdown. The parts' links start from `folder`."""
    spell = _link_speller(folder)
    return Markdown(lambda link: markdown_text(spell(link))).render([Section(title, list(parts))])


def _link_speller(folder: Path | None) -> Callable[[SourceLink], str]:
    name = cache(lambda path: relative((folder or Path()) / path))
    return lambda link: f"{name(link.path)}:{link.line}"
