"""What the user's runtime did in one scenario."""

from dataclasses import dataclass
from enum import StrEnum, auto

from intentlang_ls.drill.playback import ObservedCall


class Ending(StrEnum):
    """How a request to the runtime ends."""

    SUCCESS = auto()
    FAILURE = auto()
    # The drill stopped waiting for it.
    UNFINISHED = auto()
    # The command was killed by a signal, or the server ended or dropped the connection.
    CRASHED = auto()


@dataclass(frozen=True)
class Observed:
    """What the runtime did in one scenario."""

    endings: list[Ending]
    calls: list[ObservedCall]
    elapsed_ms: int
    # The hang that it did not give up, if the drill stopped for that.
    overdue: ObservedCall | None
    rejections: list[str]
    # The host of models, other than the three providers, that it called.
    stray_call: str | None
    # Why the stand-in could not play the scenario after all.
    obstacle: str | None
    # The exit status or HTTP status of the last request, in words.
    status: str
    output: str

    @property
    def is_answered(self) -> bool:
        return self.endings[-1] in (Ending.SUCCESS, Ending.FAILURE)
