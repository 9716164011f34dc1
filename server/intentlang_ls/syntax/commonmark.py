"""Parses the blocks of a Markdown text: those of CommonMark, and MkDocs's notes and tabs."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

_SECTION_TITLE = re.compile(r'(?:!!!|\?\?\?\+?) +[\w"]|===[!+]* +"')
_SECTION_INDENT = 4


def _indented_section(state: StateBlock, title: int, end: int, silent: bool) -> bool:
    """Reads what is indented under `!!! note` or `=== "Tab"`, which CommonMark takes for code."""
    start = state.bMarks[title] + state.tShift[title]
    if not _SECTION_TITLE.match(state.src, start):
        return False
    if not silent:
        outer_indent, state.blkIndent = state.blkIndent, state.sCount[title] + _SECTION_INDENT
        state.line = title + 1
        state.push("section_open", "div", 1)
        state.md.block.tokenize(state, title + 1, end)
        state.push("section_close", "div", -1)
        state.blkIndent = outer_indent
    return True


PARSER = MarkdownIt("commonmark").disable("inline")
PARSER.block.ruler.before("fence", "indented_section", _indented_section)
