"""Computes fingerprints, by which a failure is recognised when its log is imported again.

Stored histories hold these digests, so the way in which they are made must never change. They are
taken before anything is masked, and do not depend on `--field`.
"""

import json
from hashlib import sha256

from intentlang_ls.logs.json_lines import JsonObject

# What tells one failure from the same failure on another day.
_IDENTIFYING = frozenset(
    ["time", "timestamp", "@timestamp", "ts", "id", "run", "run_id", "request_id"]
)
_LENGTH = 32
_canonical = json.JSONEncoder(sort_keys=True).encode


def digest_of(value: object) -> str:
    return sha256(_canonical(value).encode()).hexdigest()[:_LENGTH]


class Fingerprints:
    """Computes the fingerprint of each entry of one log in turn.

    An entry with a time or an id is recognised in any log. Any other is recognised only after the
    same entries.
    """

    def __init__(self) -> None:
        self._so_far = sha256()
        self._entry: JsonObject = {}
        self._content = b""

    def start_file(self) -> None:
        """Forgets the entries so far, so that a file is known again alone or among others."""
        self._so_far = sha256()

    def advance(self, entry: JsonObject) -> None:
        self._entry, self._content = entry, _canonical(entry).encode()
        self._so_far.update(self._content)

    @property
    def current(self) -> str:
        is_anonymous = _IDENTIFYING.isdisjoint(self._entry)
        return (self._so_far if is_anonymous else sha256(self._content)).hexdigest()[:_LENGTH]
