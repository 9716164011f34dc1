"""`intentlang diff`: what a change does to resilience."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format, add_switch
from intentlang_ls.cli.console import Status, note, output, output_json, paint, status_of
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import markdown_text
from intentlang_ls.diff.compare import compare
from intentlang_ls.diff.formats import json_rows, render_github
from intentlang_ls.diff.layout import page, sections
from intentlang_ls.diff.scope import find_scope
from intentlang_ls.diff.wording import summary
from intentlang_ls.reports.checkout import Checkout
from intentlang_ls.reports.markdown import Markdown
from intentlang_ls.reports.terminal import Terminal
from intentlang_ls.workspace.files import file_error
from intentlang_ls.workspace.output_guard import guard_output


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
    add_switch(parser, "--verbose", "unfold the other changes")


def run(arguments: Namespace) -> Status:
    if arguments.summary:
        guard_output(absolute(arguments.summary), "--summary")
    scope = find_scope(arguments.paths, arguments.base, note)
    with progress_bar("Comparing") as progress:
        report = compare(scope, progress)
    checkout, base = Checkout(scope.git.root), scope.base_name

    def markdown() -> str:
        whole = page(report, base, checkout, is_verbose=arguments.verbose)
        return Markdown(lambda link: markdown_text(str(link))).render([whole])

    if arguments.output_format == "json":
        output_json(json_rows(report))
    elif arguments.output_format == "github":
        output(render_github(report, checkout))
    elif arguments.output_format == "markdown":
        output(markdown())
    else:
        parts = sections(report, Checkout(None), is_verbose=arguments.verbose)
        output(Terminal(paint).render(parts))
    if arguments.summary:
        try:
            with arguments.summary.open("a", encoding="utf-8") as stream:
                stream.write(markdown() + "\n\n")
        except OSError as error:
            raise file_error(absolute(arguments.summary), error) from None
    note(summary(report, base))
    return status_of(found=bool(report.regressions), problems=report.problems)
