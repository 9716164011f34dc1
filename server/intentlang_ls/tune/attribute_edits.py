"""Writes one change to an agent, at the place where that attribute is in effect."""

from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent, AttributeValue
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import remove_attribute
from intentlang_ls.rules.edits import insert_after
from intentlang_ls.rules.gateway import gateway_fixes
from intentlang_ls.rules.rule import Edit
from intentlang_ls.syntax.tree import string_literal
from intentlang_ls.tune.changes import AttributeChange, Knob

# A new attribute goes after the last of these that the agent has, or else after its last line.
_WRITTEN_AFTER = {
    Knob.TIMEOUT: ("model", "models"),
    Knob.ON_ERROR: ("model", "models", "timeout"),
    Knob.MAX_RETRIES: ("on_error",),
    Knob.FALLBACK: ("on_error",),
}


def attribute_of(agent: Agent, knob: Knob) -> AttributeValue[object]:
    attribute: AttributeValue[object] = getattr(agent, "models" if knob is Knob.MODEL else knob)
    return attribute


def is_in_effect(agent: Agent, change: AttributeChange) -> bool:
    """Returns whether the agent has this value already."""
    if change.knob is Knob.GATEWAY:
        return False
    present = attribute_of(agent, change.knob)
    if change.value is None:
        return present.node is None
    return present.value == ((change.value,) if change.knob is Knob.MODEL else change.value)


def change_edits(program: Program, agent: Agent, change: AttributeChange) -> list[Edit]:
    """Returns the edits that write a change to `agent`, as one environment has it.

    Raises `UserError` if the change cannot be written.
    """
    if change.knob is Knob.GATEWAY:
        for fix in gateway_fixes(program, program.agent_of(agent.declaration), str(change.value)):
            return list(fix.edits)
        raise UserError(f"{quoted(agent.name)} cannot have that gateway")
    present = attribute_of(agent, change.knob)
    is_override = present.owner is not agent.declaration
    if change.value is None:
        return remove_attribute(
            program, agent if is_override else program.agent_of(agent.declaration), change.knob
        )
    if is_override and isinstance(change.value, tuple):
        raise UserError("an environment cannot give a list of models")
    value = _literal(change, is_override=is_override)
    if present.node is None:
        block = agent.declaration.node
        last = block.last(*_WRITTEN_AFTER.get(change.knob, ())) or block.children[-1]
        return [insert_after(agent.declaration.span(last), f"{change.knob} {value}")]
    if change.knob in (Knob.MODEL, Knob.MODELS):
        return [Edit(present.span, f"{change.knob} {value}")]
    return [Edit(present.value_span, value)]


def _literal(change: AttributeChange, *, is_override: bool) -> str:
    value = change.value
    if isinstance(value, tuple):
        return f"[{', '.join(map(string_literal, value))}]"
    if isinstance(value, int) and change.knob is Knob.TIMEOUT:
        return string_literal(spell_duration(value))
    return str(value) if isinstance(value, int) and not is_override else string_literal(str(value))
