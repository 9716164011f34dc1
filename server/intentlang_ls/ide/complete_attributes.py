"""Finds the attributes and declarations that may be written at the cursor."""

from collections.abc import Iterator

from intentlang_ls.ide.complete_values import has_values
from intentlang_ls.ide.completion_context import CompletionContext
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind
from intentlang_ls.ide.describe import describe_attribute
from intentlang_ls.model.attribute import Attribute, ValueKind
from intentlang_ls.model.idempotence import IDEMPOTENT, mark_of
from intentlang_ls.model.schema import BLOCKS, NAMED_KINDS
from intentlang_ls.model.source import Declaration
from intentlang_ls.syntax.tree import Node

_BLOCK = "{\n\t$0\n}"
_AGENT = 'agent "${1:name}" {\n\tuses prompt "$2"\n\tmodel "$3"'
_SNIPPETS = {
    ("file", "package"): 'package "${1:name}" version "${2:0.1.0}" lang "3.0"',
    ("file", "import"): 'import "$1"',
    ("file", "plugin"): 'plugin "$1"',
    ("file", "agent"): _AGENT + "$0\n}",
    ("file", "prompt"): 'prompt "${1:name}" {\n\tcontent "$0"\n}',
    ("file", "skill"): 'skill "${1:name}" {\n\tdescription "$2"\n\tinput {\n\t\t${3:query} string '
    "required\n\t}\n\toutput {\n\t\t${4:result} string\n\t}\n"
    '\ttool command {\n\t\tbinary "$0"\n\t}\n}',
    ("file", "pipeline"): 'pipeline "${1:name}" {\n\tstep "${2:first}" {\n\t\tagent "$3"\n\t}\n}',
    (
        "file",
        "deploy",
    ): 'deploy "${1:name}" target "${2|process,docker,docker-compose,kubernetes|}" ' + _BLOCK,
    ("pipeline", "step"): 'step "${1:name}" {\n\tagent "$2"\n}',
    ("validate", "rule"): 'rule ${1:name} ${2|error,warning|}\n\t"${3:message}"\n\twhen $0',
    ("eval", "case"): 'case ${1:name}\n\tinput "$2"\n\texpect "$0"',
    ("statements", "if"): "if ${1:condition} " + _BLOCK,
    ("statements", "for"): "for each ${1:item} in ${2:items} " + _BLOCK,
}
_RECIPES = {
    "agent that retries": '\n\ton_error "retry"\n\tmax_retries ${4:3}\n}',
    "agent with a fallback": '\n\ton_error "fallback"\n\tfallback "$4"\n}',
}
_VALUE_SNIPPETS = {
    ValueKind.STRING: '"$1"',
    ValueKind.DURATION: '"$1"',
    ValueKind.LIST: '["$1"]',
    ValueKind.BOOL: "${1|true,false|}",
    ValueKind.BLOCK: _BLOCK,
    ValueKind.MAP: _BLOCK,
}
# These rows have no braces, and their own attributes may stand on the lines below them.
_CONTINUED = ("case", "rule")
_EXCLUSIVE = {"models": "model"}


def allowed_attributes(context: CompletionContext) -> Iterator[tuple[str, str, Attribute]]:
    """Yields the block, kind and row of each attribute allowed here, present already or not."""
    block, first = context.block, context.before[0].text if context.before else ""
    rows = BLOCKS.get(block, {})
    for row in rows.values() if first else ():
        if row.spelling.partition(" ")[0] == first or not row.spelling:
            inner = BLOCKS.get(row.block, {}).items()
            yield from ((row.block, kind, each) for kind, each in inner if each.inline)
    if continued := _continued(context):
        inner = BLOCKS[continued.kind].items()
        yield from ((continued.kind, kind, each) for kind, each in inner if not each.inline)
    yield from ((block, kind, row) for kind, row in rows.items() if not row.inline)


def _continued(context: CompletionContext) -> Node | None:
    """Returns the `case` or `rule` above the cursor, whose attributes may go on here."""
    siblings = context.blocks[-1].node.children if context.blocks else ()
    above = [each for each in siblings if each.start < context.replaced.start]
    return above[-1] if above and above[-1].kind in _CONTINUED else None


def _slot(kind: str, row: Attribute) -> str:
    return row.group or _EXCLUSIVE.get(kind, kind)


