"""Work on one program never touches the files of another."""

from intentlang_ls.syntax.document import Position, Range
from intentlang_ls.workspace.file_system import Disk
from intentlang_ls.workspace.live import LiveWorkspace
from tests.support.texts import HEADER, agent, write_files

MAIN = HEADER + 'import "./team"\n'
TEAM = 'package "p"\n' + agent("a")


def test_opening_typing_saving_and_closing(tmp_path, monkeypatch):
    program = {"main.ias": MAIN, "team.ias": TEAM}
    write_files(tmp_path / "ours", program)
    write_files(tmp_path / "unrelated", program | {"broken.ias": HEADER + 'import "./no"\n'})
    workspace, path = LiveWorkspace(), tmp_path / "ours" / "main.ias"
    workspace.membership.folders = [tmp_path]
    workspace.indexer.rescan()
    workspace.indexer.finish()
    assert len(workspace.take_affected()) == 5
    asked, status = set(), Disk.status
    monkeypatch.setattr(Disk, "status", lambda disk, path: asked.add(path) or status(disk, path))

    def affected():
        workspace.refresh_open_programs()
        assert not workspace.indexer.is_running
        return {file.path.relative_to(tmp_path).as_posix() for file in workspace.take_affected()}

    ours = {"ours/main.ias", "ours/team.ias"}
    file = workspace.open(path, MAIN)
    assert affected() == ours
    workspace.project.edit(file, Range(Position(2, 10), Position(2, 10)), "x")
    assert affected() == ours
    path.write_text(file.document.text)
    workspace.on_file_event(path, is_only_changed=False)
    assert affected() == set()
    workspace.close(file)
    assert affected() == {"ours/main.ias"}
    assert asked and not any("unrelated" in each.parts for each in asked)
