"""Reads the lines of the failure history, of any version, and counts their failures."""

import re
from collections.abc import Iterable

from intentlang_ls.common.masking import MASK
from intentlang_ls.history.patterns import AntiPattern, FailureKind, PatternCounter
from intentlang_ls.history.records import FORMAT_VERSION, NO_RUN, key_of, record_id
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.model.agent import model_id
from intentlang_ls.scenario.errors import ALL_ERRORS
from intentlang_ls.scenario.targets import Target, TargetKind

# A failure counts at the first of these that it names.
_TARGET_KINDS = (TargetKind.SKILL, TargetKind.AGENT, TargetKind.MODEL, TargetKind.PROVIDER)
_KEY = re.compile("[0-9a-f]{1,15}")


class HistoryContents:
    """The patterns and the ids in a whole history."""

    def __init__(self, lines: Iterable[JsonObject]) -> None:
        self.id_keys: set[int] = set()
        self.skipped_lines = 0
        counter = PatternCounter()
        for line in lines:
            kind = _kind(line)
            failures = _tallied(line) if "ids" in line else self._recorded(line)
            if not kind or not failures:
                self.skipped_lines += 1
                continue
            runs = self._runs_of_new(failures)
            # An error that an agent only passed on counts where it arose.
            if runs and not _context(line).get("from_delegate"):
                counter.add(kind, runs)
        self.patterns: list[AntiPattern] = counter.patterns()

    def _runs_of_new(self, failures: list[tuple[int, int]]) -> list[int]:
        """Drops what is stored twice, as where two processes imported one log at once."""
        runs = []
        for id_key, run in failures:
            if id_key not in self.id_keys:
                self.id_keys.add(id_key)
                runs.append(run)
        return runs

    def _recorded(self, record: JsonObject) -> list[tuple[int, int]]:
        """Returns the keys of the record's id and run, or nothing for a foreign line."""
        match record:
            case {"id": str(own_id), "run": str(run)} if own_id and run:
                is_tied = record.get("origin") == "simulated" or self._is_request(run, own_id)
                return [(key_of(own_id), key_of(run) if is_tied else NO_RUN)]
        return []

    def _is_request(self, run: str, own_id: str) -> bool:
        """Returns whether a record's run is a request id from its log.

        Masked runs are equal without being the same. Where a log names no request, the run is a
        fingerprint: the failure's own, or in older histories that of the log's first failure.
        Either is the start of a stored id.
        """
        first_id = record_id(run, 1)
        return MASK not in run and first_id != own_id and key_of(first_id) not in self.id_keys


def _tallied(tally: JsonObject) -> list[tuple[int, int]]:
    """Returns the keys of each failure's id and run, or nothing for a foreign line."""
    match tally:
        case {"ids": list(ids), "runs": list(runs)} if len(ids) == len(runs):
            if all(isinstance(key, str) and _KEY.fullmatch(key) for key in ids + runs):
                return [(int(key, 16), int(run, 16)) for key, run in zip(ids, runs, strict=True)]
    return []


def _context(line: JsonObject) -> JsonObject:
    return context if isinstance(context := line.get("context"), dict) else {}


def _kind(line: JsonObject) -> FailureKind | None:
    match line:
        case {
            "version": int(version),
            "origin": "real" | "simulated" as origin,
            "class": str(error),
            "context": dict(context),
        } if 1 <= version <= FORMAT_VERSION and error in ALL_ERRORS and (place := _target_of(line)):
            is_guess = bool(context.get("class_is_a_guess"))
            return FailureKind(place, error, origin == "simulated", is_guess)
    return None


def _target_of(line: JsonObject) -> Target | None:
    for kind in _TARGET_KINDS:
        if (name := line.get(kind)) and isinstance(name, str):
            return Target(kind, model_id(name) if kind is TargetKind.MODEL else name)
    return None
