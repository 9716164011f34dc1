"""Tables in a terminal."""

import pytest

from intentlang_ls.reports.tables import Field, tabulate
from intentlang_ls.reports.terminal import Terminal


@pytest.mark.parametrize(
    ("lengths", "starts"), [([5, 120, 130, 150], {154}), ([5, 8, 9, 150], {13, 154})]
)
def test_long_cells_line_up_unless_they_are_the_exception(lengths, starts):
    fields = [Field("A", lambda length: "x" * length), Field("|", lambda _: "|")]
    lines = Terminal().render([tabulate("t", lengths, fields)]).split("\n")
    assert {line.index("|") for line in lines} == starts
