"""What a log says of one call, whatever the log's format."""

from dataclasses import dataclass, fields
from operator import attrgetter

from intentlang_ls.logs.timestamps import Timestamp


@dataclass(slots=True)
class Observation:
    """One call of a model or a skill. None stands for what the log does not say.

    A reader completes it in place, and changes it no more once it has yielded it.
    """

    # When the call began.
    time: Timestamp | None = None
    # What the calls of one request share, such as a trace id.
    request: str | None = None
    agent: str | None = None
    # The model as it was asked for, which is seldom the name in the answer.
    model: str | None = None
    provider: str | None = None
    # A call with a skill went to that skill, even where the log names a model too.
    skill: str | None = None
    latency_ms: float | None = None
    # The tokens that were sent, without those that the prompt cache read or wrote.
    input_tokens: int | None = None
    # The tokens that are billed as output, with those of thinking.
    output_tokens: int | None = None
    # The raw message, unmasked. A call without one answered.
    error: str | None = None
    # What a failure is known by when its log is read again.
    id: str | None = None
    command: str | None = None
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # Whether the answer was cut off at the token limit.
    is_truncated: bool = False
    # How many calls this one stands for, where the log is a sample and says so.
    weight: float | None = None
    # Whether it answered in a trace with an error. Tail sampling keeps every such trace.
    is_beside_error: bool = False
    # Whether it is the span of an agent with none inside, which may have called no model at all.
    is_empty_agent_span: bool = False

    @property
    def has_target(self) -> bool:
        return bool(self.skill or self.agent or self.model or self.provider)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles the values without their names, which is several times as quick."""
        return Observation, values_of(self)


values_of = attrgetter(*(each.name for each in fields(Observation)))
