"""`intentlang check` reports findings, and can fix them or accept them in a baseline."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format, add_switch
from intentlang_ls.cli.console import Status, note, output, status_of
from intentlang_ls.cli.formats.findings import FORMATS
from intentlang_ls.cli.inputs import FileArguments, add_source_flags, show_diff
from intentlang_ls.commands.baseline import Baseline, require_replaceable, write_baseline
from intentlang_ls.commands.check import check
from intentlang_ls.commands.check_fix import PendingFixes
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import counted, listed
from intentlang_ls.reports.findings import FindingReport, one_for_each_cause
from intentlang_ls.rules.registry import rule_named
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.selection import RuleSelection


def add_arguments(parser: ArgumentParser) -> None:
    add_source_flags(parser)
    add_output_format(parser, list(FORMATS))
    add_switch(parser, "--strict", "let warnings fail the run, and finding no file too")
    add_switch(parser, "--fix", "apply the safe fixes")
    add_switch(parser, "--unsafe-fixes", "also apply each finding's first other fix")
    add_switch(parser, "--diff", "show the fixes instead of applying them")
    for name, meaning in ("--select", "run only these rules"), ("--ignore", "skip these rules"):
        parser.add_argument(name, action="append", default=[], metavar="RULE,...", help=meaning)
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help="hide the findings that FILE accepts")
    baseline.add_argument("--write-baseline", metavar="FILE", help="accept the present findings")


def run(arguments: Namespace) -> Status:
    selection = RuleSelection(_rule_names(arguments.select), _rule_names(arguments.ignore))
    baseline = Baseline(absolute(arguments.baseline)) if arguments.baseline else None
    if arguments.write_baseline:
        if arguments.diff:
            raise UserError("--diff writes nothing, so it cannot go with --write-baseline")
        require_replaceable(absolute(arguments.write_baseline))
    inputs = FileArguments(arguments, needs_a_file=arguments.strict, with_markdown=True)
    fixing = arguments.fix or arguments.unsafe_fixes or arguments.diff
    if fixing:
        fixes = PendingFixes(inputs.file_set, selection, unsafe=arguments.unsafe_fixes)
        if inputs.file_set.markdown_paths:
            note("Markdown is checked, and never rewritten. Its quick fixes are in the editor.")
        if fixes.stopped_early:
            note("warning: stopped fixing, because the fixes undo each other or keep finding more")
        if arguments.diff:
            return _show_fixes(fixes, inputs.file_set.problems)
        result, fixed = fixes.deliver(inputs.deliver)
        note(f"Applied {counted(fixed, 'fix', 'fixes')}.")
    else:
        result = check(inputs.file_set, selection)
    findings, problems = result.findings, inputs.file_set.problems + result.problems

    found = len(findings)
    if arguments.write_baseline and not problems:
        settings = inputs.file_set.settings
        levels = {path: selection.apply(settings.for_file(path).levels) for path in result.paths}
        findings = write_baseline(absolute(arguments.write_baseline), findings, levels)
        note(f"Wrote {counted(found - len(findings), 'finding')} to {arguments.write_baseline}.")
    elif baseline:
        findings = baseline.new_findings(findings)
        note(f"The baseline accepts {counted(found - len(findings), 'finding')}.")
    # A baseline holds every place, so that removing the first does not make the second new.
    findings = one_for_each_cause(findings)

    # With standard input, the fixed text has standard output to itself.
    with redirect_stdout(sys.stderr if fixing and inputs.from_stdin else sys.stdout):
        output(FORMATS[arguments.output_format](findings, inputs.file_set.paths))
    if result.paths:
        note(_summary(findings, result.paths, "nothing new" if found else "nothing found"))
    failing = (Level.ERROR, Level.WARNING) if arguments.strict else (Level.ERROR,)
    return status_of(found=any(each.level in failing for each in findings), problems=problems)


def _rule_names(lists: list[str]) -> frozenset[str]:
    names = (name.strip() for each in lists for name in each.split(","))
    return frozenset(rule_named(name).name for name in names if name)


def _show_fixes(fixes: PendingFixes, problems: list[str]) -> Status:
    for each in fixes.rewrites:
        show_diff(each)
    note(f"Would apply {counted(fixes.count, 'fix', 'fixes')}.")
    return status_of(found=fixes.count > 0, problems=problems + fixes.problems)


def _summary(findings: list[FindingReport], paths: list[Path], if_none: str) -> str:
    levels = Counter(each.level for each in findings)
    nouns = {Level.ERROR: "error", Level.WARNING: "warning", Level.INFO: "note"}
    counts = [counted(levels[level], noun) for level, noun in nouns.items() if levels[level]]
    fixable = sum(each.has_safe_fix for each in findings)
    hint = f" --fix would mend {fixable:,}." if fixable else ""
    files = counted(len(paths), "file")
    if {each.location.path for each in findings}.difference(paths):
        files += " and its imports" if len(paths) == 1 else " and their imports"
    return f"Checked {files}: {listed(counts or [if_none], 'and')}.{hint}"
