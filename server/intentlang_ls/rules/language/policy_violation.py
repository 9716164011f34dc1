"""Finds what breaks a `policy`: a denied model or skill, or a required secret that is missing."""

from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import model_id
from intentlang_ls.model.attribute import Attribute
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.rule import Finding, Level, Related, Rule
from intentlang_ls.syntax.tree import Node

POLICY_VIOLATION = Rule(
    "policy-violation",
    Level.WARNING,
    finds="A model or skill that a policy denies, or a secret that one requires and nothing "
    "declares. Environments are not checked.",
    consequence="The toolchain refuses to apply the program while it enforces policies.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" }
        policy "cost" { deny model gpt-4o }""",
    good="""
        agent "triage" { prompt system model "claude-haiku-latest" }
        policy "cost" { deny model gpt-4o }""",
    depends_on_importers=True,
    stops_deployment=True,
)
# These attributes of an agent name something that a policy can deny, of this kind.
_DENIABLE = {
    BLOCKS["agent"]["model"]: "model",
    BLOCKS["agent"]["models"]: "model",
    BLOCKS["agent"]["skill"]: "skill",
    BLOCKS["statements"]["use"]: "skill",
}


class _Denial(NamedTuple):
    policy: str
    span: Span


def _subject(kind: str, name: str) -> tuple[str, str]:
    return kind, model_id(name) if kind == "model" else name


def _denials(program: Program) -> dict[tuple[str, str], _Denial]:
    return {
        _subject(rule.kind, rule.name): _Denial(policy.name, policy.span(rule.node))
        for policy in reversed(program.all("policy"))
        for rule in policy.references
        if rule.node.kind == "deny"
    }


@POLICY_VIOLATION.checks_attributes(lambda attribute: attribute in _DENIABLE)
def check_use(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    kind = _DENIABLE[attribute]
    for token in node.values:
        name = token.value
        subject = _subject(kind, name)
        # Asking by subject keeps an importer's policy from affecting every agent of a library.
        if not program.referrers(*subject, by="policy"):
            continue
        if denial := program.memo.get("denials", lambda: _denials(program)).get(subject):
            yield Finding(
                owner.span(token),
                f"Policy {quoted(denial.policy)} denies the {kind} {quoted(name)}",
                f"Use another {kind}, or change the policy.",
                (Related(denial.span, "denied here"),),
            )


@POLICY_VIOLATION.checks("policy")
def check_policy(program: Program, policy: Declaration) -> Iterator[Finding]:
    for rule in policy.references:
        is_demand = (rule.node.kind, rule.kind) == ("require", "secret")
        if is_demand and not program.declares("secret", rule.name) and program.is_complete:
            message = f"This policy requires the secret {quoted(rule.name)}, and none is declared"
            yield Finding(policy.span(rule), message, "Declare it, or remove the rule.")
