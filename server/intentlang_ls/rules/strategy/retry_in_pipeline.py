"""Finds pipeline steps whose agent hides its failures from the pipeline."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.overlays import in_environment
from intentlang_ls.rules.rule import Finding, Level, Related, Rule, Scope

RETRY_IN_PIPELINE = Rule(
    "retry-in-pipeline",
    Level.OFF,
    finds="A pipeline step whose agent retries or falls back.",
    consequence="The pipeline never sees the failure, and other steps wait instead of stopping.",
    bad="""
        agent "writer" { prompt system model "gpt-4o" on_error "retry" max_retries 3 }
        pipeline "report" { step "draft" { agent "writer" } }""",
    good="""
        agent "writer" { prompt system model "gpt-4o" }
        pipeline "report" { step "draft" { agent "writer" } }""",
    scope=Scope.ELSEWHERE,
)


@RETRY_IN_PIPELINE.checks("pipeline")
def check(program: Program, pipeline: Declaration) -> Iterator[Finding]:
    for reference in (
        each for each in pipeline.references if each.kind == "agent" and each.enforced
    ):
        for environment in None, *program.environments_of(reference.name):
            agent = program.agent(reference.name, environment)
            if agent is None or not (verb := _recovery_verb(agent)):
                continue
            finding = Finding(
                pipeline.span(reference),
                f"Agent {quoted(agent.name)} {verb}, which hides its failures from the pipeline",
                'Use `on_error "fail"` where the pipeline should stop at once.',
                (Related(agent.on_error.span, "its strategy"),),
            )
            if environment is None:
                yield finding
                break
            yield in_environment(program, environment, finding, [agent.name])


def _recovery_verb(agent: Agent) -> str:
    if agent.retries:
        return "retries"
    return "falls back" if agent.falls_back_to else ""
