"""What the drill needs of a program besides its plan."""

from typing import NamedTuple

from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.known_models import model_tokens
from intentlang_ls.model.program import Program


class ProgramFacts(NamedTuple):
    """The names in a whole program, as it writes them."""

    models: list[str]
    skills: list[str]
    # The variables that it reads its secrets from.
    secrets: list[str]


def facts_of(program: Program) -> ProgramFacts:
    users = (*program.all("agent"), *program.all("environment"))
    return ProgramFacts(
        [token.value for user in users for x in user.attributes for token in model_tokens(x)],
        [each.name for each in program.all("skill")],
        [text_of(each.node.last("env")) for each in program.all("secret")],
    )


def prompt_of(program: Program, agent: str, environment: str) -> str:
    declaration = program.resolve("agent", agent)
    attribute = declaration.node.last("prompt") if declaration else None
    if overlay := program.resolve("environment", environment):
        overrides = reversed(program.overlays(overlay).get(agent, []))
        attribute = next((x for x in overrides if x.values[0].text == "prompt"), attribute)
    prompt = program.resolve("prompt", text_of(attribute))
    return text_of(prompt.node.last("content")) if prompt else ""
