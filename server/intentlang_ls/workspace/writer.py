"""Changes users' files: all of a set or none, and only over the bytes that were read.

Every new text is first stored beside its file, which is where a full disk or a missing permission
shows. Then each file is compared with what was read, and replaced. If that fails part of the way,
the files before it are put back. Signals wait until the files are in one state or the other.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.signals import deferred_signals
from intentlang_ls.common.text import listed
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.files import Content, file_error, read_bytes, read_file
from intentlang_ls.workspace.folder_lock import folder_lock
from intentlang_ls.workspace.locked_files import retry_if_locked
from intentlang_ls.workspace.staged_file import StagedFile

# An attempt is lost only to another writer who succeeded, so this many can write at once.
_MOST_ATTEMPTS = 1000


class Rewrite(NamedTuple):
    """A change to the whole content of one file."""

    path: Path
    # This is what was read, or None if there was no such file.
    before: Content | None
    after: Content


class ConflictError(UserError):
    """A file no longer holds what was read from it."""


def write_all(rewrites: Iterable[Rewrite]) -> None:
    """Makes all the changes, or else raises `UserError` and makes none."""
    changes = [each for each in rewrites if each.after != each.before]
    staged_files: dict[Rewrite, StagedFile] = {}
    with deferred_signals() as signals:
        try:
            with ExitStack() as stack:
                for change in changes:
                    with _as_user_error(change.path):
                        staged = StagedFile(change.path, change.after.data)
                        staged_files[change] = stack.enter_context(staged)
                    if signals:
                        raise UserError("interrupted")
                for change in changes:
                    _require_content(change.path, change.before)
                for change, staged in staged_files.items():
                    with _as_user_error(change.path), folder_lock(staged.target.parent):
                        retry_if_locked(partial(_commit, change, staged))
        except BaseException as error:
            begun = [change for change, staged in staged_files.items() if staged.has_changed]
            if stuck := [relative(each.path) for each in begun if not _undo(each)]:
                raise UserError(f"{error}; could not restore {listed(stuck, 'and')}") from None
            raise


def update_text(path: Path, change: Callable[[str], str]) -> None:
    """Replaces a file's text, which is empty for a new file, with what `change` makes of it.

    If another process writes first, `change` is called again with that process's text.
    """
    for _ in range(_MOST_ATTEMPTS):
        before = read_file(path) if path.exists() else None
        text, has_bom = before or Content("")
        with suppress(ConflictError):
            write_all([Rewrite(path, before, Content(change(text), has_bom))])
            return
    raise UserError(f"{relative(path)}: keeps changing, so it is left alone")


def _commit(change: Rewrite, staged: StagedFile) -> None:
    # Another hard link to this file may have been written just now.
    if staged.can_rename or not _holds(change.path, change.after):
        _require_content(change.path, change.before)
        staged.commit()


def _holds(path: Path, content: Content | None) -> bool:
    if not DISK.exists(path):
        return content is None
    return content is not None and read_bytes(path) == content.data


def _require_content(path: Path, content: Content | None) -> None:
    if not _holds(path, content):
        raise ConflictError(f"{relative(path)}: changed since it was read; run the command again")


def _undo(change: Rewrite) -> bool:
    """Returns whether the file is as it was. What somebody has saved over our text is kept."""
    with suppress(OSError, UserError):
        return retry_if_locked(partial(_restore, change))
    return False


def _restore(change: Rewrite) -> bool:
    if not _holds(change.path, change.after):
        return _holds(change.path, change.before)
    if change.before is None:
        change.path.resolve().unlink()
    else:
        with StagedFile(change.path, change.before.data) as staged:
            staged.commit()
    return True


@contextmanager
def _as_user_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file_error(path, error) from None
