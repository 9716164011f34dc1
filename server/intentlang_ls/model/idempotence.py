"""Whether a skill may run twice for one request."""

from enum import Enum, auto

from intentlang_ls.model.attribute import Attribute, ValueKind, text_of
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration
from intentlang_ls.syntax.tree import Node

# The mark is an entry of a skill's `metadata`, since the toolchain accepts no new attribute.
IDEMPOTENT = Attribute(
    "idempotent",
    ValueKind.STRING,
    "Whether a second call of this skill with the same input does no harm. Without this mark an "
    "HTTP skill goes by its method, and any other is not known to be safe. Fixes and `tune` add "
    "retries and fallbacks only around safe skills.",
    choices=("true", "false"),
    enforced=False,
)
SAFE_MARK = 'metadata { idempotent "true" }'

_TOOLS = [kind for kind, attribute in BLOCKS["skill"].items() if attribute.group == "tool"]
_IDEMPOTENT_METHODS = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")


class Idempotence(Enum):
    """What is known of calling a skill again."""

    # It is marked "true", or has no mark and an idempotent HTTP method.
    SAFE = auto()
    # It is marked "false".
    UNSAFE = auto()
    UNKNOWN = auto()


def idempotence_of(skill: Declaration) -> Idempotence:
    """Returns what a skill's mark says, or else its method. A misspelt mark says nothing safe."""
    if mark := mark_of(skill):
        meanings = {"true": Idempotence.SAFE, "false": Idempotence.UNSAFE}
        return meanings.get(text_of(mark).lower(), Idempotence.UNKNOWN)
    return Idempotence.SAFE if http_method(skill) in _IDEMPOTENT_METHODS else Idempotence.UNKNOWN


def metadata_entries(skill: Declaration) -> list[Node]:
    return [entry for block in skill.node.all("metadata") for entry in block.all("entry")]


def mark_of(skill: Declaration) -> Node | None:
    """Returns the `idempotent` entry that is in effect."""
    entries = reversed(metadata_entries(skill))
    return next((each for each in entries if each.values[0].value == IDEMPOTENT.spelling), None)


def http_method(skill: Declaration) -> str:
    """Returns the method that a skill sends, or the empty string if it is no HTTP skill."""
    tool = skill.node.last(*_TOOLS)
    if tool is None or tool.kind != "tool_http":
        return ""
    return text_of(tool.last("method")).upper() or "GET"
