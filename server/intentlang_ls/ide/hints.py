"""Inlay hints: the worst case beside `on_error`, and the rest of the chain beside `fallback`."""

from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.common.text import arrow_path
from intentlang_ls.ide.describe import fallback_chain, live_analysis
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.reports.bounds import describe_bounds
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.syntax.document import Range


class InlayHint(NamedTuple):
    """A short text that the editor shows after a span."""

    after: Span
    text: str


def hints(
    program: Program,
    file: SourceFile,
    lines: Range,
    *,
    worst_cases: bool,
    chains: bool,
    runtime: RuntimeName | None = None,
) -> Iterator[InlayHint]:
    live = live_analysis(program, runtime)
    for chunk in file.document.chunks_in(lines):
        for declaration in file.declarations_in(chunk):
            if program.resolve("agent", declaration.name) is not declaration:
                continue
            agent = program.agent_of(declaration)
            if worst_cases and agent.on_error.node and (worst := live.worst_case(agent.name)):
                bounds = worst.bounds
                yield InlayHint(
                    agent.on_error.span, describe_bounds(bounds) if bounds else "may loop"
                )
            if chains and (rest := fallback_chain(live, agent)[1:]):
                yield InlayHint(agent.fallback.span, f"→ {arrow_path(rest)}")
