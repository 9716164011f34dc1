"""Marks for the tests that a system cannot run."""

import sys

import pytest

IS_WINDOWS = sys.platform == "win32"


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)
