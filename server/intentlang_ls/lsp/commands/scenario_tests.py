"""The scenarios of a file and their results, for an editor's test view."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from intentlang_ls.commands.test import ScenarioTest, prepare_test, refusal
from intentlang_ls.common.config.value_types import ListOf, Text
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import PathBase, absolute, base_folder, paths_based_on
from intentlang_ls.common.text import markdown_text
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.lsp.commands.refusal_causes import causes_of
from intentlang_ls.lsp.documents import path_of
from intentlang_ls.lsp.kinds.scenarios.kind import ScenarioKind
from intentlang_ls.lsp.session import Session
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.layouts.scenarios import failure_parts, scenario_parts, scenario_remark
from intentlang_ls.reports.markdown import Markdown
from intentlang_ls.reports.terminal import Terminal
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.scenarios import ScenarioReport
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.workspace.subjects import program_for


class _ViewBase(PathBase):
    """Names files as a test view does: from the workspace folder, or else from the file's own."""

    def __init__(self, session: Session, path: Path) -> None:
        around = filter(path.is_relative_to, session.workspace.membership.folders)
        self._folder = max(around, default=path.parent)

    def folder(self) -> Path:
        return self._folder


async def list_scenarios(call: CommandCall) -> object:
    """Follows each edit of a scenario file, so it reads again only what may be refused."""
    path, text = _path_and_text(call)
    kind = call.session.kinds.of(call.uri)
    read = kind.shelf.read if isinstance(kind, ScenarioKind) else ScenarioDocument
    document = read(path, text)
    with paths_based_on(_ViewBase(call.session, path)):
        ScenarioFile(path, document.doubtful_text)
    return [{"name": name, "line": line} for name, line in document.scenario_lines.items()]


async def run_scenarios(call: CommandCall) -> object:
    (path, text), names = _path_and_text(call), set(call.option("names", ListOf(Text()), ()))
    call.session.workspace.indexer.finish()
    with paths_based_on(_ViewBase(call.session, path)):
        try:
            file = _scenario_file(path, text, base_folder())
        except UserError as error:
            data = {"mistakes": [], "causes": to_json(causes_of(error, path, 1))}
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed, data) from None
        wanted = (each for each in file.entries if each.name in names or not names)
        return [await _run(call, file, each) for each in wanted]


def _path_and_text(call: CommandCall) -> tuple[Path, str]:
    path = path_of(call.uri)
    if path is None:
        raise call.argument.child("uri").error("must name a file")
    if call.argument.has("text"):
        return path, call.option("text", Text(), "")
    return path, call.session.workspace.sources.file_system.read_text(path)


@lru_cache(maxsize=1)
def _scenario_file(path: Path, text: str, base: Path) -> ScenarioFile:
    """A view runs a file's scenarios one by one. Its messages name the file from `base`."""
    return ScenarioFile(path, text)


async def _run(call: CommandCall, file: ScenarioFile, entry: ScenarioEntry) -> object:
    """Tests one scenario. The result's links start from the folder of its `source`."""
    workspace, folder = call.session.workspace, file.source.parent
    try:
        with suppress(UserError):  # The test says what is wrong with its source.
            workspace.borrow(file.source)
        test = prepare_test(workspace.sources, file, entry)
        inputs = _inputs(call.session, file, test)
        values = await call.run(lambda progress: _as_json(test.judge(progress), folder))
    except UserError as error:
        causes = to_json(causes_of(error, file.path, entry.line))
        return _as_json(refusal(entry, error), folder) | {"causes": causes}
    return values | {"source": file.source.as_uri(), "inputs": inputs}


def _as_json(report: ScenarioReport, folder: Path) -> dict[str, object]:
    """Adds the `parts`, and those drawn for a test view, which takes only text and Markdown."""

    def spell(link: SourceLink) -> str:
        text = markdown_text(str(link))
        if link.path is None:
            return text
        return f"[{text}]({absolute(folder / link.path).as_uri()}#L{link.line},{link.column})"

    parts = list(scenario_parts(report))
    return {
        **to_json(report),
        "parts": to_json(parts),
        "remark": scenario_remark(report),
        "output": Terminal().render(parts),
        "failure": Markdown(spell).render(failure_parts(report)),
    }


def _inputs(session: Session, file: ScenarioFile, test: ScenarioTest) -> list[str]:
    """Returns the URIs of the program's files and the profile, whose change outdates a result."""
    sources, scenario = session.workspace.sources, test.dry_run.scenario
    program = program_for(sources, sources.add(file.source), scenario.subject)
    uris = [session.documents.uri(each) for each in program.files]
    if scenario.profile:
        uris.append(absolute(file.path.parent / scenario.profile).as_uri())
    return uris
