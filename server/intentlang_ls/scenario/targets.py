"""The things that a call goes to and that a fault can hit."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto

from intentlang_ls.common.config.origin import Origin
from intentlang_ls.common.config.value_types import JsonSchema, Mention, Text, ValueType
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import model_id, provider_of


class TargetKind(StrEnum):
    """What stands before the colon of a target."""

    AGENT = auto()
    MODEL = auto()
    PROVIDER = auto()
    SKILL = auto()
    # The check of an agent's answer.
    OUTPUT = auto()
    # An agent's compaction calls.
    COMPACTION = auto()

    @property
    def names(self) -> str:
        """The kind of thing that the name of such a target stands for."""
        return "agent" if self in (TargetKind.OUTPUT, TargetKind.COMPACTION) else self.value


@dataclass(frozen=True, slots=True)
class Target:
    """What a call goes to and a fault hits.

    It keeps its name as it was spelt, and equals each other spelling of one model.
    """

    kind: TargetKind = field(compare=False)
    name: str = field(compare=False)
    # `KIND:NAME` in the one spelling that all of them share.
    key: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", f"{self.kind}:{self.identity}")

    @property
    def identity(self) -> str:
        return model_id(self.name) if self.kind is TargetKind.MODEL else self.name

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}"

    @staticmethod
    def parse(text: str) -> "Target | None":
        """Reads `KIND:NAME`, and returns None for any other text."""
        kind, colon, name = text.partition(":")
        return Target(TargetKind(kind), name) if colon and kind in tuple(TargetKind) else None


# The kinds of target that are outside the program.
DEPENDENCIES = (TargetKind.MODEL, TargetKind.PROVIDER, TargetKind.SKILL)


def model_call_targets(agent: str, model: str) -> tuple[Target, Target, Target]:
    """Returns the model, provider and agent: a fault on any of them hits this call."""
    return (
        Target(TargetKind.MODEL, model),
        Target(TargetKind.PROVIDER, provider_of(model)),
        Target(TargetKind.AGENT, agent),
    )


class TargetType(ValueType[Target]):
    """The type of a key that holds `KIND:NAME`."""

    def __init__(self, kinds: tuple[TargetKind, ...] = tuple(TargetKind)) -> None:
        self.kinds = kinds

    def read(self, origin: Origin) -> Target:
        text = Text().read(origin)
        if (target := Target.parse(text)) and target.kind in self.kinds:
            return target
        kind, colon, _ = text.partition(":")
        if not colon:
            example = quoted(f"{self.kinds[0]}:triage")
            raise origin.error(f"must be KIND:NAME, such as {example}, not {quoted(text)}")
        raise origin.error(
            f"cannot be a target of the kind {quoted(kind)}. {did_you_mean(kind, self.kinds)}"
        )

    def write(self, value: Target) -> object:
        return str(value)

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        if isinstance(origin.value, str) and (target := Target.parse(origin.value)):
            yield Mention(target.kind.names, target.name, origin, f"{target.kind}:")

    def json_schema(self) -> JsonSchema:
        return {"type": "string", "pattern": f"^({'|'.join(self.kinds)}):"}
