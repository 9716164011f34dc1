"""A batch file, such as `npm.cmd`, as the command."""

import json
import os
import sys
import time

import pytest

from intentlang_ls.drill.process import CommandProcess
from intentlang_ls.drill.windows import batch_command_line


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("start", "start"),
        ("", '""'),
        ("a & b", '"a & b"'),
        ('say "hi" | more', '"say ""hi"" | more"'),
        ("%PATH%", '"%%cd:~,%PATH%%cd:~,%"'),
        ("C:\\folder\\", '"C:\\folder\\\\"'),
    ],
)
def test_an_argument_is_quoted_for_the_interpreter(word, written):
    line = batch_command_line("cmd.exe", ["C:\\Program Files\\npm.cmd", word])
    assert line.endswith(f'/s /c ""C:\\Program Files\\npm.cmd" {written}"')


def test_a_line_break_is_refused():
    with pytest.raises(ValueError, match="line break"):
        batch_command_line("cmd.exe", ["npm.cmd", "one\ntwo"])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows runs batch files")
def test_a_batch_file_is_found_by_its_bare_name_and_gets_its_arguments(tmp_path, monkeypatch):
    code = "import json, sys; print(json.dumps(sys.argv[1:]))"
    (tmp_path / "launcher.cmd").write_text(f'@"{sys.executable}" -c "{code}" %*\n')
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    words = ["start", "a & b", 'say "hi" | more', "%PATH%", "C:\\folder\\"]
    process = CommandProcess(["launcher", *words], os.environ, str)
    while process.status is None:
        time.sleep(0.02)
    process.end()
    assert json.loads(process.take_output()) == words
