"""`intentlang diff`: what a change does to resilience."""

from argparse import ArgumentParser, Namespace
from glob import glob
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format
from intentlang_ls.cli.console import Status, note, output, output_json, paint, status_of
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import printable, quoted, shorten
from intentlang_ls.diff.compare import compare
from intentlang_ls.diff.differences import DiffReport
from intentlang_ls.diff.formats import (
    details,
    json_rows,
    render_github,
    render_markdown,
    spell_place,
)
from intentlang_ls.diff.wording import sentence, summary
from intentlang_ls.reports.checkout import Checkout
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.git import Git
from intentlang_ls.workspace.git_revision import GitRevision
from intentlang_ls.workspace.settings import repository_root


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="[REV] PATH",
        help="the revision whose merge base is compared (HEAD), and files or folders (.)",
    )
    parser.add_argument("--base", metavar="REV", help="the revision, so that every word is a path")
    add_output_format(parser, ["text", "markdown", "github", "json"])
    parser.add_argument(
        "--summary", type=Path, metavar="FILE", help="also add the Markdown to the end of this file"
    )


def run(arguments: Namespace) -> Status:
    git, revision, paths = _interpret(arguments.paths, arguments.base)
    commit = git.merge_base(revision)
    with progress_bar("Comparing") as progress:
        report = compare(GitRevision(git, commit), git.root, paths, progress)
    checkout = Checkout(git.root)
    base = commit[:7] if commit.startswith(revision) else f"{shorten(revision)} ({commit[:7]})"
    if arguments.output_format == "json":
        output_json(json_rows(report))
    elif arguments.output_format == "github":
        output(render_github(report, checkout))
    elif arguments.output_format == "markdown":
        output(render_markdown(report, base, checkout))
    else:
        output(_render_text(report))
    if arguments.summary:
        with arguments.summary.open("a", encoding="utf-8") as stream:
            stream.write(render_markdown(report, base, checkout) + "\n\n")
    note(summary(report, base))
    return status_of(found=bool(report.regressions), problems=report.problems)


def _interpret(words: list[str], base: str | None) -> tuple[Git, str, list[Path]]:
    """The first word is the revision, unless it is none and names a path, even a deleted one."""
    last = absolute(words[-1] if words else "")
    git = Git.around(last if repository_root(last) else absolute(""))
    revision, names = "HEAD" if base is None else base, words
    if words and base is None and not words[0].startswith(("./", "../")):
        first = absolute(words[0])
        if not words[0]:  # An unset variable must not pass for the working directory.
            revision, *names = words
        elif git.commit(words[0]):
            revision, *names = words
            if DISK.exists(first):
                note(f"note: {quoted(revision)} is read as a revision. The path is ./{revision}")
        elif not _expand(words[0])[0].exists() and not _was_committed(git, first):
            revision, *names = words
    paths = [path for name in names or ["."] for path in _expand(name)]
    for path in paths:
        if not path.is_relative_to(git.root):
            raise UserError(f"{relative(path)}: outside the repository at {git.root}")
    return git, revision, paths


def _expand(name: str) -> list[Path]:
    """Expands a pattern, as the shells of Windows do not."""
    if DISK.exists(path := absolute(name)):
        return [path]
    return sorted(map(absolute, glob(name, recursive=True))) or [path]  # noqa: PTH207


def _was_committed(git: Git, path: Path) -> bool:
    head = git.commit("HEAD")
    return head is not None and any(
        (git.root / entry.name).is_relative_to(path) for entry in git.tree(head)
    )


def _render_text(report: DiffReport) -> str:
    here, blocks = Checkout(None), []
    for title, items, mark in (
        ("Regressions", report.regressions, paint("✗", "error")),
        ("Other changes", report.abridged_others(), "·"),
    ):
        if items:
            blocks.append(paint(title, "bold"))
        for item in items:
            place = printable(spell_place(item.first.place, here))
            lines = [f"{mark} {paint(place, 'dim')}: {printable(sentence(item))}"]
            blocks.append("\n    ".join([*lines, *map(printable, details(item, here))]))
    return "\n\n".join(blocks)
