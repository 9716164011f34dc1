import multiprocessing
import os
import time
from functools import partial
from itertools import count, islice

import pytest

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.parallel import Workers, in_background

LAST = 12


def work(job):
    """The first job ends only once the last has run."""
    number, sign = job
    if number == LAST:
        sign.touch()
    while number == 0 and not sign.exists():
        time.sleep(0.01)
    return number


def test_one_long_item_holds_up_no_later_one(tmp_path):
    jobs = [(number, tmp_path / "done") for number in range(LAST + 1)]
    with Workers(2) as workers:
        assert list(workers.map(work, jobs, lambda: None)) == list(range(LAST + 1))


def numbers_then(ending):
    yield from range(3)
    ending()


def refuse():
    raise UserError("no more")


def test_what_a_background_process_raises_follows_its_items():
    items = in_background(partial(numbers_then, refuse))
    assert list(islice(items, 3)) == [0, 1, 2]
    with pytest.raises(UserError, match="no more"):
        next(items)


def test_a_background_process_that_dies_is_not_taken_for_finished():
    with pytest.raises(UserError, match="was killed"):
        list(in_background(partial(numbers_then, partial(os._exit, 0))))


def test_closing_the_items_ends_their_process():
    before, items = set(multiprocessing.active_children()), in_background(count)
    next(items)
    (process,) = set(multiprocessing.active_children()) - before
    items.close()
    assert not process.is_alive()
