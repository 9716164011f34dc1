"""The commands that tell a dry-run form what it can offer."""

from intentlang_ls.commands.outline import names_by_kind, profiles_near, renames
from intentlang_ls.common.config.value_types import ListOf, MapOf, Text
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.profiling.profiler import names_in, priced_draft
from intentlang_ls.profiling.toml_text import profile_toml
from intentlang_ls.reports.choices import OpenRoute, choices
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.types.forms import Outline
from intentlang_ls.scenario.paths import PROFILE_SUFFIX
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME
from intentlang_ls.workspace.subjects import program_for


async def describe(call: CommandCall) -> object:
    dry_run = call.prepare(call.scenario("expect"))
    program = program_for(call.session.workspace.sources, call.file, dry_run.scenario.subject)
    environments = [each.name for each in program.all("environment")]
    runtime = call.session.runtime_of(call.file) or DEFAULT_RUNTIME
    open_route = OpenRoute.of(dry_run.scenario, call.expectations)
    return to_json(choices(dry_run.plan, open_route, environments, runtime, Linker(dry_run.folder)))


async def outline(call: CommandCall) -> object:
    """Returns the program's names, and the renames since `before`, an earlier answer's `names`."""
    file, workspace, scenario = call.file, call.session.workspace, call.scenario("before")
    workspace.indexer.load_importers(file)
    folders = workspace.membership.folders
    sources = workspace.sources
    profiles = profiles_near(file.path.parent, folders, sources.file_system) if file.path else []
    program = program_for(sources, file, scenario.subject)
    names = names_by_kind(program, scenario.environment) | {"profile": profiles}
    before = call.option("before", MapOf(Text(), ListOf(Text())), {})
    return to_json(Outline(names=names, renames=list(renames(before, names)), profiles=profiles))


async def starter_profile(call: CommandCall) -> dict[str, str]:
    """Returns the `text` of a starter, and a free `name` for it in the program's folder."""
    source, workspace = call.saved_path("its profile goes beside it"), call.session.workspace
    workspace.indexer.load_importers(call.file)
    names = names_in([source.name], workspace.project.programs_of(call.file))
    name, number = source.stem + PROFILE_SUFFIX, 1
    while workspace.sources.file_system.exists(source.with_name(name)):
        number += 1
        name = f"{source.stem}-{number}{PROFILE_SUFFIX}"
    text = await call.run(lambda _: profile_toml(priced_draft(None, names)))
    return {"name": name, "text": text}
