import os
import subprocess
import sys

import pytest

from intentlang_ls import __version__
from intentlang_ls.cli.log_file import open_log_file
from intentlang_ls.common.errors import UserError
from tests.support.rpc import SERVE, Rpc, at
from tests.support.texts import HEADER

SECRET = "confidential"
# Hover fails with errors that quote the document, one raised while another is handled.
FAULTY = """
import sys
from intentlang_ls.cli.main import main
from intentlang_ls.lsp.kinds.programs import assist

def hover(cursor, *_):
    try:
        raise KeyError(cursor.file.document.text)
    except KeyError:
        raise ValueError(cursor.file.document.text)

assist.hover = hover
main(sys.argv[1:])
"""


def use_server(folder, *flags):
    """Returns what a short session writes to standard error. `Rpc` refuses any stray output."""
    command = [sys.executable, "-c", FAULTY, "serve", *flags]
    with (folder / "stderr").open("wb") as stderr, Rpc(command, stderr=stderr, cwd=folder) as rpc:
        rpc.initialize(folder, clientInfo={"name": "Ed", "version": "7"})
        uri = (folder / "a.ias").as_uri()
        place = {"textDocument": {"uri": uri}, "position": at(1, 8)}
        rpc.open(uri, f'{HEADER}agent "{SECRET}" {{}}\n')
        rpc.edit(uri, (0, 0), (0, 0), f"# {SECRET}\n")
        assert SECRET in rpc.call("textDocument/hover", place)["error"]["message"]
        assert rpc.request("textDocument/documentSymbol", place)
        assert SECRET in rpc.command("simulate", uri=uri, agent=f"{SECRET}2")["error"]["message"]
        assert "error" in rpc.call("textDocument/rename", {"newName": SECRET})
        rpc.request("shutdown")
        rpc.notify("exit")
        assert rpc.process.wait(30) == 0
    return (folder / "stderr").read_text()


@pytest.mark.slow
def test_a_verbose_log_tells_what_happened_without_any_text(tmp_path):
    assert use_server(tmp_path, "--verbose", "--log-file", "server.log") == ""
    log = (tmp_path / "server.log").read_text()
    assert SECRET not in log
    for expected in [
        f"intentlang-ls {__version__}, Python",
        "Editor 'Ed' '7'",
        f"method='textDocument/hover' id=2 uri='{(tmp_path / 'a.ias').as_uri()}' line=1",
        "in hover\nKeyError\n",
        "ValueError ended textDocument/hover after",
        "Handled textDocument/documentSymbol after",
        "command='intentlang.simulate'",
        "Exiting after shutdown",
    ]:
        assert expected in log
    with open_log_file(str(tmp_path / "server.log")) as again:
        again.write("more")
    assert (tmp_path / "server.log").read_text() == log + "more"


@pytest.mark.slow
def test_by_default_standard_error_has_only_the_problems(tmp_path):
    log = use_server(tmp_path)
    assert "ValueError" in log
    assert SECRET not in log and "Received" not in log and " INFO " not in log


@pytest.mark.parametrize(
    "name",
    ["a.ias", "A.IAS", "a.sim.toml", "a.profile.toml", "intentlang.toml", "pyproject.toml"],
)
def test_no_file_of_a_project_is_created_even_through_a_link(tmp_path, name):
    (tmp_path / "link.log").symlink_to(name)
    for given in name, "link.log":
        with pytest.raises(UserError, match="so --log-file will not write to it"):
            open_log_file(str(tmp_path / given))
    assert not (tmp_path / name).exists()


def test_a_file_that_is_no_log_is_left_alone(tmp_path):
    (tmp_path / "a.ias").write_text(HEADER)
    os.link(tmp_path / "a.ias", tmp_path / "other-name")
    (tmp_path / "notes.txt").write_text("Ours")
    for name, cause in ("other-name", "text of a program"), ("notes.txt", "other than a log"):
        with pytest.raises(UserError, match=cause):
            open_log_file(str(tmp_path / name))
    assert (tmp_path / "a.ias").read_text() == HEADER


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/server.log", "missing/server.log: No such file or directory"),
        (".", "a folder; name a file"),
        ("-", "needs the name of a file"),
        ("stdout", "standard output, which carries the protocol"),
    ],
)
def test_a_log_that_cannot_be_written_is_one_clear_error(tmp_path, name, cause):
    with (tmp_path / "stdout").open("wb") as stdout:
        streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": subprocess.PIPE}
        ended = subprocess.run([*SERVE, "--log-file", name], cwd=tmp_path, text=True, **streams)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 2 and "--log-file" in line and cause in line
    assert (tmp_path / "stdout").read_bytes() == b""
