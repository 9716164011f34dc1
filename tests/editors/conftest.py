import shutil

import pytest

from tests.support.texts import EXAMPLE, HEADER, agent, falls_back

MISTAKES = "\n".join(
    [
        HEADER,
        agent("no-backup", 'on_error "fallback"'),
        falls_back("misspelt", "no-bakcup"),
        agent("no-count", 'on_error "retry"'),
        falls_back("ping", "pong"),
        falls_back("pong", "ping", model="claude-haiku-4-5"),
    ]
)


@pytest.fixture
def workspace(tmp_path):
    """The example system, beside a file with each kind of mistake in a strategy."""
    folder = shutil.copytree(EXAMPLE, tmp_path / "mon équipe")
    (folder / "mistakes.ias").write_text(MISTAKES)
    return folder
