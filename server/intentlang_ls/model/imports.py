"""Tells which files an import path may mean."""

import os
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.model.source import SourceFile


class ResolvedImport(NamedTuple):
    """Holds the file that an import names, or else why there is none."""

    file: SourceFile | None
    problem: str = ""
    # The name under which the file was found, which may be a link to it.
    path: Path | None = None


def is_registry_package(spelling: str) -> bool:
    is_local = spelling.startswith(("./", "../")) or spelling.endswith(".ias")
    return "/" in spelling and "." in spelling and not is_local


def candidate_paths(importer: Path | None, spelling: str) -> list[Path]:
    """Returns the files that an import may mean, in the order in which they are tried."""
    if importer is None or not spelling or "\0" in spelling or is_registry_package(spelling):
        return []
    base = os.path.normpath(f"{importer.parent}/{spelling}")
    if spelling.endswith(".ias"):
        return [Path(base)]
    index = [Path(base, "index.ias")] if spelling.startswith(("./", "../")) else []
    return [Path(f"{base}.ias"), *index]


def spelling_of(importer: Path, target: Path) -> str:
    """Returns the path that `importer` writes to import `target`."""
    relative = Path(os.path.relpath(target, importer.parent)).as_posix()
    return relative if relative.startswith("../") else f"./{relative}"
