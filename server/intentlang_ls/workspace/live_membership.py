"""Why each file is in an editor's project, which decides its place there."""

from pathlib import Path

from intentlang_ls.model.live_project import LiveProject
from intentlang_ls.model.source import SourceFile


class Membership:
    """The editor's folders, and the files that are loaded for each reason but an import."""

    def __init__(self, project: LiveProject) -> None:
        self._project = project
        self.folders: list[Path] = []
        self.buffers: set[SourceFile] = set()
        # The members are the files found in the folders.
        self.members: set[SourceFile] = set()
        # The context is the files found around the folders that are open, or import ours.
        self.context: set[SourceFile] = set()
        # A request has named these files. They stay until the next scan.
        self.borrowed: set[SourceFile] = set()

    def was_found(self, file: SourceFile) -> bool:
        return file in self.members or file in self.context

    def update_project(self, file: SourceFile) -> None:
        """Gives a file the place in the project that it has for `check`, or else a guest's."""
        if self.was_found(file):
            self._project.add(file)
        elif file in self.buffers or file in self.borrowed:
            self._project.add(file, is_guest=True)
        else:
            self._project.discard(file)

    def is_in_folders(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.folders)

    def buffer_paths(self) -> list[Path]:
        return [file.path for file in self.buffers if file.path]

    def folders_above(self) -> set[Path]:
        """Returns the folders at or above the workspace's folders and the buffers."""
        starts = {*self.folders, *(path.parent for path in self.buffer_paths())}
        return starts.union(*(each.parents for each in starts))
