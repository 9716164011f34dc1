"""Scenario files and profiles as an editor holds them, and what must hold for any text."""

import tomllib
from functools import cache

from intentlang_ls.commands.test import prepare_test
from intentlang_ls.common.errors import UserError
from intentlang_ls.ide.scenario_files.completion import complete
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.edits import name_edits, path_edits
from intentlang_ls.ide.scenario_files.findings import FindingKind, findings
from intentlang_ls.ide.scenario_files.hover import hover
from intentlang_ls.ide.scenario_files.navigation import definitions
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.rules.rule import Level
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.profile import read_profile
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore
from tests.support.damage import outside_line_ends
from tests.support.texts import EXAMPLE

SCENARIOS, PROFILE = EXAMPLE / "main.sim.toml", EXAMPLE / "prod.profile.toml"
read_document = cache(ScenarioDocument)
_PIECES = [
    *"[]{}=,.\"'#\\\n\r\t\0 x1é😀",
    "[[",
    "]]",
    '"""',
    "[expect]\n",
    "\n[scenario]\n",
    "a = ",
]


def users_in_folder(profile):
    paths = sorted(profile.parent.glob("*.sim.toml"))
    documents = (read_document(each, each.read_text()) for each in paths)
    return [each for each in documents if profile in each.profiles]


def surroundings():
    sources = SourceStore(SettingsFinder())
    sources.add(EXAMPLE / "main.ias")
    return Surroundings(sources, sources.add, users_in_folder)


def applied(text, replacements):
    for start, end, new in sorted(replacements, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def half_typed_edit(random, text):
    """Cuts a line short, or adds or drops a few characters."""
    start = random.randint(0, len(text))
    line_end = start + len(text[start:].partition("\n")[0])
    end = random.choice([start, min(start + 1, len(text)), line_end])
    return *outside_line_ends(text, start, end), random.choice(["", random.choice(_PIECES)])


def half_typed(random, text):
    for _ in range(random.randint(1, 4)):
        text = applied(text, [half_typed_edit(random, text)])
    return text


def is_refused(path, text, around):
    try:
        if path == PROFILE:
            read_profile(path, text)
        else:
            file = ScenarioFile(path, text)
            for entry in file.entries:
                prepare_test(around.sources, file, entry)
    except UserError:
        return True
    return False


def is_toml(text):
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def any_text_is_served(random, path, text, around):
    """What the command line refuses has an error, and no request fails or leaves the text."""
    document = ScenarioDocument(path, text)
    found = findings(document, around)
    errors = [each for each in found if each.kind.level is Level.ERROR]
    assert errors or not is_refused(path, text, around), text
    if is_toml(text):
        assert all(each.kind is not FindingKind.TOML for each in found), text
    assert all(0 <= each.extent.start <= each.extent.end <= len(text) for each in found), text
    for offset in (random.randint(0, len(text)) for _ in range(4)):
        (start, end), _ = complete(document, around, offset)
        assert start <= offset <= end and "\n" not in text[start:end], (text, offset)
        hover(document, around, offset)
        definitions(document, around, offset)
    applied(text, name_edits(document, "agent", "frontdesk", "desk"))
    applied(text, path_edits(document, {EXAMPLE / "main.ias": EXAMPLE / "app" / "main.ias"}))
