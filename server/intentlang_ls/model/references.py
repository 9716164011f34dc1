"""Reads a top-level node against the schema, to find its attributes and its references."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from intentlang_ls.model.attribute import Attribute, ValueKind, text_of
from intentlang_ls.model.schema import BLOCKS, overridden_attribute
from intentlang_ls.model.step_outputs import StepName, names_in_expression, names_in_string
from intentlang_ls.syntax.tree import VALUE_KINDS, Chunk, Node, Token, unescape

# These names mean something only inside one declaration: a pipeline, or a prompt.
LOCAL_KINDS = ("step", "variable")
_KEYED_BY_NAME = frozenset({"entry", "override", "setting"})
_PLACEHOLDER = re.compile(r"\{\{(.*?)(\}\}|\Z)", re.DOTALL)
# The toolchain trims Unicode's white space. Python's default adds four control characters.
_WHITE_SPACE = (
    " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)


@dataclass(slots=True)
class Reference:
    """A place where a declaration names something, such as an agent or a step."""

    kind: str
    name: str
    # The whole token, or the part of a string that is the name.
    start: int
    end: int
    node: Node
    # Whether it is an error if nothing has this name. The others only link.
    enforced: bool


class DeclarationReader:
    """Walks a top-level node against the schema, and collects what `Declaration` keeps of it."""

    __slots__ = ("_chunk", "_kind", "attributes", "references", "replaced")

    def __init__(self, chunk: Chunk, node: Node) -> None:
        self._chunk = chunk
        self._kind = node.kind
        self.attributes: dict[Node, Attribute] = {}
        self.replaced: list[tuple[Node, Node]] = []
        self.references: list[Reference] = []
        self._read(BLOCKS["file"][node.kind], node, counts=True)

    def _read(self, attribute: Attribute, node: Node, counts: bool) -> None:
        """Reads a node and its children. `counts` is false inside a replaced attribute."""
        if counts:
            self.attributes[node] = attribute
        if attribute.refers:
            self._read_references(attribute, node, counts and attribute.enforced)
        elif node.kind in _SPECIAL_REFERENCES:
            _SPECIAL_REFERENCES[node.kind](self, node, counts)
        if not node.children:
            return
        if self._kind == "agent" and (expression := node.last("expression")):
            self._refer_loosely("skill", names_in_expression(expression), expression)
        if attribute.block:
            block = BLOCKS[attribute.block]
            replacements = _replacements(block, node.children) if len(node.children) > 1 else {}
            for child in node.children:
                if child.kind in block and not child.broken:
                    if counts and child in replacements:
                        self.replaced.append((child, replacements[child]))
                    self._read(block[child.kind], child, counts and child not in replacements)

    def _read_references(self, attribute: Attribute, node: Node, enforced: bool) -> None:
        for token in attribute.values_in(node):
            # An empty string counts as absent, where the attribute can be absent.
            if token.value or (
                token.text and (attribute.repeats or attribute.value is ValueKind.LIST)
            ):
                self._refer(attribute.refers, token, node, enforced)

    def _refer(self, kind: str, token: Token, node: Node, enforced: bool) -> None:
        end = token.start + len(token.text)
        self.references.append(Reference(kind, token.value, token.start, end, node, enforced))

    def _refer_loosely(self, kind: str, names: Iterable[StepName], node: Node) -> None:
        """Adds references that editors follow, but that are no error if they lead nowhere."""
        self.references += (Reference(kind, *each, node, enforced=False) for each in names)

    def _read_step_text(self, node: Node, counts: bool) -> None:
        if self._kind == "pipeline":
            self._refer_loosely("step", names_in_string(node.tokens[-1]), node)

    def _read_answer(self, node: Node, counts: bool) -> None:
        """Reads a quoted answer, which the toolchain evaluates too if it is an expression."""
        if text_of(node).startswith(("steps.", "steps[", "steps?.")):
            self._refer_loosely("skill", names_in_string(node.tokens[-1]), node)

    def _read_server_prefix(self, node: Node, counts: bool) -> None:
        token = node.values[0]
        server, slash, _ = token.text[1:].partition("/")
        if slash:
            start = token.start + 1
            name = unescape(server)
            self.references.append(
                Reference("server", name, start, start + len(server), node, counts)
            )

    def _read_placeholders(self, node: Node, counts: bool) -> None:
        self.references += placeholders(node, enforced=counts)

    def _read_overlay(self, node: Node, counts: bool) -> None:
        kind, name = node.values
        if name.text:
            self._refer(kind.text, name, node, counts)
        for override in node.all("override"):
            key, value = override.values
            attribute = overridden_attribute(kind.text, key.text)
            if attribute and attribute.refers and value.value:
                self._refer(attribute.refers, value, override, enforced=False)

    def _read_policy_rule(self, node: Node, counts: bool) -> None:
        if not node.children or len(node.children[0].tokens) < 2:
            return
        kind, *subject = node.children[0].tokens
        if len(subject) == 1 and subject[0].kind in VALUE_KINDS:
            self._refer(kind.value, subject[0], node, enforced=False)
        else:  # `gpt-4.1` is three tokens
            start, end = subject[0].start, subject[-1].end
            name = self._chunk.text[start:end]
            self.references.append(Reference(kind.value, name, start, end, node, enforced=False))


_SPECIAL_REFERENCES = {
    "tool_mcp": DeclarationReader._read_server_prefix,
    "content": DeclarationReader._read_placeholders,
    "respond": DeclarationReader._read_answer,
    **dict.fromkeys(("when", "input"), DeclarationReader._read_step_text),
    "overlay": DeclarationReader._read_overlay,
    **dict.fromkeys(("deny", "allow", "require"), DeclarationReader._read_policy_rule),
}


def _replacements(block: dict[str, Attribute], nodes: tuple[Node, ...]) -> dict[Node, Node]:
    """Returns each attribute that a later one replaces, with the one that counts in the end."""
    last_by_slot: dict[str, Node] = {}
    replacements = {}
    for node in reversed(nodes):
        if node.broken or node.kind not in block:
            continue
        if node.kind in _KEYED_BY_NAME:
            slot = f"={node.tokens[0].value}"
        elif (attribute := block[node.kind]).repeats:
            continue
        else:
            slot = attribute.group or node.kind
        if slot in last_by_slot:
            replacements[node] = last_by_slot[slot]
        else:
            last_by_slot[slot] = node
    return replacements


def placeholders(node: Node, *, enforced: bool) -> Iterator[Reference]:
    """Yields each `{{variable}}` in a prompt's `content`, or in an override of it."""
    token = node.values[-1]
    for match in _PLACEHOLDER.finditer(token.text):
        if match[2]:
            written = match[1].strip(_WHITE_SPACE)
            start = token.start + match.start(1) + match[1].index(written)
            name = unescape(written).strip(_WHITE_SPACE)
            yield Reference("variable", name, start, start + len(written), node, enforced)
