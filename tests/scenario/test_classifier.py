from pathlib import Path

import pytest

from intentlang_ls.common.config.origin import Input
from intentlang_ls.scenario.classifier import classify
from intentlang_ls.scenario.faults import FaultType


def read_rows(path):
    """Yields each row's message, whether a tool sent it, and its class."""
    is_tool = False
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            is_tool = line.endswith("tools]")
        elif line and not line.startswith("#"):
            error, _, message = line.partition(" ")
            yield message, is_tool, error


TABLES = sorted(Path(__file__).with_name("messages").iterdir())
ROWS = [row for path in TABLES for row in read_rows(path)]


@pytest.mark.parametrize(("message", "is_tool", "error"), ROWS, ids=lambda value: str(value)[:40])
def test_a_message_has_its_class_in_any_case_and_beside_any_url(message, is_tool, error):
    with_url = f"{message} https://example.com/401/quota-timeout"
    for spelling in (message, message.lower(), message.upper(), with_url):
        assert classify(spelling, is_tool=is_tool) == (error, False)


def test_nine_in_ten_messages_that_it_is_not_fitted_to_have_their_class():
    rows = list(read_rows(Path(__file__).with_name("held_out_messages.txt")))
    right = sum(classify(message) == (error, False) for message, _, error in rows)
    assert right >= 0.9 * len(rows)


def test_a_model_never_meets_a_tool_class():
    found = {classify(message).error for message, _, _ in ROWS}
    assert found.isdisjoint({"tool_error", "invalid_arguments"})


@pytest.mark.parametrize(
    ("fault", "error", "is_guess"),
    [
        ({"on": "skill:a", "message": "exit code 1"}, "tool_error", False),
        ({"on": "agent:a", "message": "exit code 1"}, "unavailable", True),
        ({"on": "agent:a", "error": "tool_error"}, "tool_error", False),
    ],
)
def test_the_target_of_a_fault_decides_only_how_a_message_is_read(fault, error, is_guess):
    read = FaultType().read(Input(fault).top).effect
    assert (read.error, read.is_guess) == (error, is_guess)
