"""Finds attributes that exclude each other, and a second default of one kind."""

from collections.abc import Iterator
from pathlib import Path

from intentlang_ls.common.text import quoted
from intentlang_ls.model.attribute import Attribute, text_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.rules.rule import Finding, Level, Related, Rule
from intentlang_ls.syntax.tree import Node

CONFLICTING_ATTRIBUTES = Rule(
    "conflicting-attributes",
    Level.ERROR,
    finds="`model` with `models`, `tool` with `execution`, `secret` with `default`, or a second "
    "default deploy target or binding. A default counts even where its name is shadowed, and "
    "twice in a root that its own imports lead back to, or in a file that is imported under two "
    "names through a link.",
    consequence="The toolchain refuses to deploy the program.",
    bad='agent "triage" { prompt system model "gpt-4o" models ["gpt-4o", "claude-haiku-latest"] }',
    good='agent "triage" { prompt system models ["gpt-4o", "claude-haiku-latest"] }',
)
_ENTRY_POINT = "main.ias"
# In each of these blocks, one attribute excludes some others.
_EXCLUSIVE = {
    "agent": ("models", ("model",)),
    "skill": ("execution", ("tool_mcp", "tool_http", "tool_command", "tool_inline")),
    "parameter": ("secret", ("default",)),
}


@CONFLICTING_ATTRIBUTES.checks_attributes(lambda attribute: attribute.block in _EXCLUSIVE)
def check_block(
    program: Program, owner: Declaration, node: Node, attribute: Attribute
) -> Iterator[Finding]:
    kind, excluded = _EXCLUSIVE[attribute.block]
    if not ((one := node.last(kind)) and (other := node.last(*excluded))):
        return
    if node.kind != "agent" or (text_of(one) and text_of(other)):
        earlier, later = sorted((one.tokens[0], other.tokens[0]), key=lambda token: token.start)
        yield Finding(
            owner.span(later),
            f"`{later.text}` cannot be used together with `{earlier.text}`",
            "Keep one of them.",
            (Related(owner.span(earlier), "the other one"),),
        )


def _default_mark(declaration: Declaration) -> Node | None:
    node = declaration.node.last("default")
    return node if node and text_of(node) != "false" else None


def _first_default(program: Program, kind: str) -> Declaration:
    """Returns the first declaration of this kind that is marked as the default.

    The toolchain counts a default even in a declaration that another file's hides.
    """
    declared = (
        each for meant in program.all(kind) for each in program.declarations(kind, meant.name)
    )
    return min(filter(_default_mark, declared), key=program.sort_key)


@CONFLICTING_ATTRIBUTES.checks("deploy", "binding")
def check_defaults(program: Program, declaration: Declaration) -> Iterator[Finding]:
    kind, mark = declaration.kind, _default_mark(declaration)
    if mark is None or not declaration.name:
        return
    first = program.memo.get(("default", kind), lambda: _first_default(program, kind))
    if first is declaration:
        if header := _import_of_root(program, declaration.file):
            yield Finding(
                declaration.span(mark),
                "The imports lead back to this file, so the toolchain reads it twice and finds "
                f"two default {kind}s",
                f"Remove the import of this file, or move the {kind} to a file of its own.",
                (Related(header.name_span, "imports this file"),),
            )
        elif header := _import_by_second_name(program, declaration.file):
            yield Finding(
                declaration.span(mark),
                "This file is imported under two names, so the toolchain reads it twice and finds "
                f"two default {kind}s",
                "Import it under one name only.",
                (Related(header.name_span, "the second name"),),
            )
    elif (first.file, first.name) != (declaration.file, declaration.name):  # a duplicate name
        yield Finding(
            declaration.span(mark),
            f"A program has one default {kind}, and {quoted(first.name)} is that already",
            "Remove one `default`.",
            (Related(first.name_span, "the first default"),),
        )


def _import_of_root(program: Program, file: SourceFile) -> Declaration | None:
    """Returns an import of `file`, if that file can be deployed as the program's root.

    In an import cycle that nothing else imports, any file with a `version` and a `lang` can, unless
    another of the cycle has the name that the toolchain gives to an entry point.
    """
    packages = [each.node for each in file.headers if each.kind == "package"]
    can_be_root = any(each.last("version") and each.last("lang") for each in packages)
    if not (program.imports(file) and can_be_root and program.reaches(file, program.root)):
        return None
    entry_points = (each for each in program.files if each.name == _ENTRY_POINT)
    if file.name != _ENTRY_POINT and any(program.reaches(each, file) for each in entry_points):
        return None
    return next((header for header, _ in _imports_of(program, file)), None)


def _import_by_second_name(program: Program, file: SourceFile) -> Declaration | None:
    """Returns the import that reaches `file` by a second path, if one does.

    The toolchain tells files apart by their paths, and resolves each spelling only once.
    """
    by_spelling = {header.name: (header, path) for header, path in _imports_of(program, file)}
    by_path = {path: header for header, path in by_spelling.values()}
    return list(by_path.values())[1] if len(by_path) > 1 else None


def _imports_of(program: Program, file: SourceFile) -> Iterator[tuple[Declaration, Path | None]]:
    """Yields each import of `file`, with the name that it finds the file under."""
    for importer in program.files:
        for header in program.imports(importer):
            if (link := program.resolve_import(header)) and link.file is file:
                yield header, link.path
