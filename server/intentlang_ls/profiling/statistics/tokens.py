"""Sums of the tokens of calls."""

from dataclasses import dataclass, fields

from intentlang_ls.logs.usage import Usage


@dataclass(slots=True)
class TokenSums:
    """The tokens of the calls that reported them, each by its sampling weight."""

    count: int = 0
    weight: float = 0
    input: float = 0
    output: float = 0
    cache_read: float = 0
    cache_write: float = 0

    def add(self, usage: Usage, weight: float) -> None:
        self.count += 1
        self.weight += weight
        self.input += (usage.input_tokens or 0) * weight
        self.output += (usage.output_tokens or 0) * weight
        self.cache_read += usage.cache_read_tokens * weight
        self.cache_write += usage.cache_write_tokens * weight

    def merge(self, other: "TokenSums") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    @property
    def mean_prompt(self) -> float:
        """The mean of all the tokens that were sent, cached or not."""
        return (self.input + self.cache_read + self.cache_write) / self.weight if self.count else 0
