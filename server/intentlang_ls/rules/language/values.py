"""Finds values that the toolchain rejects, and values that it accepts but that mean nothing."""

from collections.abc import Iterator
from functools import partial
from math import inf, isinf

from intentlang_ls.common.durations import parse_duration
from intentlang_ls.common.spelling import did_you_mean, nearest
from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.agent import Agent, parse_int
from intentlang_ls.model.attribute import Attribute, ValueKind, text_of
from intentlang_ls.model.idempotence import IDEMPOTENT, mark_of, metadata_entries
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS, NAMED_KINDS, overridden_attribute
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.overlays import STRATEGY_KEYS
from intentlang_ls.rules.repeats import repeats_of_setting
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Rule
from intentlang_ls.syntax.tree import STRING, WORD, Node, Token

INVALID_VALUE = Rule(
    "invalid-value",
    Level.ERROR,
    finds="A value that its attribute does not allow.",
    consequence="The toolchain refuses to deploy the program.",
    fixes="Use the nearest value. Safe where only the case differs.",
    has_safe_fixes=True,
    bad='agent "triage" { prompt system model "gpt-4o" on_error "Retry" max_retries 2 }',
    good='agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 2 }',
)
SUSPICIOUS_VALUE = Rule(
    "suspicious-value",
    Level.WARNING,
    finds="A value that the toolchain accepts but that means nothing: a negative count, a timeout "
    "that is no duration, an unknown `lang`, `method`, `transport`, `metric` or `idempotent`, an "
    'override that its attribute cannot take, or `default "x"` after a skill\'s field.',
    consequence="The program deploys, and does not do what the file says.",
    fixes="Use the nearest value, or add the unit.",
    bad='agent "triage" { prompt system model "gpt-4o" timeout "30" }',
    good='agent "triage" { prompt system model "gpt-4o" timeout "30s" }',
)
_RETIRED_LANG = "1.0"
# The toolchain reads whole numbers into 64 bits.
_WHOLE_NUMBERS = range(-(2**63), 2**63)
_CAN_BE_MEANINGLESS = (ValueKind.INT, ValueKind.DURATION)


