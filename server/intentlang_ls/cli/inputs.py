"""The files that `check` and `format` work on, and how their new text is delivered."""

import shutil
import sys
from argparse import ArgumentParser, Namespace

from intentlang_ls.cli.arguments import add_switch
from intentlang_ls.cli.console import note, paint
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.line_diff import unified_diff
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import listed, printable
from intentlang_ls.workspace.file_set import FileSet
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.files import MAX_FILE_BYTES, Content, decode
from intentlang_ls.workspace.overlay import Overlay
from intentlang_ls.workspace.writer import Rewrite, write_all

_DIFF_STYLES = {"+": "success", "-": "error", "@": "info"}


def add_source_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders (.), or - for stdin"
    )
    parser.add_argument("--stdin-filename", metavar="PATH", help="the file that stdin stands for")
    add_switch(parser, "--force-exclude", "apply `exclude` to named files and stdin, too")


class FileArguments:
    """The files that the arguments name, or standard input as an overlay on one file."""

    def __init__(
        self, arguments: Namespace, *, needs_a_file: bool = False, with_markdown: bool = False
    ) -> None:
        """With `needs_a_file`, finding none is a problem, unless what was named is excluded."""
        self.file_set = FileSet()
        names = arguments.paths
        self.from_stdin = "-" in names or arguments.stdin_filename is not None
        if not self.from_stdin:
            self.file_set.add(
                names or ["."], force_exclude=arguments.force_exclude, with_markdown=with_markdown
            )
            if not self.file_set.paths:
                message = f"found no .ias file to work on in {listed(names or ['.'])}"
                if needs_a_file and not (names and self.file_set.excluded):
                    self.file_set.problems.append(message)
                else:
                    note(f"warning: {message}")
            return
        if names not in ([], ["-"]):
            raise UserError("standard input cannot be combined with paths")
        path = absolute(arguments.stdin_filename or "-")
        is_forced = arguments.force_exclude and arguments.stdin_filename
        if not (is_forced and self.file_set.settings.is_excluded(path)):
            content = decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), path)
            self.file_set = FileSet(Overlay(DISK, {path: content}), [path])
            if is_forced and self.file_set.settings.is_read_only(path):
                self.file_set.read_only.add(path)

    def deliver(self, rewrites: list[Rewrite]) -> None:
        """Writes the files, or prints the new text of standard input."""
        if not self.from_stdin:
            write_all(rewrites)
        elif self.file_set.paths:
            sys.stdout.buffer.writelines(each.after.data for each in rewrites)
        else:
            # The file is excluded. An editor takes our output for its text, so it gets that back.
            shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)


def show_diff(rewrite: Rewrite) -> None:
    """Prints a patch that applies as it is. On a terminal, control characters are spelt out."""
    name = printable(relative(rewrite.path))
    for line in unified_diff(_lines(rewrite.before or Content("")), _lines(rewrite.after), name):
        text = line.removesuffix("\n")
        if sys.stdout.isatty():
            visible = printable(text.rstrip("\r").expandtabs(4)).replace("\ufeff", "\\ufeff")
            text = paint(visible, _DIFF_STYLES.get(text[0], ""))
        ending = "\n" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        sys.stdout.buffer.write((text + ending).encode())


def _lines(content: Content) -> list[str]:
    """Returns the lines as a patch sees them, in which a byte-order mark is part of the first."""
    *whole, last = content.data.decode().split("\n")
    lines = [f"{line}\n" for line in whole]
    return [*lines, last] if last else lines
