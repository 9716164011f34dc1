"""Finds models whose provider the toolchain has to guess."""

from collections.abc import Iterator

from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agent import PROVIDERS, is_provider_guessed
from intentlang_ls.model.attribute import Attribute
from intentlang_ls.model.known_models import MODEL_ATTRIBUTES, model_tokens
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.rule import Finding, Level, Rule
from intentlang_ls.syntax.tree import Node

UNKNOWN_PROVIDER = Rule(
    "unknown-provider",
    Level.INFO,
    finds="A model whose name does not tell its provider. Dry runs take it for Anthropic's. "
    "Each such name gets one note in a file.",
    consequence="The toolchain sends it to Ollama where `OLLAMA_HOST` is set, else to OpenAI where "
    "`OPENAI_API_KEY` is, else to Anthropic. So the provider can differ between machines.",
    bad='agent "triage" { prompt system model "llama3.2" }',
    good='agent "triage" { prompt system model "ollama/llama3.2" }',
)


@UNKNOWN_PROVIDER.checks_attributes(lambda attribute: attribute in MODEL_ATTRIBUTES)
def check(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    for token in model_tokens(node):
        if token.value and is_provider_guessed(token.value):
            prefixes = listed([f"`{provider}/`" for provider in PROVIDERS], "or")
            yield Finding(
                owner.span(token),
                f"The provider of {quoted(token.value)} depends on the deployment's environment "
                "variables, and dry runs guess that it is anthropic",
                f"Start the name with {prefixes}.",
                cause=token.value,
            )
