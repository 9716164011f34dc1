"""An editor's list of problems, kept as VS Code keeps it."""

from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple

from pygls.uris import to_fs_path

from intentlang_ls.workspace.locked_files import retry_if_locked
from tests.support.damage import range_of

WATCHING = {"didChangeWatchedFiles": {"dynamicRegistration": True}}
CREATED, CHANGED, DELETED = 1, 2, 3
PATIENCE_S = 30


class Problem(NamedTuple):
    name: str
    line: int
    column: int
    code: str
    message: str


class Editor:
    def __init__(self, rpc, folder, *, pulls=False, watches=True):
        self.rpc, self.folder, self._pulls, self._watches = rpc, folder, pulls, watches
        self.buffers, self._ids = {}, {}
        # These buffers have lost their file, and have not been typed in since.
        self.orphans = set()
        workspace = {"inlayHint": {"refreshSupport": True}} | (WATCHING if watches else {})
        documents = {"diagnostic": {}} if pulls else {}
        general = {"positionEncodings": ["utf-32"]}
        capabilities = {"workspace": workspace, "textDocument": documents, "general": general}
        rpc.initialize(folder, capabilities=capabilities)

    def uri(self, name):
        return (self.folder / name).resolve().as_uri()

    def open(self, name, unsaved=None):
        saved = (self.folder / name).read_bytes().decode(errors="replace")
        self.buffers[name] = saved if unsaved is None else unsaved
        self.rpc.open(self.uri(name), self.buffers[name])
        self._pull(name)

    def type(self, name, text):
        self.edit(name, 0, len(self.buffers[name]), text)

    def edit(self, name, start, end, new):
        text = self.buffers[name]
        self.buffers[name] = text[:start] + new + text[end:]
        self.orphans.discard(name)
        self.rpc.edit(self.uri(name), *range_of(text, start, end), new)
        self._pull(name)

    def save(self, name):
        self.write(name, self.buffers[name])
        self.rpc.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(name)}})

    def close(self, name):
        del self.buffers[name]
        self.orphans.discard(name)
        self._ids.pop(self.uri(name), None)
        self.rpc.close(self.uri(name))

    def write(self, name, content):
        path = self.folder / name
        kind = CHANGED if path.exists() else CREATED
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.report(name, kind)

    def delete(self, name):
        retry_if_locked((self.folder / name).unlink)
        self.report(name, DELETED)

    def move(self, old, new):
        (self.folder / new).parent.mkdir(exist_ok=True)
        retry_if_locked(lambda: (self.folder / old).replace(self.folder / new))
        self.report(old, DELETED)
        self.report(new, CREATED)

    def rename(self, old, new):
        """Moves a file from within the editor, which takes its buffer along, saved or not."""
        self.move(old, new)
        if (text := self.buffers.get(old)) is not None:
            self.close(old)
            self.open(new, text)
        files = [{"oldUri": self.uri(old), "newUri": self.uri(new)}]
        self.rpc.notify("workspace/didRenameFiles", {"files": files})

    def report(self, name, kind):
        if kind != DELETED:
            self.orphans.discard(name)
        elif name in self.buffers:
            self.orphans.add(name)
        if self._watches and not name.startswith(".."):
            changes = [{"uri": self.uri(name), "type": kind}]
            self.rpc.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def _pull(self, name):
        if self._pulls:
            asked = {"textDocument": {"uri": self.uri(name)}}
            report = self.rpc.request("textDocument/diagnostic", asked)
            self.rpc.diagnostics[self.uri(name)] = report["items"]

    def settle(self):
        known = [{"uri": uri, "value": value} for uri, value in self._ids.items()]
        reports = self.rpc.request("workspace/diagnostic", {"previousResultIds": known})["items"]
        for each in reports if self._pulls else ():
            self.rpc.diagnostics[each["uri"]] = each["items"]
            self._ids[each["uri"]] = each["resultId"]

    def shown(self):
        """Every problem, once the server has nothing left to do."""
        self.settle()
        return sorted(
            Problem(
                _name(uri, self.folder),
                each["range"]["start"]["line"] + 1,
                each["range"]["start"]["character"] + 1,
                each["code"],
                each["message"],
            )
            for uri, items in self.rpc.diagnostics.items()
            for each in items
        )

    def problems(self):
        return sorted((each.name, each.line, each.code) for each in self.shown())

    def codes(self):
        return [(name, code) for name, _, code in self.problems()]

    def awaited(self, read, expected):
        """Reads until it gets what is expected, since the server follows some things on a timer."""
        deadline = monotonic() + PATIENCE_S
        while (found := read()) != expected and monotonic() < deadline:
            sleep(0.25)  # Scenario files wait for a pause in the messages.
        return found


def _name(uri, folder):
    if not uri.startswith("file:"):
        return uri
    path = Path(to_fs_path(uri))
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else f"../{path.name}"


FILE_STEPS = ["open", "open", "close", "write", "delete", "move", "rename", "redo"]


def take_step(editor, step, name, other, new_text):
    """Does one of the `FILE_STEPS` to a file, if its state allows that. It may move to `other`."""
    exists, is_open = (editor.folder / name).exists(), name in editor.buffers
    if step == "open" and exists and not is_open:
        editor.open(name)
    elif step == "close" and is_open:
        editor.close(name)
    elif step in ("delete", "redo") and exists:
        editor.delete(name)
    elif step == "move" and exists and other not in editor.buffers:
        editor.move(name, other)
    elif step == "rename" and exists and other not in editor.buffers:
        editor.rename(name, other)
    if step in ("write", "redo"):
        editor.write(name, new_text)
        if is_open:  # An editor reloads a buffer whose file has changed.
            editor.type(name, new_text)
