"""Reads a log of any known format. Each entry tells its format by its own keys."""

from collections.abc import Callable, Iterable, Iterator

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.logs import generic, litellm
from intentlang_ls.logs.copies import RecentCalls
from intentlang_ls.logs.diagnosis import Diagnosis, UnclearEntry
from intentlang_ls.logs.entries import read_entries
from intentlang_ls.logs.fields import FieldMap
from intentlang_ls.logs.fingerprints import Fingerprints
from intentlang_ls.logs.inputs import Log, with_progress
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip, Skipped
from intentlang_ls.logs.spans.conventions import SpanReader
from intentlang_ls.logs.spans.formats import format_of
from intentlang_ls.logs.spans.model import SpanRecord, TraceSpan
from intentlang_ls.logs.spans.trace_reader import TraceReader
from intentlang_ls.logs.spans.traces import Trace
from intentlang_ls.logs.usage import add_usage

# These show that the log was understood, though they are not counted.
_UNCOUNTED_CALLS = Skip.CACHED, Skip.DUPLICATE, Skip.PAUSED, Skip.TURNED_AWAY, Skip.UNFINISHED


def read_log(
    log: Log,
    fields: FieldMap,
    skipped: Skipped,
    progress: Progress = no_progress,
    *,
    with_ids: bool = False,
    on_trace: Callable[[Trace], None] | None = None,
    recent: RecentCalls | None = None,
) -> Iterator[Observation]:
    """Yields each call in the log, and counts the rest in `skipped`. Progress is in bytes.

    `with_ids` gives every failure its `id`, which takes time. `on_trace` is shown each trace
    before its calls. Logs that share `recent` count a call once where they overlap. Raises
    `UserError` where the log cannot be read, or at its end where it was not understood, so act on
    no call before that.
    """
    diagnosis, is_empty = Diagnosis(fields), True
    fingerprints = Fingerprints() if with_ids else None
    entries = _entries(log, progress, fingerprints)
    try:
        for result in _read(entries, fields, diagnosis, fingerprints, on_trace, recent):
            is_empty = False
            if isinstance(result, Observation):
                diagnosis.has_call = True
                yield result
            else:
                diagnosis.has_call |= result in _UNCOUNTED_CALLS
                skipped[result] += 1
    except UnclearEntry as error:
        raise UserError(f"{log.name}: {error}") from None
    except RecursionError:
        raise UserError(f"{log.name}: an entry is nested too deeply") from None
    if not is_empty and (problems := list(diagnosis.problems())):
        raise UserError(*(f"{log.name}: {problem}" for problem in problems))


def _entries(
    log: Log, progress: Progress, fingerprints: Fingerprints | None
) -> Iterator[JsonObject]:
    """Yields the entries of each file in turn, and keeps `fingerprints` at the latest."""
    for file, progress_in_file in with_progress(log.files, progress):
        if fingerprints:
            fingerprints.start_file()
        for entry in read_entries(file, progress_in_file):
            if fingerprints:
                fingerprints.advance(entry)
            yield entry


def _read(
    entries: Iterable[JsonObject],
    fields: FieldMap,
    diagnosis: Diagnosis,
    fingerprints: Fingerprints | None,
    on_trace: Callable[[Trace], None] | None,
    recent: RecentCalls | None,
) -> Iterator[Observation | Skip]:
    # An import stores no latency, so it need not stop for one that is unclear.
    lines = generic.LineReader(fields, checks_latency=not fingerprints)
    payloads = litellm.PayloadReader(fields, recent or RecentCalls())
    spans = SpanReader(fields, with_ids=fingerprints is not None)
    traces = TraceReader(on_trace, recent)
    for entry in entries:
        if not entry:
            diagnosis.note_unread(entry)
            yield Skip.NOT_JSON
        elif span_format := format_of(entry):
            yield from traces.add(_spans(list(span_format.records_in(entry)), spans, diagnosis))
        else:
            is_payload = litellm.is_payload(entry)
            diagnosis.note(entry, has_known_format=is_payload)
            result = payloads.read(entry) if is_payload else lines.read(entry)
            if isinstance(result, Observation):
                if is_payload:
                    add_usage(result, litellm.with_whole_usage(entry))
                if fingerprints and result.error:
                    result.id = fingerprints.current
            yield result
    lines.finish()
    yield from traces.finish()


def _spans(records: list[SpanRecord], reader: SpanReader, diagnosis: Diagnosis) -> list[TraceSpan]:
    spans = [reader.read(each) for each in records]
    for record, span in zip(records, spans, strict=True):
        if not diagnosis.needs_entries:
            break
        diagnosis.note(record.attributes, has_known_format=True)
        diagnosis.has_call |= span.is_call
    return spans