@INVALID_VALUE.checks_attributes(lambda attribute: attribute.choices or attribute.bounds)
def check_invalid(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    if _is_enforced(node, attribute):
        agent = program.agent_of(owner) if owner.kind == "agent" else None
        for finding in _outside_valid_values(attribute, owner, node.values[-1]):
            meant = nearest(text_of(node), attribute.choices)
            yield _without_repeats(program, finding, agent, node.kind, meant)


@INVALID_VALUE.checks_attributes(lambda a: a.value in (ValueKind.INT, ValueKind.NUMBER))
def check_size(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    token = node.values[-1]
    is_whole = attribute.value is ValueKind.INT
    if int(token.text) not in _WHOLE_NUMBERS if is_whole else isinf(float(token.text)):
        message = f"This number is too large for `{attribute.spelling}`"
        yield Finding(owner.span(token), message, "Use a smaller one.")


@SUSPICIOUS_VALUE.checks_attributes(lambda attribute: attribute.choices and not attribute.enforced)
def check_choice(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    if not _is_enforced(node, attribute):
        yield from _outside_valid_values(attribute, owner, node.values[-1])


@SUSPICIOUS_VALUE.checks_attributes(lambda a: a.value in _CAN_BE_MEANINGLESS and not a.bounds)
def check_kind(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    return _wrong_kind(attribute, owner, node.values[-1])


def _is_enforced(node: Node, attribute: Attribute) -> bool:
    return attribute.enforced or (node.kind, text_of(node)) == ("lang", _RETIRED_LANG)


def _replacing(span: Span, message: str, advice: str, meant: str | None, safe: bool) -> Finding:
    text = f'"{meant}"' if span.text.startswith('"') else meant or ""
    fixes = [Fix(f"Replace with {text}", [Edit(span, text)], safe)] if meant else []
    return Finding(span, message, advice, fixes=lambda: fixes)


def _without_repeats(
    program: Program, finding: Finding, agent: Agent | None, key: str, value: str | None
) -> Finding:
    """Holds back a respelling that switches on failure handling around a skill that is not safe."""
    if agent is None or value is None or key not in STRATEGY_KEYS:
        return finding
    repeats = repeats_of_setting(program, agent, key, value)
    return finding._replace(
        help=finding.help + repeats.advice, fixes=lambda: repeats.allowed(finding.fixes())
    )


def _outside_valid_values(
    attribute: Attribute, owner: Declaration, token: Token
) -> Iterator[Finding]:
    if (value := token.value) in attribute.choices:
        return
    name = f"`{attribute.spelling}`" if attribute.spelling else "a parameter's type"
    span = owner.span(token)
    if attribute.choices and value:
        meant = nearest(value, attribute.choices)
        safe = attribute.enforced and meant is not None and meant.casefold() == value.casefold()
        message = f"{quoted(value)} is no valid value for {name}"
        yield _replacing(span, message, did_you_mean(value, attribute.choices), meant, safe)
    elif attribute.bounds and not attribute.bounds[0] <= float(value) <= attribute.bounds[1]:
        low, high = attribute.bounds
        advice = (
            "It must not be negative." if high == inf else f"Use a number from {low} to {high}."
        )
        yield Finding(span, f"{code(value)} is out of range for {name}", advice)


def _wrong_kind(attribute: Attribute, owner: Declaration, token: Token) -> Iterator[Finding]:
    value = token.value
    if advice := _advice_on_kind(attribute.value, value):
        lacks_unit = attribute.value is ValueKind.DURATION and value.isdigit()
        meant = f"{value}s" if lacks_unit and parse_duration(f"{value}s") else None
        message = f"{quoted(value)} means nothing for `{attribute.spelling}`"
        yield _replacing(owner.span(token), message, advice, meant, safe=False)


def _advice_on_kind(kind: ValueKind, value: str) -> str:
    """Returns what to write instead, or an empty string if the value is of this kind."""
    if kind is ValueKind.DURATION:
        if value and ((ms := parse_duration(value)) is None or ms < 0):
            return 'Write a duration with its unit, such as "500ms", "30s" or "1m30s".'
    elif kind is ValueKind.INT:
        if (count := parse_int(value)) is None or count < 0:
            return "Use a whole number that is not negative."
    elif kind is ValueKind.BOOL and value not in ("true", "false"):
        return "Use `true` or `false`."
    elif kind is ValueKind.NUMBER and not _is_number(value):
        return "Use a number."
    elif kind in (ValueKind.BLOCK, ValueKind.MAP):
        return "An environment cannot override a block."
    return ""


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


@SUSPICIOUS_VALUE.checks_attributes(lambda attribute: attribute.block == "overlay")
def check_overrides(
    program: Program, environment: Declaration, overlay: Node, _: Attribute
) -> Iterator[Finding]:
    kind = overlay.values[0].text
    last = {node.tokens[0].text: node.values for node in overlay.all("override")}
    # The agent is read only for a finding, so that an edit to it leaves a sound environment alone.
    agent = partial(program.agent, overlay.values[1].value if kind == "agent" else "", environment)
    for key, value in last.values() if kind in NAMED_KINDS else ():
        if attribute := overridden_attribute(kind, key.text):
            if value.value:
                wrong = list(_wrong_kind(attribute, environment, value))
                for finding in wrong or _outside_valid_values(attribute, environment, value):
                    meant = nearest(value.value, attribute.choices)
                    yield _without_repeats(program, finding, agent(), key.text, meant)
        elif meant := nearest(key.text, (k for k, a in BLOCKS[kind].items() if a.spelling == k)):
            message = f"{code(key.text)} is not an attribute of this {kind}, so it changes nothing"
            finding = _replacing(
                environment.span(key), message, f"Did you mean `{meant}`?", meant, safe=False
            )
            yield _without_repeats(program, finding, agent(), meant, value.value)


@SUSPICIOUS_VALUE.checks("skill")
def check_mark(program: Program, skill: Declaration) -> Iterator[Finding]:
    """Checks a skill's `idempotent` mark, or else finds a key that was meant to be one."""
    if mark := mark_of(skill):
        token = mark.values[-1]
        if token.value not in IDEMPOTENT.choices and not mark.broken:
            message = f"{quoted(token.value)} is no valid value for `{IDEMPOTENT.spelling}`"
            meant = nearest(token.value, IDEMPOTENT.choices)
            advice = did_you_mean(token.value, IDEMPOTENT.choices)
            yield _replacing(skill.span(token), message, advice, meant, safe=False)
        return
    for entry in metadata_entries(skill):
        key = entry.values[0]
        if text_of(entry).lower() in IDEMPOTENT.choices and (
            meant := nearest(key.value, [IDEMPOTENT.spelling])
        ):
            message = f"{code(key.value)} does not mark the skill"
            yield _replacing(
                skill.span(key), message, f"Did you mean `{meant}`?", meant, safe=False
            )


@SUSPICIOUS_VALUE.checks_attributes(lambda attribute: attribute.block == "fields")
def check_fields(
    program: Program, skill: Declaration, fields: Node, _: Attribute
) -> Iterator[Finding]:
    for field in fields.all("field")[1:]:
        name, kind = field.values
        if name.kind == WORD and name.text == "default" and kind.kind == STRING:
            message = "A skill's fields have no defaults, so this declares a field named `default`"
            yield Finding(skill.span(field), message, "Remove it.")
