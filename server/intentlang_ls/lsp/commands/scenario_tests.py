"""The scenarios of a file and their results, for an editor's test view."""

from contextlib import suppress
from pathlib import Path

from intentlang_ls.commands.test import ScenarioTest, prepare_test, refusal
from intentlang_ls.common.config.value_types import ListOf, Text
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import markdown_text
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.lsp.session import Session
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.layouts.scenarios import failure_parts, scenario_parts, scenario_remark
from intentlang_ls.reports.markdown import Markdown
from intentlang_ls.reports.terminal import Terminal
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.scenarios import ScenarioListing, ScenarioReport
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.workspace.subjects import program_for


async def list_scenarios(call: CommandCall) -> object:
    return to_json(
        [ScenarioListing(name=each.name, line=each.line) for each in call.scenario_file().entries]
    )


async def run_scenarios(call: CommandCall) -> object:
    file, names = call.scenario_file(), set(call.option("names", ListOf(Text()), ()))
    call.session.workspace.indexer.finish()
    return [
        await _run(call, file, each) for each in file.entries if each.name in names or not names
    ]


async def _run(call: CommandCall, file: ScenarioFile, entry: ScenarioEntry) -> object:
    """Tests one scenario. The result's links start from the folder of its `source`."""
    workspace = call.session.workspace
    try:
        with suppress(UserError):  # The test says what is wrong with its source.
            workspace.borrow(file.source)
        test = prepare_test(workspace.sources, file, entry)
    except UserError as error:
        return _as_json(refusal(entry, error), file.source.parent)
    inputs = _inputs(call.session, file, test)
    values = await call.run(lambda progress: _as_json(test.run(progress), file.source.parent))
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
