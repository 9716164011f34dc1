from argparse import Namespace
from pathlib import Path

from intentlang_ls.cli.console import Status, note, output, status_of
from intentlang_ls.cli.inputs import Inputs, show_diff
from intentlang_ls.common.bulk import bulk_allocation
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import counted, printable
from intentlang_ls.syntax.document import Document
from intentlang_ls.syntax.formatter import format_document
from intentlang_ls.workspace.files import relative


def run(arguments: Namespace) -> Status:
    inputs = Inputs(arguments)
    problems, changes = inputs.targets.problems, []
    for path in inputs.targets.paths:
        try:
            changes.append(_format(inputs, path, arguments))
        except UserError as error:
            problems.append(str(error))
    dry = arguments.check or arguments.diff
    if changes and not inputs.from_stdin:
        done = "would be reformatted" if dry else "reformatted"
        note(f"{counted(sum(changes), 'file')} {done}, {changes.count(False):,} already formatted.")
    return status_of(found=dry and any(changes), problems=problems)


def _format(inputs: Inputs, path: Path, arguments: Namespace) -> bool:
    before = inputs.read(path)
    try:
        with bulk_allocation():
            after = format_document(Document(before))
    except UserError as error:
        raise UserError(f"{relative(path)}: {error}") from None
    if arguments.diff:
        show_diff(path, before, after)
    elif not arguments.check:
        inputs.deliver(path, before, after)
    elif after != before:
        output(f"Would reformat {printable(relative(path))}")
    return after != before
