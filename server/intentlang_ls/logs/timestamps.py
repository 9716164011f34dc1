"""The times in logs. They are numbers, since a `datetime` for each span is slow to make."""

from datetime import UTC, datetime, timedelta
from typing import TypeAlias

# Milliseconds since 1970, in UTC.
Timestamp: TypeAlias = float

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def timestamp_of(time: datetime) -> Timestamp:
    """Converts a time, which is taken to be in UTC unless it has a zone."""
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) / _MILLISECOND


def datetime_of(time: Timestamp) -> datetime:
    return _EPOCH + time * _MILLISECOND


def milliseconds_between(start: Timestamp | None, end: Timestamp | None) -> float | None:
    return end - start if start and end and start <= end else None
