"""The lines of the failure history as they are written: records, and tallies of many failures."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Literal, NamedTuple, NotRequired, TypedDict
from uuid import uuid4

from intentlang_ls.common.masking import mask_secrets
from intentlang_ls.history.messages import short_message
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.timestamps import datetime_of
from intentlang_ls.reports.event_wording import word
from intentlang_ls.scenario.classifier import Classification
from intentlang_ls.scenario.errors import ALL_ERRORS
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.events import AttemptEnded, Event

# Version 2 adds tallies, and records that name only a provider. Each line has the lowest version
# that can hold it, so that an earlier release still reads the others.
FORMAT_VERSION = 2
# The run of a failure that its log ties to no request.
NO_RUN = 0
_LONGEST_TEXT = 2000
# A log may have a whole command line there, with a request in it.
_COMMAND_NAME = re.compile(r"[a-z][a-z_-]{0,23}")

Record = TypedDict(
    "Record",
    {
        "version": int,
        "id": str,
        "time": str,
        "run": str,
        "origin": Literal["real", "simulated"],
        "agent": str | None,
        "model": str | None,
        "provider": NotRequired[str | None],
        "skill": str | None,
        "command": str | None,
        "message": str | None,
        "class": str,
        "context": JsonObject,
    },
)


class TallyHeading(NamedTuple):
    """What the failures of one tally have in common."""

    agent: str | None
    model: str | None
    provider: str | None
    skill: str | None
    classification: Classification


def key_of(text: str) -> int:
    """Returns 60 bits that stand for an id or a run, of which a million take little room."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 4


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def sanitized(line: JsonObject) -> JsonObject:
    """Returns the line without a request's content, its secrets masked and its long texts cut.

    Texts are masked before they are cut, since a secret that is cut loses its shape.
    """
    stored = dict(line)
    for key, value in line.items():
        if key == "message" and isinstance(value, str):
            stored[key] = short_message(value)
        elif key == "command" and isinstance(value, str) and not _COMMAND_NAME.fullmatch(value):
            stored[key] = None
        elif isinstance(value, str):
            stored[key] = mask_secrets(value)[:_LONGEST_TEXT]
        elif isinstance(value, dict):
            stored[key] = sanitized(value)
    return stored


def simulated_records(events: list[Event], scenario: Scenario, command: str) -> Iterator[Record]:
    """Yields a record for each error that ended an attempt."""
    run, time = uuid4().hex, _now()
    for number, event in enumerate(events):
        if isinstance(event.detail, AttemptEnded) and (end := word(event)).error in ALL_ERRORS:
            assert event.agent
            kind, name = (end.target.kind, end.target.name) if end.target else (None, None)
            yield {
                "version": 1,
                "id": f"{run}-{number}",
                "time": time,
                "run": run,
                "origin": "simulated",
                "agent": event.agent.name,
                "model": name if kind == "model" else None,
                "skill": name if kind == "skill" else None,
                "command": command,
                "message": (isinstance(end.cause, Fault) and end.cause.message) or end.reason,
                "class": end.error,
                "context": {
                    "at_ms": event.at_ms,
                    "runtime": scenario.runtime,
                    "environment": scenario.environment or None,
                    "from_delegate": not kind and end.error != "loop",
                },
            }


def record_id(fingerprint: str, repeat: int) -> str:
    """Returns the id under which a failure is stored.

    Equal entries of one log are told apart by their number, from 1.
    """
    return f"{fingerprint}-{repeat}"


def real_record(
    call: Observation, classification: Classification, fingerprint: str, repeat: int
) -> Record:
    """Returns the record of a failed call from a log.

    A failure without a request gets its fingerprint as its run, which ties it to no other.
    """
    return {
        "version": 1 if call.skill or call.agent or call.model else 2,
        "id": record_id(fingerprint, repeat),
        "time": datetime_of(call.time).isoformat() if call.time else _now(),
        "run": call.request or fingerprint,
        "origin": "real",
        "agent": call.agent,
        "model": call.model,
        "provider": call.provider,
        "skill": call.skill,
        "command": call.command,
        "message": call.error,
        "class": classification.error,
        "context": {"class_is_a_guess": classification.is_guess},
    }


def tally(heading: TallyHeading, ids: Sequence[int], runs: Sequence[int]) -> JsonObject:
    """Returns the line that keeps of each failure only the keys of its id and its run."""
    return {
        "version": 2,
        "time": _now(),
        "origin": "real",
        "agent": heading.agent,
        "model": heading.model,
        "provider": heading.provider,
        "skill": heading.skill,
        "class": heading.classification.error,
        "context": {"class_is_a_guess": heading.classification.is_guess},
        "ids": [f"{key:x}" for key in ids],
        "runs": [f"{key:x}" for key in runs],
    }