def _is_present(context: CompletionContext, block: str, kind: str, row: Attribute) -> bool:
    if row.repeats:
        return False
    if row.inline:
        return any(token.text == row.spelling for token in context.before)
    holder = context.blocks[-1].node if context.blocks else None
    holder = holder if block == context.block else _continued(context)
    rows = BLOCKS[block]
    return any(
        child.kind in rows
        and _slot(child.kind, rows[child.kind]) == _slot(kind, row)
        and not child.start <= context.replaced.start <= child.end
        for child in (holder.children if holder else ())
    )


def _snippet(block: str, kind: str, row: Attribute) -> str:
    if snippet := _SNIPPETS.get(("statements" if block == "if" else block, kind)):
        return snippet
    value = _VALUE_SNIPPETS.get(row.value, "$1" if row.value is not ValueKind.NONE else "")
    if row.choices and row.value is ValueKind.STRING:
        value = f'"${{1|{",".join(row.choices)}|}}"'
    name = '"${1:name}"' if row.named else ""
    return " ".join(filter(None, [row.spelling, name, value]))


def attribute_suggestions(
    context: CompletionContext, written: list[str]
) -> Iterator[CompletionItem]:
    """Yields the attributes that fit here and start with the words `written`, such as `uses`."""
    if context.block in ("environment", "overlay"):
        yield from _overlay_suggestions(context) if not context.before else ()
        return
    if context.owner and not context.before:
        yield from _mark_suggestions(context, context.owner)
    start = "".join(f"{word} " for word in written)
    for block, kind, row in allowed_attributes(context):
        is_second_declaration = block == "file" and bool(context.before)
        if not row.spelling.startswith(start) or not row.spelling or row.deprecated:
            continue
        if not is_second_declaration and not _is_present(context, block, kind, row):
            label, snippet = row.spelling[len(start) :], _snippet(block, kind, row)[len(start) :]
            item_kind = (
                CompletionKind.KEYWORD
                if block in ("file", "statements", "if")
                else CompletionKind.ATTRIBUTE
            )
            retriggers = "$1" in snippet and has_values(row)
            doc = describe_attribute(row)
            yield CompletionItem(label, item_kind, label, snippet, doc=doc, retriggers=retriggers)
    if context.block == "file" and not context.before:
        for label, ending in _RECIPES.items():
            yield CompletionItem(label, CompletionKind.KEYWORD, "", _AGENT + ending)


def _mark_suggestions(context: CompletionContext, owner: Declaration) -> Iterator[CompletionItem]:
    """Yields the `idempotent` mark in a skill that lacks it, with its block where that is due."""
    if not (context.block == "skill" or context.is_in_skill_metadata):
        return
    if (mark := mark_of(owner)) and not mark.start <= context.replaced.start <= mark.end:
        return
    label, snippet = IDEMPOTENT.spelling, f'{IDEMPOTENT.spelling} "${{1|false,true|}}"'
    if not context.is_in_skill_metadata:
        snippet = f"metadata {{\n\t{snippet}\n}}"
    text = label if context.is_in_skill_metadata else ""
    yield CompletionItem(
        label, CompletionKind.ATTRIBUTE, text, snippet, doc=describe_attribute(IDEMPOTENT)
    )


def _overlay_suggestions(context: CompletionContext) -> Iterator[CompletionItem]:
    if context.block == "environment":
        for kind in sorted(NAMED_KINDS - {"environment", "binding"}):
            snippet = f'{kind} "$1" {_BLOCK}'
            yield CompletionItem(kind, CompletionKind.KEYWORD, kind, snippet, retriggers=True)
        return
    overlay = context.blocks[-1].node
    present = {n.tokens[0].text for n in overlay.children if n.start != context.replaced.start}
    kind = overlay.tokens[0].text
    for key, row in BLOCKS[kind].items() if kind in NAMED_KINDS else ():
        is_scalar = (
            row.value not in (ValueKind.BLOCK, ValueKind.MAP, ValueKind.LIST) and not row.repeats
        )
        if is_scalar and key in row.spelling.split() and key not in present:
            yield CompletionItem(
                key,
                CompletionKind.ATTRIBUTE,
                key,
                f'{key} "$1"',
                doc=describe_attribute(row),
                retriggers=has_values(row),
            )
