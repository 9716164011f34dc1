"""Fixtures that write a log, and read or import it."""

import pytest

from intentlang_ls.logs.fields import Field
from intentlang_ls.logs.inputs import find_logs
from intentlang_ls.logs.reader import read_log
from intentlang_ls.logs.skipped import Skipped
from tests.support.logs import json_lines


@pytest.fixture
def write_log(project):
    """Writes text or bytes as they are, and a list of entries as JSON Lines."""

    def write(content):
        if isinstance(content, list):
            content = json_lines(content)
        return project({"log": content}) / "log"

    return write


@pytest.fixture
def read(write_log):
    """Returns the calls in a log, and what was skipped."""

    def run(content, **fields):
        skipped, field_map = Skipped(), {Field(name): key for name, key in fields.items()}
        [log] = find_logs([write_log(content)])
        return list(read_log(log, field_map, skipped)), skipped

    return run


@pytest.fixture
def imported(cli, write_log):
    """Imports a log, and returns the counts."""

    def run(content, *flags):
        result = cli("history", "import", write_log(content), "--output-format", "json", *flags)
        assert result.status == 0, result.err
        return result.json

    return run


@pytest.fixture
def patterns(cli):
    """Returns the real failures of each place and class, and the most of them in one run."""
    return lambda: {
        (each["place"], each["error"]): (each["real"], each["most_in_one_run"])
        for each in cli("history", "--output-format", "json").json
    }
