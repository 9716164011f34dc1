"""The draws from a profile.

A draw is a hash of what it is for, and not the next number of a stream. So it is the same whatever
else has happened, and two strategies are compared on common random numbers.
"""

from hashlib import blake2b
from struct import Struct

_TWO_NUMBERS = Struct("<QQ")
# Copying a hasher is quicker than making one.
_EMPTY_HASHER = blake2b(digest_size=_TWO_NUMBERS.size)
# 52 bits and a half fit a float exactly, so a draw is never 0 or 1.
_SPARE_BITS = 12
_SCALE = 2.0**-52


def draw(seed: int, request: int, subject: str, number: int = 0) -> tuple[float, float]:
    """Returns two independent numbers, each uniform between 0 and 1."""
    hasher = _EMPTY_HASHER.copy()
    hasher.update(f"{seed} {request} {number} {subject}".encode("utf-8", "surrogatepass"))
    first, second = _TWO_NUMBERS.unpack(hasher.digest())
    return ((first >> _SPARE_BITS) + 0.5) * _SCALE, ((second >> _SPARE_BITS) + 0.5) * _SCALE
