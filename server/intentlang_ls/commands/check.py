"""Checks files and what they import, on every core where there are enough to gain by it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.commands.check_markdown import markdown_findings
from intentlang_ls.common.cores import usable_cores
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.source import SourceFile
from intentlang_ls.reports.findings import FindingReport, report_finding
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Level
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.workspace.file_set import FileSet
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.importers import ImporterIndex
from intentlang_ls.workspace.linked_roots import roots_behind_links
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore

_FEWEST_FILES_PER_PROCESS = 50


class CheckResult(NamedTuple):
    """What a check found, as plain data."""

    # These are the files that were asked for and could be read.
    paths: list[Path]
    # The findings are all in those files, and those in their imports that stop a deployment.
    findings: list[FindingReport]
    # Each file that could not be read or written has one line here.
    problems: list[str]


def check(file_set: FileSet, selection: RuleSelection) -> CheckResult:
    """Checks each file as part of every program that imports it."""
    for folder in {path.parent for path in file_set.paths}:
        file_set.settings.for_folder(folder)  # A wrong settings file stops the run before any work.
    return with_markdown(_check_programs(file_set, selection), file_set, selection)


def with_markdown(result: CheckResult, file_set: FileSet, selection: RuleSelection) -> CheckResult:
    """Adds the set's Markdown files, and the findings in their blocks."""
    added = CheckResult([], [], [])
    for path in file_set.markdown_paths:
        try:
            text = file_set.file_system.read_text(path)
        except UserError as error:
            added.problems.append(str(error))
        else:
            added.paths.append(path)
            added.findings.extend(markdown_findings(path, text, file_set.settings, selection))
    return CheckResult(
        result.paths + added.paths,
        result.findings + added.findings,
        result.problems + added.problems,
    )


def _check_programs(file_set: FileSet, selection: RuleSelection) -> CheckResult:
    paths = file_set.program_paths
    check_share = partial(_check_share, file_set, file_set.importers(), selection)
    processes = min(usable_cores(), len(paths) // _FEWEST_FILES_PER_PROCESS)
    if processes < 2:
        return check_share(paths)
    return _merge(_in_processes(check_share, paths, processes), file_set.file_system)


def collect_findings(sources: SourceStore, files: dict[Path, SourceFile]) -> list[FindingReport]:
    """Returns the findings in `files`, and then those in their imports that stop a deployment."""
    findings = [
        report_finding(each) for file in files.values() for each in sources.diagnostics(file)
    ]
    imports = _imports(sources.project, list(files.values()))
    for file in sorted(imports, key=lambda each: each.path or Path()):
        findings += _report_stopping(sources.diagnostics(file, imports[file]))
    return findings


def with_findings_of(
    roots: list[Path], result: CheckResult, settings: SettingsFinder, selection: RuleSelection
) -> CheckResult:
    """Adds what stops the deployment of each root, when it is loaded alone under that name."""
    findings: list[FindingReport] = []
    for root in roots:
        sources = SourceStore(settings, selection)
        sources.add_readable([root])
        for file in sources.project.files:
            findings += _report_stopping(sources.diagnostics(file))
    if not findings:
        return result
    return _merge([result, CheckResult([], findings, [])], settings.file_system)


def _report_stopping(diagnostics: list[Diagnostic]) -> Iterator[FindingReport]:
    """Yields the findings that stop a deployment, each as having no safe fix.

    `--fix` does not see these findings, so it must not be promised.
    """
    for each in filter(_stops_deployment, diagnostics):
        yield report_finding(each)._replace(has_safe_fix=False)


def _stops_deployment(diagnostic: Diagnostic) -> bool:
    """Returns whether a finding keeps its program from being deployed.

    A finding counts even where the settings have lowered it, so that `--strict` sees it.
    """
    return diagnostic.level is Level.ERROR or diagnostic.rule.stops_deployment


def _imports(project: Project, files: list[SourceFile]) -> dict[SourceFile, list[Program]]:
    """Returns the other files that `files` import, even indirectly, and in which programs."""

    def imported(file: SourceFile) -> Iterator[SourceFile]:
        return (link.file for link in project.links(file).values() if link.file)

    members = defaultdict(list)
    for file in files:
        for program in project.programs_of(file):
            members[program].append(file)
    named, imports = set(files), defaultdict(list)
    for program, starts in members.items():
        for file in reachable(starts, imported):
            if file not in named:
                imports[file].append(program)
    return imports


def _check_share(
    file_set: FileSet, importers: ImporterIndex, selection: RuleSelection, paths: list[Path]
) -> CheckResult:
    sources, files, problems = file_set.load(paths, importers.with_importers(paths), selection)
    result = CheckResult(list(files), collect_findings(sources, files), problems)
    roots = roots_behind_links(sources.project, files, file_set.other_names)
    return with_findings_of(roots, result, file_set.settings, selection)


def _in_processes(
    check_share: Callable[[list[Path]], CheckResult], paths: list[Path], processes: int
) -> list[CheckResult]:
    # Multiprocessing is slow to import, and a small check does without it.
    from intentlang_ls.common.parallel import Workers

    size = math.ceil(len(paths) / processes)
    own, *others = (paths[start : start + size] for start in range(0, len(paths), size))
    own_results: list[CheckResult] = []

    def check_own_share() -> None:
        if not own_results:
            own_results.append(check_share(own))

    with Workers(len(others)) as workers:
        results = list(workers.map(check_share, others, meanwhile=check_own_share))
    return own_results + results


def _merge(shares: list[CheckResult], file_system: FileSystem) -> CheckResult:
    """Joins the shares as one process would report them, though several may import one file."""
    identify = cache(file_system.identity)
    by_file: defaultdict[str, dict[tuple[object, ...], FindingReport]] = defaultdict(dict)

    def add(each: FindingReport) -> None:
        key = (each.location.range, each.code, each.message)
        by_file[identify(each.location.path)].setdefault(key, each)

    paths = [path for share in shares for path in share.paths]
    # The share that was asked for a file goes first: it spells the path as the user did.
    imported = []
    for share in shares:
        own = set(share.paths)
        for each in share.findings:
            if each.location.path in own:
                add(each)
            else:
                imported.append(each)
    imported.sort(key=lambda each: each.location.path)
    for each in imported:
        add(each)
    findings = [
        each
        for file in dict.fromkeys([*map(identify, paths), *by_file])
        for each in sorted(by_file[file].values(), key=_order_in_file)
    ]
    return CheckResult(paths, findings, [each for share in shares for each in share.problems])


def _order_in_file(finding: FindingReport) -> tuple[object, ...]:
    return finding.location.range, finding.code, finding.text
