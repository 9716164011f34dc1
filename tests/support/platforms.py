"""What tests must do differently, or leave out, on Windows."""

import sys

import pytest

IS_WINDOWS = sys.platform == "win32"


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)
