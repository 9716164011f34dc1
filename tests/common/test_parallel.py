import time

from intentlang_ls.common.parallel import Workers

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
