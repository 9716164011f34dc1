"""Checks files, on every core where there are enough of them to gain by it."""

import os
import signal
from functools import partial
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.bulk import bulk_allocation
from intentlang_ls.workspace.importers import ImporterIndex
from intentlang_ls.workspace.report import Record, record
from intentlang_ls.workspace.settings import Selection
from intentlang_ls.workspace.targets import Targets

_FEWEST_FILES_PER_PROCESS = 50


class Checked(NamedTuple):
    records: list[Record]
    problems: list[str]


def check(targets: Targets, selection: Selection) -> Checked:
    paths = targets.paths
    for folder in {path.parent for path in paths}:
        targets.settings.for_folder(folder)  # a wrong settings file stops the run before any work
    check_share = partial(_check_share, targets, targets.importers(), selection)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processes = min(cores or 1, len(paths) // _FEWEST_FILES_PER_PROCESS)
    if processes < 2:
        return check_share(paths)

    from concurrent.futures import ProcessPoolExecutor

    size = -(-len(paths) // processes)
    own, *others = (paths[start : start + size] for start in range(0, len(paths), size))
    # Ctrl-C ends the workers without a word, and this process says why.
    quietly = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with ProcessPoolExecutor(len(others), initializer=quietly) as pool:
        pending = pool.map(check_share, others)
        shares = [check_share(own), *pending]
    return Checked(
        [each for share in shares for each in share.records],
        [each for share in shares for each in share.problems],
    )


def _check_share(
    targets: Targets, importers: ImporterIndex, selection: Selection, paths: list[Path]
) -> Checked:
    with bulk_allocation():
        sources, files, problems = targets.load(paths, importers.with_importers(paths), selection)
        records = [record(each) for file in files.values() for each in sources.diagnostics(file)]
    return Checked(records, problems)
