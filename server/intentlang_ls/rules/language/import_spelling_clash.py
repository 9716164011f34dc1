"""Finds imports that the toolchain skips, because it has seen their spelling for another file."""

import posixpath
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.text import quoted
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Related, Rule
from intentlang_ls.syntax.tree import string_literal

_BAD = """
    import "./prompts.ias"
    import "./billing/index.ias"
    # prompts.ias
    package "support"
    prompt "greeting" { content "Say hello." }
    # billing/index.ias
    package "billing"
    import "./prompts.ias"
    # billing/prompts.ias
    package "billing"
    prompt "refund" { content "Explain the refund." }"""
IMPORT_SPELLING_CLASH = Rule(
    "import-spelling-clash",
    Level.WARNING,
    finds="An import that is spelt like an earlier one of the program, but means another file.",
    consequence="The toolchain remembers imports by their spelling, so it never loads the second "
    "file, and all that the file declares is missing.",
    fixes="Spell the same path in another way. Safe.",
    has_safe_fixes=True,
    bad=_BAD,
    good='"../billing/prompts.ias"'.join(_BAD.rsplit('"./prompts.ias"', 1)),
    depends_on_importers=True,
    stops_deployment=True,
)


class _Clash(NamedTuple):
    earlier: Declaration
    respelling: str


@IMPORT_SPELLING_CLASH.checks("import")
def check(program: Program, header: Declaration) -> Iterator[Finding]:
    clash = program.memo.get("spelling clashes", lambda: _clashes(program)).get(header)
    if clash is None or header.damaged:
        return
    edit = Edit(header.name_span, string_literal(clash.respelling))
    yield Finding(
        header.name_span,
        f"The toolchain never loads this file, because {quoted(header.name)} has already "
        "imported another",
        f"Spell it {quoted(clash.respelling)}.",
        (Related(clash.earlier.name_span, "the same spelling, for another file"),),
        lambda: [Fix(f"Replace with {quoted(clash.respelling)}", [edit], safe=True)],
    )


def _clashes(program: Program) -> dict[Declaration, _Clash]:
    taken = {header.name for file in program.files for header in program.imports(file)}
    clashes = {}
    for header, earlier in _skipped_imports(program):
        if header.file.path and program.root.path:
            options = _respellings(header.name, header.file.path.parent, program.root.path.parent)
            respelling = next(each for each in options if each not in taken)
            taken.add(respelling)
            clashes[header] = _Clash(earlier, respelling)
    return clashes


def _skipped_imports(program: Program) -> list[tuple[Declaration, Declaration]]:
    """Returns each import whose file the toolchain never loads, with the import that hides it.

    The toolchain goes depth first, and looks each import up by its path and version as written.
    """
    first_use: dict[tuple[str, str], Declaration] = {}
    loaded = {program.root}
    skipped: list[tuple[Declaration, Declaration, SourceFile]] = []
    pending = program.imports(program.root)[::-1]
    while pending:
        header = pending.pop()
        link = program.resolve_import(header)
        if link is None or link.file is None:
            continue
        earlier = first_use.setdefault((header.name, text_of(header.node.last("version"))), header)
        if earlier is not header:
            skipped.append((header, earlier, link.file))
        elif link.file not in loaded:
            loaded.add(link.file)
            pending += reversed(program.imports(link.file))
    return [(header, earlier) for header, earlier, file in skipped if file not in loaded]


def _respellings(spelling: str, folder: Path, root_folder: Path) -> Iterator[str]:
    """Yields other ways to write a path, avoiding the program's folder, which checkouts rename."""
    for depth, climbed in enumerate([folder, *folder.parents][:-1], 1):
        if root_folder.is_relative_to(climbed):
            break
        yield "../" * depth + posixpath.normpath("/".join([*folder.parts[-depth:], spelling]))
    yield from ("./" * repeats + spelling for repeats in count(1))
