"""Finds imports that lead to no readable file."""

from collections.abc import Iterator

from intentlang_ls.common.spelling import nearest
from intentlang_ls.common.text import printable, quoted
from intentlang_ls.model.imports import is_registry_package, spelling_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.edits import replace_name
from intentlang_ls.rules.rule import Finding, Fix, Level, Rule

_GOOD = """
    import "./team.ias"
    # team.ias
    package "team" version "1.0.0" lang "3.0"
    prompt "greeting" { content "Say hello." }
    agent "greeter" { prompt greeting model "claude-haiku-latest" }"""
UNRESOLVED_IMPORT = Rule(
    "unresolved-import",
    Level.ERROR,
    finds="An import of a file that does not exist or cannot be read. Unknown names in that "
    "program are not reported meanwhile.",
    consequence="The toolchain refuses to deploy the program.",
    fixes="Import the project's file with the nearest path.",
    bad=_GOOD.replace("./team", "./taem"),
    good=_GOOD,
)
UNRESOLVED_PACKAGE = Rule(
    "unresolved-package",
    Level.WARNING,
    finds="An import from a registry, which this tool cannot read.",
    consequence="Unknown names in that program go unreported, as the package might declare them.",
    bad='import "github.com/example/tools" version "1.0.0"',
    good=_GOOD,
    stops_deployment=True,
)


@UNRESOLVED_IMPORT.checks("import")
def check_file(program: Program, header: Declaration) -> Iterator[Finding]:
    link = program.resolve_import(header)
    if link is None or link.file or header.damaged or not header.name:
        return
    if link.problem:
        yield Finding(header.name_span, f"Cannot import {printable(link.problem)}")
    elif not is_registry_package(header.name):
        advice = (
            "The path is relative to this file."
            if header.file.path
            else "Save this file to disk first."
        )
        message = f"There is no file {quoted(header.name)} to import"
        yield Finding(header.name_span, message, advice, fixes=lambda: _fixes(program, header))


def _fixes(program: Program, header: Declaration) -> Iterator[Fix]:
    if here := header.file.path:
        others = (each for each in program.project_files() if each not in program.files)
        # The endings are all alike, and would make any two short paths look close.
        paths = {spelling_of(here, each.path).removesuffix(".ias") for each in others if each.path}
        if match := nearest(header.name.removesuffix(".ias"), paths):
            yield replace_name(header.name_span, header.node, f"{match}.ias")


@UNRESOLVED_PACKAGE.checks("import")
def check_package(program: Program, header: Declaration) -> Iterator[Finding]:
    if is_registry_package(header.name) and not header.damaged:
        yield Finding(
            header.name_span,
            f"Cannot read the registry package {quoted(header.name)}, so unknown names in this "
            "program are not reported",
            "If it is a local file, start its path with `./`.",
        )
