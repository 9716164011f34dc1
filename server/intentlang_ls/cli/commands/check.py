import sys
from argparse import Namespace
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module

from intentlang_ls.cli.console import Status, note, output, status_of
from intentlang_ls.cli.inputs import Inputs, show_diff
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import counted, listed
from intentlang_ls.rules.registry import rule_named
from intentlang_ls.rules.rule import Level
from intentlang_ls.workspace.baseline import Baseline, require_replaceable, write_baseline
from intentlang_ls.workspace.check import Checked, check
from intentlang_ls.workspace.files import absolute
from intentlang_ls.workspace.fix import fix_files
from intentlang_ls.workspace.report import Record, record
from intentlang_ls.workspace.settings import Selection

_RENDERERS = {
    "full": "text",
    "concise": "text",
    "json": "data",
    "gitlab": "data",
    "sarif": "sarif",
    "github": "github",
    "junit": "junit",
}


def run(arguments: Namespace) -> Status:
    selection = Selection(_rule_names(arguments.select), _rule_names(arguments.ignore))
    baseline = Baseline(absolute(arguments.baseline)) if arguments.baseline else None
    if arguments.write_baseline:
        if arguments.diff:
            raise UserError("--diff writes nothing, so it cannot go with --write-baseline")
        require_replaceable(absolute(arguments.write_baseline))
    inputs = Inputs(arguments)
    fixing = arguments.fix or arguments.unsafe_fixes or arguments.diff
    if fixing:
        (records, problems), fixed = _fix(inputs, selection, arguments)
        if arguments.diff:
            note(f"Would apply {counted(fixed, 'fix', 'fixes')}.")
            return status_of(found=fixed > 0, problems=inputs.targets.problems + problems)
        note(f"Applied {counted(fixed, 'fix', 'fixes')}.")
    else:
        records, problems = check(inputs.targets, selection)
    problems = inputs.targets.problems + problems
    checked = max(len(inputs.targets.paths) - len(problems), 0)

    found = len(records)
    if arguments.write_baseline and not problems:
        records = write_baseline(absolute(arguments.write_baseline), records)
        note(f"Wrote {counted(found - len(records), 'finding')} to {arguments.write_baseline}.")
    elif baseline:
        records = baseline.new_findings(records)
        note(f"The baseline accepts {counted(found - len(records), 'finding')}.")

    module = import_module(f"intentlang_ls.cli.formats.{_RENDERERS[arguments.output_format]}")
    # With standard input, the fixed text has standard output to itself.
    with redirect_stdout(sys.stderr if fixing and inputs.from_stdin else sys.stdout):
        output(getattr(module, f"render_{arguments.output_format}")(records, inputs.targets.paths))
    if checked:
        note(_summary(records, checked, "nothing new" if found else "nothing found"))
    failing = (Level.ERROR, Level.WARNING) if arguments.strict else (Level.ERROR,)
    return status_of(found=any(each.level in failing for each in records), problems=problems)


def _rule_names(lists: list[str]) -> frozenset[str]:
    names = (name.strip() for each in lists for name in each.split(","))
    return frozenset(rule_named(name).name for name in names if name)


def _fix(inputs: Inputs, selection: Selection, arguments: Namespace) -> tuple[Checked, int]:
    targets = inputs.targets
    # Only a fix that imports a file needs to know the whole project.
    context = (
        targets.project_files()
        if arguments.unsafe_fixes
        else targets.importers().with_importers(targets.paths)
    )
    sources, files, problems = targets.load(targets.paths, context, selection)
    before = {path: file.document.text for path, file in files.items()}
    fixed = fix_files(sources, list(files.values()), unsafe=arguments.unsafe_fixes)
    for path, file in files.items():
        try:
            (show_diff if arguments.diff else inputs.deliver)(
                path, before[path], file.document.text
            )
        except UserError as error:
            problems.append(str(error))
            sources.set_text(file, before[path])
    records = [record(each) for file in files.values() for each in sources.diagnostics(file)]
    return Checked(records, problems), fixed


def _summary(records: list[Record], files: int, if_none: str) -> str:
    levels = Counter(each.level for each in records)
    nouns = {Level.ERROR: "error", Level.WARNING: "warning", Level.INFO: "note"}
    counts = [counted(levels[level], noun) for level, noun in nouns.items() if levels[level]]
    fixable = sum(each.has_safe_fix for each in records)
    hint = f" --fix would mend {fixable:,}." if fixable else ""
    return f"Checked {counted(files, 'file')}: {listed(counts or [if_none], 'and')}.{hint}"
