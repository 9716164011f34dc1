import shutil

import pytest

from tests.support.rpc import Rpc
from tests.support.texts import EXAMPLE


@pytest.fixture
def rpc(tmp_path_factory):
    """A server whose log must stay free of tracebacks."""
    log = tmp_path_factory.mktemp("log") / "stderr"
    with log.open("wb") as stream, Rpc(stderr=stream) as client:
        yield client
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "mon équipe")
