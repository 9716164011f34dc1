"""Reads each entry of a log by itself. An entry tells its format by its own keys."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

from intentlang_ls.common.errors import UserError
from intentlang_ls.logs import generic, litellm
from intentlang_ls.logs.copies import RecentCalls
from intentlang_ls.logs.diagnosis import Diagnosis, UnclearEntry, tells_of_call
from intentlang_ls.logs.entries import read_entries
from intentlang_ls.logs.fields import FieldMap
from intentlang_ls.logs.fingerprints import Fingerprints
from intentlang_ls.logs.inputs import Log, with_progress
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.spans.conventions import SpanReader
from intentlang_ls.logs.spans.formats import format_of
from intentlang_ls.logs.spans.model import SpanRecord, TraceSpan
from intentlang_ls.logs.usage import add_usage

# A batch of this many calls or spans fits in a pipe, so the parser need not wait to send it.
_BATCH_SIZE = 400


@dataclass
class Batch:
    """What some entries of one log hold."""

    results: list[Observation | Skip] = field(default_factory=list)
    # Only its trace tells whether a span is a call.
    spans: list[TraceSpan] = field(default_factory=list)
    # How many of the log's bytes have been read.
    position: int = 0
    # Only a log's last batch has this.
    diagnosis: Diagnosis | None = None


def parse_logs(
    logs: Sequence[Log], fields: FieldMap, *, with_ids: bool
) -> Generator[Batch, None, None]:
    """Yields the batches of each log in turn. Raises `UserError` where one cannot be read."""
    recent = RecentCalls()
    for log in logs:
        try:
            yield from _Parser(fields, recent, with_ids=with_ids).batches(log)
        except UnclearEntry as error:
            raise UserError(f"{log.name}: {error}") from None
        except RecursionError:
            raise UserError(f"{log.name}: an entry is nested too deeply") from None


class _Parser:
    """Parses one log."""

    def __init__(self, fields: FieldMap, recent: RecentCalls, *, with_ids: bool) -> None:
        self._diagnosis = Diagnosis(fields)
        self._fingerprints = Fingerprints() if with_ids else None
        # An import stores no latency, so it need not stop for one that is unclear.
        self._lines = generic.LineReader(fields, checks_latency=not with_ids)
        self._payloads = litellm.PayloadReader(fields, recent)
        self._spans = SpanReader(fields, with_ids=with_ids)
        self._position = 0

    def batches(self, log: Log) -> Iterator[Batch]:
        batch = Batch()
        for entry in self._entries(log):
            if span_format := format_of(entry):
                batch.spans += self._read_spans(list(span_format.records_in(entry)))
            else:
                batch.results.append(result := self._read_call(entry))
                self._diagnosis.has_call |= tells_of_call(result)
            if len(batch.results) + len(batch.spans) >= _BATCH_SIZE:
                batch.position = self._position
                yield batch
                batch = Batch()
        self._lines.finish()
        batch.position, batch.diagnosis = log.size, self._diagnosis
        yield batch

    def _entries(self, log: Log) -> Iterator[JsonObject]:
        """Yields the entries of each file in turn, and keeps the fingerprints at the latest."""
        for file, progress in with_progress(log.files, self._note_position):
            if self._fingerprints:
                self._fingerprints.start_file()
            for entry in read_entries(file, progress):
                if self._fingerprints:
                    self._fingerprints.advance(entry)
                yield entry

    def _note_position(self, done: int, _size: int) -> None:
        self._position = done

    def _read_call(self, entry: JsonObject) -> Observation | Skip:
        if not entry:
            self._diagnosis.note_unread(entry)
            return Skip.NOT_JSON
        is_payload = litellm.is_payload(entry)
        self._diagnosis.note(entry, has_known_format=is_payload)
        result = self._payloads.read(entry) if is_payload else self._lines.read(entry)
        if isinstance(result, Observation):
            if is_payload:
                add_usage(result, litellm.with_whole_usage(entry))
            if self._fingerprints and result.error:
                result.id = self._fingerprints.current
        return result

    def _read_spans(self, records: list[SpanRecord]) -> list[TraceSpan]:
        spans = [self._spans.read(each) for each in records]
        for record, span in zip(records, spans, strict=True):
            if not self._diagnosis.needs_entries:
                break
            self._diagnosis.note(record.attributes, has_known_format=True)
            self._diagnosis.has_call |= span.is_call
        return spans
