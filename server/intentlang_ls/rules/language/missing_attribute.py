"""Finds required parts that are absent or empty, including a file's `package` line."""

import re
from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.attribute import Attribute, ValueKind, text_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Rule
from intentlang_ls.syntax.tree import Node, string_literal

MISSING_ATTRIBUTE = Rule(
    "missing-attribute",
    Level.ERROR,
    finds="A required part that is absent, such as the `package` line that every file needs. An "
    "empty string counts as absent.",
    consequence="The toolchain refuses to deploy the program.",
    fixes="Add the `package` line.",
    bad="""
        import "./team.ias"
        # team.ias
        agent "triage" { prompt system }""",
    good="""
        import "./team.ias"
        # team.ias
        package "support"
        agent "triage" { prompt system model "gpt-4o" }""",
    depends_on_importers=True,
)

_REQUIRED: dict[str, list[tuple[str, ...]]] = {
    block: [(kind,) for kind, attribute in attributes.items() if attribute.required]
    for block, attributes in BLOCKS.items()
}
# Any one attribute of a tuple meets the requirement.
_REQUIRED["agent"].append(("model", "models"))
_REQUIRED["skill"].append(("tool_mcp", "tool_http", "tool_command", "tool_inline", "execution"))
_REQUIRED["type"].append(("field", "enum", "list"))
_REQUIRED["secret"].append(("env", "store"))
_REQUIRED["guardrail"].append(("keywords", "patterns"))
# In these blocks, the value of one attribute decides which other attribute is required.
_REQUIRED_BY_VALUE = {
    "server": ("transport", {"stdio": "command", "sse": "url", "streamable-http": "url"}),
    "guardrail": ("mode", {"block": "fallback"}),
}
NO_PACKAGE_LINE = "This file has no `package` line"
_FILLED_BY_CHILDREN = (ValueKind.BLOCK, ValueKind.EXPRESSION)
_LANGS = BLOCKS["package"]["lang"].choices
# A comment that a blank line sets apart, such as a licence, stays at the top.
_PREAMBLE = re.compile(r"\ufeff?(?:(?:(?:#|//).*\n)+\r?\n)?")


@MISSING_ATTRIBUTE.checks_attributes(lambda a: a.value is ValueKind.EXPRESSION and a.repeats)
def check_expression(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    if not (owner.damaged or _has_expression(node)):
        span = owner.span(node.values[0] if attribute.named else node.tokens[0])
        yield Finding(span, f"`{attribute.spelling}` has no expression", "Add one after it.")


@MISSING_ATTRIBUTE.checks_attributes(lambda attribute: attribute.named)
def check_named(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    if owner.damaged:
        return
    name, block = node.values[0], attribute.block
    if not name.value and node.kind != "entry":
        yield Finding(
            owner.span(name), f"This {node.kind} has no name", "A name must not be empty."
        )
    is_root_header = node.kind == "package" and owner.file is program.root
    for kinds in [("version",), ("lang",)] if is_root_header else _required(block, node):
        if not _has_any(block, node, kinds):
            options = [f"`{BLOCKS[block][kind].spelling or kind}`" for kind in kinds]
            wanted = "`tool`" if "execution" in kinds else " or ".join(options)
            message = f"{node.kind.capitalize()} {quoted(name.value)} has no {wanted}"
            yield Finding(owner.span(name), message, "Add it: it must not be empty.")


def _required(block: str, node: Node) -> list[tuple[str, ...]]:
    required = _REQUIRED.get(block, [])
    if block in _REQUIRED_BY_VALUE:
        key, needs = _REQUIRED_BY_VALUE[block]
        if needed := needs.get(text_of(node.last(key))):
            return [*required, (needed,)]
    return required


def _has_any(block: str, node: Node, kinds: tuple[str, ...]) -> bool:
    for kind in kinds:
        if (child := node.last(kind)) and _is_filled(BLOCKS[block][kind], child):
            return True
    return False


def _has_expression(node: Node) -> bool:
    return node.last("expression") is not None or (node.kind == "respond" and bool(text_of(node)))


def _is_filled(attribute: Attribute, node: Node) -> bool:
    if attribute.repeats or attribute.group == "tool":
        return True
    if attribute.value in _FILLED_BY_CHILDREN:
        return bool(node.children)
    return bool(text_of(node) or (node.values and attribute.value is ValueKind.LIST))


@MISSING_ATTRIBUTE.checks_file
def check_header(program: Program, file: SourceFile) -> Iterator[Finding]:
    first, chunk = file.first_declaration, file.document.chunks[0]
    if _package_line(file) or chunk.errors:
        return
    span = first.span(first.node.tokens[0]) if first else Span(file, chunk, 0, 0)
    yield Finding(
        span,
        NO_PACKAGE_LINE,
        f"Every file needs one, an imported file too. Start it with `{_header('NAME')}`.",
        fixes=lambda: [_add_header(program, file)],
    )


def _package_line(file: SourceFile) -> Declaration | None:
    packages = (each for each in file.headers if each.kind == "package")
    return min(packages, key=lambda each: each.order, default=None)


def _header(name: str, version: str = "", lang: str = "") -> str:
    values = map(string_literal, (name, version or "1.0.0", lang or "3.0"))
    return "package {} version {} lang {}".format(*values)


def _add_header(program: Program, file: SourceFile) -> Fix:
    """Returns the fix that adds a `package` line. An imported file joins its root's package."""
    if (root := _package_line(program.root)) and root.name:
        version, lang = (text_of(root.node.last(key)) for key in ("version", "lang"))
        header = _header(root.name, version, lang if lang in _LANGS else "")
    else:
        header = _header(file.path.stem if file.path else "main")
    chunk = file.document.chunks[0]
    preamble = _PREAMBLE.match(chunk.text)
    start = preamble.end() if preamble else 0
    gap = "\n" if chunk.text[start:].strip() else ""
    edit = Edit(Span(file, chunk, start, start), f"{header}\n{gap}")
    return Fix("Add a `package` line", [edit])
