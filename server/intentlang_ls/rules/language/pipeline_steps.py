"""Finds pipeline steps that wait for each other, or for a step that does not exist."""

from collections.abc import Iterator
from functools import partial

from intentlang_ls.common.graphs import cycles, reachable, shortest_path
from intentlang_ls.common.spelling import NameIndex
from intentlang_ls.common.text import arrow_path, quoted
from intentlang_ls.model.agent_graph import MOST_EDGES_SEARCHED
from intentlang_ls.model.pipeline import dependencies, read_steps
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.language.unknown_reference import UNKNOWN_REFERENCE
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Related, Rule
from intentlang_ls.syntax.tree import string_literal

PIPELINE_CYCLE = Rule(
    "pipeline-cycle",
    Level.ERROR,
    finds="Steps whose `depends_on` form a cycle, or a step that depends on itself.",
    consequence="None of these steps can ever start.",
    bad="""
        agent "writer" { prompt system model "gpt-4o" }
        pipeline "report" { step "draft" { agent "writer" depends_on ["edit"] }
            step "edit" { agent "writer" depends_on ["draft"] } }""",
    good="""
        agent "writer" { prompt system model "gpt-4o" }
        pipeline "report" { step "draft" { agent "writer" }
            step "edit" { agent "writer" depends_on ["draft"] } }""",
)


@PIPELINE_CYCLE.checks("pipeline")
def check_cycles(program: Program, pipeline: Declaration) -> Iterator[Finding]:
    steps = read_steps(pipeline)
    needs = dependencies(steps).__getitem__
    for members in map(set, cycles(filter(needs, steps), needs)):
        for name in members:
            for token in (token for token in steps[name].depends_on if token.value in members):
                back = shortest_path(token.value, name, needs, members, MOST_EDGES_SEARCHED)
                other = pipeline.span(steps[token.value].node.values[0])
                yield Finding(
                    pipeline.span(token),
                    "Steps wait for each other: "
                    + arrow_path([name, *(back or [token.value, "…", name])]),
                    "Remove one of these dependencies.",
                    (Related(other, "the step that it waits for"),),
                )


@UNKNOWN_REFERENCE.checks("pipeline")
def check_names(program: Program, pipeline: Declaration) -> Iterator[Finding]:
    steps = read_steps(pipeline)
    unknown = [(s.name, t) for s in steps.values() for t in s.depends_on if t.value not in steps]
    if not unknown or pipeline.damaged:
        return
    index, needs = NameIndex(steps), dependencies(steps)

    def fixes(step: str, span: Span, match: str | None) -> Iterator[Fix]:
        if match is not None and step not in reachable([match], needs.__getitem__):
            yield Fix(f"Replace with {quoted(match)}", [Edit(span, string_literal(match))])

    for step, token in unknown:
        span, match = pipeline.span(token), index.nearest(token.value, excluding=step)
        advice = f"Did you mean {quoted(match)}?" if match else "Add the step, or remove this."
        message = f"This pipeline has no step {quoted(token.value)}"
        yield Finding(span, message, advice, fixes=partial(fixes, step, span, match))
