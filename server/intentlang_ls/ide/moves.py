"""Keeps imports right when files or folders are renamed."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from intentlang_ls.common.letter_case import folded
from intentlang_ls.model.imports import candidate_paths, spelling_of
from intentlang_ls.model.project import Project
from intentlang_ls.rules.rule import Edit
from intentlang_ls.syntax.tree import string_literal

# This maps the old path of each file or folder to its new one.
Moves = Mapping[Path, Path]


def moved(path: Path, moves: Moves) -> Path:
    """Returns where the moves take a path, which may be in another letter case than theirs."""
    new_paths = {folded(str(old)): new for old, new in moves.items()}
    for each in path, *path.parents:
        if new := new_paths.get(folded(str(each))):
            return new / path.relative_to(each)
    return path


def import_edits(project: Project, moves: Moves) -> Iterator[Edit]:
    """Yields the edits that keep each import right. They are to be applied before the move."""
    for file in project.files:
        for declaration in file.imports:
            written, imported = declaration.name, project.links(file)[declaration.name].file
            if not (file.path and imported and imported.path):
                continue
            meant = (each for each in candidate_paths(file.path, written) if each.exists())
            importer, target = moved(file.path, moves), moved(next(meant, imported.path), moves)
            if target not in candidate_paths(importer, written):
                spelling = spelling_of(importer, target)
                spelling = spelling if written.endswith(".ias") else spelling.removesuffix(".ias")
                yield Edit(declaration.name_span, string_literal(spelling))
