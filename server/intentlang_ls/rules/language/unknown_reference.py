"""Finds references to names that nothing declares."""

from collections.abc import Iterator

from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.program import Program
from intentlang_ls.model.references import LOCAL_KINDS
from intentlang_ls.model.schema import NAMED_KINDS
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.rule import Finding, Level, Rule
from intentlang_ls.rules.unknown_names import unknown_name

UNKNOWN_REFERENCE = Rule(
    "unknown-reference",
    Level.ERROR,
    finds="A name that resolves to nothing, other than a `fallback`.",
    consequence="The toolchain refuses to deploy the program, or an override changes nothing.",
    fixes="Use the nearest name, import the file that declares it, or create it.",
    bad='agent "triage" { uses prompt "sytsem" model "gpt-4o" }',
    good='agent "triage" { uses prompt "system" model "gpt-4o" }',
    depends_on_importers=True,
)


@UNKNOWN_REFERENCE.checks()
def check(program: Program, declaration: Declaration) -> Iterator[Finding]:
    for reference in declaration.references:
        kind, name, node = reference.kind, reference.name, reference.node
        if not reference.enforced or node.kind == "fallback":
            continue
        if kind not in NAMED_KINDS and node.kind == "overlay":
            message = f"{code(kind)} is not a kind of declaration that can be overridden"
            yield Finding(
                declaration.span(node.tokens[0]), message, did_you_mean(kind, NAMED_KINDS)
            )
        elif kind not in LOCAL_KINDS and not program.declares(kind, name) and program.is_complete:
            span, message = declaration.span(reference), f"There is no {kind} {quoted(name)}"
            yield unknown_name(program, declaration, node, span, kind, name, message)
