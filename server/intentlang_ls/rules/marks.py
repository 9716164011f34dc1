"""Writes a skill's `idempotent` mark."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.idempotence import IDEMPOTENT, mark_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.edits import indent_of, insert_after, insert_before
from intentlang_ls.rules.rule import Edit, Fix


def mark_fixes(program: Program, name: str) -> Iterator[Fix]:
    """Yields a fix for each mark. Only the skill's author knows which is true, so both wait."""
    for value, meaning in ("true", "safe to repeat"), ("false", "never to be repeated"):
        if edit := mark_edit(program, name, value):
            title = f'Mark {quoted(name)} as {meaning}: `idempotent "{value}"`'
            yield Fix(title, [edit], is_listed_only=True)


def mark_edit(program: Program, name: str, value: str) -> Edit | None:
    """Returns the edit that sets the mark, or None where the skill cannot be read in full."""
    skill = program.resolve("skill", name)
    if skill is None or skill.damaged or not skill.node.children:
        return None
    if mark := mark_of(skill):
        return Edit(skill.span(mark.values[-1]), f'"{value}"')
    entry = f'{IDEMPOTENT.spelling} "{value}"'
    block = skill.node.last("metadata")
    if block and block.children:
        # AgentSpec's formatter sorts the keys.
        for each in block.all("entry"):
            if each.values[0].value > IDEMPOTENT.spelling:
                return insert_before(skill.span(each), entry)
        return insert_after(skill.span(block.children[-1]), entry)
    if block and not any(block.start < each.start < block.end for each in skill.chunk.comments()):
        return Edit(skill.span(block), _metadata(skill, entry))
    return insert_after(skill.span(skill.node.children[-1]), _metadata(skill, entry))


def _metadata(skill: Declaration, entry: str) -> str:
    """Returns a `metadata` block, laid out as the skill's last attribute is."""
    last = skill.span(skill.node.children[-1])
    if not (indent := indent_of(last)) or "\n" not in skill.span(skill.node).text:
        return f"metadata {{ {entry} }}"
    return f"metadata {{\n{indent}{indent}{entry}\n{indent}}}"
