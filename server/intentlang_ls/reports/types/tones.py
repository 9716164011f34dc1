"""How a result is marked and coloured."""

from enum import StrEnum, auto


class Tone(StrEnum):
    """How a medium marks and colours a line."""

    # A report may leave such a line out.
    ROUTINE = auto()
    PLAIN = auto()
    GOOD = auto()
    BAD = auto()
    # A change of course, or a result that is neither good nor bad.
    TURN = auto()
    # An answer that is only a stop-gap.
    DEGRADED = auto()
    # A verdict that would rest on a guess.
    UNDECIDED = auto()


# Every colour comes with a mark.
MARKS = {
    Tone.ROUTINE: "·",
    Tone.PLAIN: "·",
    Tone.GOOD: "✓",
    Tone.BAD: "✗",
    Tone.TURN: "↻",
    Tone.DEGRADED: "◐",
    Tone.UNDECIDED: "?",
}
# The mark of work that was stopped from outside, and so neither went well nor wrong.
STOPPED = "■"
