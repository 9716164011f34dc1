"""Reads logs of any known format as calls. Long ones are parsed in a second process."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import NamedTuple

from intentlang_ls.common.cores import usable_cores
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.logs.copies import RecentCalls
from intentlang_ls.logs.diagnosis import tells_of_call
from intentlang_ls.logs.fields import FieldMap
from intentlang_ls.logs.inputs import Log, with_progress
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.parser import Batch, parse_logs
from intentlang_ls.logs.skipped import Skipped
from intentlang_ls.logs.spans.trace_reader import TraceReader
from intentlang_ls.logs.spans.traces import Trace

# A second process saves more on logs of this size than it can take to start.
BYTES_WORTH_A_PROCESS = 2**25


class LogCalls(NamedTuple):
    """The calls of one log. `skipped` counts the rest of it, as those are read."""

    name: str
    calls: Iterator[Observation]
    skipped: Skipped


def read_log(
    log: Log,
    fields: FieldMap,
    skipped: Skipped,
    progress: Progress = no_progress,
    *,
    with_ids: bool = False,
) -> Iterator[Observation]:
    """Yields each call in the log, and counts the rest in `skipped`. Progress is in bytes.

    `with_ids` gives every failure its `id`, which takes time. Raises `UserError` where the log
    cannot be read, or at its end where it was not understood, so act on no call before that.
    """
    batches = parse_logs([log], fields, with_ids=with_ids)
    return _calls(log, batches, TraceReader(None, None), skipped, progress)


def read_logs(
    logs: Sequence[Log],
    fields: FieldMap,
    progress: Progress,
    on_trace: Callable[[Trace], None],
) -> Generator[LogCalls, None, None]:
    """Reads each log as `read_log` does, but counts a call once where they overlap.

    Take all calls of a log before the next log. `on_trace` is shown each trace before its calls.
    """
    recent = RecentCalls() if len(logs) > 1 else None
    with closing(_batches(logs, fields)) as batches:
        for log, progress_in_log in with_progress(logs, progress):
            traces, skipped = TraceReader(on_trace, recent), Skipped()
            yield LogCalls(
                log.name, _calls(log, batches, traces, skipped, progress_in_log), skipped
            )


def _batches(logs: Sequence[Log], fields: FieldMap) -> Generator[Batch, None, None]:
    parse = partial(parse_logs, logs, fields, with_ids=False)
    if not _are_worth_a_process(logs):
        return parse()
    from intentlang_ls.common import parallel  # Most commands that load the reader never need it.

    return parallel.in_background(parse)


def _are_worth_a_process(logs: Sequence[Log]) -> bool:
    is_long = sum(log.size for log in logs) >= BYTES_WORTH_A_PROCESS
    is_inherited = any(file.is_inherited for log in logs for file in log.files)
    return is_long and not is_inherited and usable_cores() > 1


def _calls(
    log: Log, batches: Iterator[Batch], traces: TraceReader, skipped: Skipped, progress: Progress
) -> Iterator[Observation]:
    """Yields the calls in the batches, up to the last of this log."""
    diagnosis, is_empty, has_call = None, True, False
    while diagnosis is None:
        batch = next(batches)
        progress(batch.position, log.size)
        diagnosis = batch.diagnosis
        rest = traces.finish() if diagnosis else ()
        for result in chain(batch.results, traces.add(batch.spans), rest):
            is_empty, has_call = False, has_call or tells_of_call(result)
            if isinstance(result, Observation):
                yield result
            else:
                skipped[result] += 1
    diagnosis.has_call |= has_call
    if not is_empty and (problems := list(diagnosis.problems())):
        raise UserError(*(f"{log.name}: {problem}" for problem in problems))
