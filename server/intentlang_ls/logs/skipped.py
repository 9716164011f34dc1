"""Counts the parts of a log that yield no call, so that none is dropped in silence."""

from collections import Counter
from enum import StrEnum

from intentlang_ls.common.text import listed


class Skip(StrEnum):
    """Why an entry of a log was skipped."""

    NOT_JSON = "not a JSON object"
    NO_CALL = "not about a call of an agent, model or skill"
    NO_TARGET = "with an error but no agent, model or skill"
    PARENT_SPAN = "around calls that are counted themselves"
    CACHED = "answered from a cache"
    DUPLICATE = "that came twice"
    LATER_TRY = "answered in a later try, whose failures LiteLLM's proxy does not log"
    TURNED_AWAY = "denied to the caller before any call"
    PAUSED = "waiting for an approval"
    UNFINISHED = "that never ended"


class Skipped(Counter[Skip]):
    """How many entries were skipped for each reason."""

    @property
    def summary(self) -> str:
        """The counts in words, to follow "skipped". It is empty where nothing was."""
        counts = [f"{count:,} {reason.value}" for reason, count in self.most_common()]
        return listed(counts, "and") if counts else ""
