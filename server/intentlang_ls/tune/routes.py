"""Points a scenario's `route` and a profile's `routes` at the gateway that replaces a delegate."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.config.toml_layout import Extent
from intentlang_ls.common.config.toml_reader import TomlInput
from intentlang_ls.common.config.toml_writer import toml_key, toml_string
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import quoted
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.writer import Rewrite


class RouteEditor:
    """Edits routes after gateways have been added. Only the names change, so comments stay.

    `gateways` names the gateway before each agent. `programs_of` returns the changed programs that
    a scenario file runs.
    """

    def __init__(
        self, gateways: Mapping[str, str], programs_of: Callable[[ScenarioFile], list[Program]]
    ) -> None:
        self._gateways = gateways
        self._programs_of = programs_of

    def scenario_text(self, file: ScenarioFile) -> str:
        edits = {
            file.toml.layout.values[delegate.path]: toml_string(self._gateways[delegate.value])
            for entry in file.entries
            for router, delegate in entry.origin.child("route").entries()
            if isinstance(delegate.value, str) and self._is_redirected(file, router, delegate.value)
        }
        return _edited(file.toml.text, edits)

    def profile_rewrites(
        self, files: Iterable[ScenarioFile], file_system: FileSystem
    ) -> list[Rewrite]:
        """Returns the rewrites of the profiles that these files name.

        Raises `UserError` if another program still needs a route as it is.
        """
        users: dict[str, dict[ScenarioFile, Path]] = {}
        for file in files:
            for path in _profile_paths(file):
                users.setdefault(file_system.identity(path), {})[file] = path
        rewrites = []
        for paths in users.values():
            path, profile = next(iter(paths.values())), None
            with suppress(UserError):  # What cannot be read today cannot be broken.
                before = file_system.read_file(path)
                profile = TomlInput(before.text, relative(path))
            if profile and (text := self._profile_text(profile, list(paths))) != before.text:
                rewrites.append(Rewrite(path, before, before._replace(text=text)))
        return rewrites

    def _profile_text(self, profile: TomlInput, users: list[ScenarioFile]) -> str:
        edits = {}
        for router, table in profile.top.child("agent").entries():
            for delegate, weight in table.child("routes").entries():
                if not any(self._is_redirected(each, router, delegate) for each in users):
                    continue
                for user in (each for each in users if self._hands_over(each, router, delegate)):
                    raise UserError(
                        f"the `routes` of {quoted(router)} in {profile.name} must name the "
                        f"gateway, but {relative(user.source)} needs them as they are. "
                        "Give each program a profile of its own"
                    )
                for key in profile.layout.keys[weight.path]:
                    spell = toml_string if profile.text[key.start] in "\"'" else toml_key
                    edits[key] = spell(self._gateways[delegate])
        return _edited(profile.text, edits)

    def _is_redirected(self, file: ScenarioFile, router: str, delegate: str) -> bool:
        return (
            delegate in self._gateways
            and self._hands_over(file, router, self._gateways[delegate])
            and not self._hands_over(file, router, delegate)
        )

    def _hands_over(self, file: ScenarioFile, router: str, delegate: str) -> bool:
        agents = (program.agent(router) for program in self._programs_of(file))
        return any(each and delegate in each.hand_overs for each in agents)


def _profile_paths(file: ScenarioFile) -> list[Path]:
    """Returns the profiles that a file names, even in a scenario that has mistakes."""
    written = [file.profile, *(each.origin.child("profile").value for each in file.entries)]
    names = dict.fromkeys(each for each in written if each and isinstance(each, str))
    return [absolute(file.path.parent / each) for each in names if "\0" not in each]


def _edited(text: str, edits: Mapping[Extent, str]) -> str:
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text
