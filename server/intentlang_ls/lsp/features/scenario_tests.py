"""The scenario files that an editor's test view lists."""

import asyncio
from pathlib import Path

from pygls.exceptions import JsonRpcInvalidParams

from intentlang_ls.lsp.client import lookup
from intentlang_ls.lsp.documents import path_of
from intentlang_ls.lsp.handlers import handles
from intentlang_ls.lsp.session import Session
from intentlang_ls.scenario.paths import SCENARIO_SUFFIX, scenario_path
from intentlang_ls.workspace.discovery import Discovery
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.settings import SettingsFinder

SCENARIO_FILES = "intentlang/scenarioFiles"


@handles(SCENARIO_FILES)
async def scenario_files(session: Session, params: object) -> list[str]:
    """Returns the URIs of the scenario files in the folders, and those of the `shown` files."""
    uris = lookup(params, "shown")
    if not isinstance(uris, list) or not all(isinstance(each, str) for each in uris):
        raise JsonRpcInvalidParams(f"{SCENARIO_FILES} takes `shown`, a list of URIs.")
    shown = [path for each in uris if (path := path_of(each))]
    found = await asyncio.to_thread(_find, list(session.workspace.membership.folders), shown)
    return [path.as_uri() for path in found]


def _find(folders: list[Path], shown: list[Path]) -> list[Path]:
    """Searches as `intentlang test` does. It has its own settings, since it runs in a thread."""
    settings = SettingsFinder(DISK, lenient=True)
    found = [path for each in folders for path in Discovery(settings, SCENARIO_SUFFIX).files(each)]
    for each in shown:
        path = scenario_path(each) if each.suffix == ".ias" else each
        if (
            path.name.endswith(SCENARIO_SUFFIX)
            and DISK.is_file(path)
            and not settings.is_excluded(path)
        ):
            found.append(path)
    return sorted({DISK.identity(path): path for path in found}.values())
