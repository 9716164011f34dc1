"""The identity of a request."""

from typing import NamedTuple


class RequestId(NamedTuple):
    """All that it takes to run one request again: its run's seed and its number there, from 1."""

    seed: int
    number: int
