"""Finds what the schema marks as deprecated."""

from collections.abc import Iterator

from intentlang_ls.model.attribute import Attribute
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.rule import Finding, Level, Rule
from intentlang_ls.syntax.tree import Node

DEPRECATED_SYNTAX = Rule(
    "deprecated-syntax",
    Level.WARNING,
    finds="`binding` or `execution`, which are left over from IntentLang 1.0.",
    consequence="A later toolchain may stop reading them.",
    bad='binding "local" adapter "local-mcp" { default true }',
    good='deploy "local" target "process" { default true }',
    tag="deprecated",
)


@DEPRECATED_SYNTAX.checks_attributes(lambda attribute: attribute.deprecated)
def check(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    message = f"`{attribute.spelling}` is deprecated"
    yield Finding(owner.span(node.tokens[0]), message, f"Use `{attribute.deprecated}`.")
