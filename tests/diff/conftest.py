import pytest

from tests.support.git import commit


@pytest.fixture
def change(project, tmp_path):
    """Commits the first files, and writes the second over them. None deletes one."""

    def make(old, new):
        old, new = ({"main.ias": x} if isinstance(x, str) else x for x in (old, new))
        commit(project(old))
        for name, text in new.items():
            (tmp_path / name).unlink() if text is None else project({name: text})

    return make


@pytest.fixture
def diff(cli):
    def rows(*words):
        result = cli("diff", "--output-format", "json", *words)
        assert result.status == any(each["regression"] for each in result.json), result.err
        return result.json

    return rows
