"""A file system that never touches the disk."""

import errno
from io import BytesIO

from intentlang_ls.workspace.file_system import FileStatus, FileSystem, FolderEntry


class Memory(FileSystem):
    def __init__(self, root, texts):
        self.files = {root / name: text.encode() for name, text in texts.items()}

    def open(self, path):
        if path not in self.files:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory")
        return BytesIO(self.files[path])

    def list_folder(self, folder):
        inside = (path.relative_to(folder).parts for path in self.files if folder in path.parents)
        return list({FolderEntry(parts[0], is_folder=len(parts) > 1) for parts in inside})

    def status(self, path):
        if path in self.files:
            return FileStatus(is_file=True, is_folder=False, version=self.files[path])
        return FileStatus(is_file=False, is_folder=True) if self.list_folder(path) else None

    def is_link(self, path):
        return False

    def real_path(self, path):
        return path
