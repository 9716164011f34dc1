"""A piece of a scenario file, or a whole profile, read as far as it can be."""

import re
from pathlib import Path
from typing import Any

from intentlang_ls.common.config.origin import KeyPath, Origin
from intentlang_ls.common.config.toml_draft import TomlDraft
from intentlang_ls.common.config.toml_layout import Extent
from intentlang_ls.common.config.value_types import Mention, ValueType
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.scenario import files, profile
from intentlang_ls.scenario.paths import PROFILE_SUFFIX, source_path


def text_of(origin: Origin) -> str | None:
    return origin.value if isinstance(origin.value, str) else None


class Section:
    """A text that is TOML by itself. Its offsets and its scenarios count from its own start."""

    def __init__(self, path: Path, text: str, head: "Section | None" = None) -> None:
        self.path = path
        self.text = text
        # The first section of the file, which has the keys above every header.
        self.head = head or self
        self.is_profile = path.name.endswith(PROFILE_SUFFIX)
        self.schema: ValueType[Any] = profile.PROFILE if self.is_profile else files.CONTENTS
        # A space in place of a byte-order mark leaves the offsets as they are.
        self.draft = TomlDraft(re.sub("^\ufeff", " ", text))
        self.layout = self.draft.layout
        reader = profile.ProfileInput if self.is_profile else files.ScenarioInput
        self.top = reader(self.draft, relative(path)).top

    @property
    def source(self) -> Path:
        """Returns the path of a scenario file's program."""
        return source_path(self.path, text_of(self.head.top.child("source")))

    @property
    def profile_keys(self) -> list[Origin]:
        """Returns each `profile` of a scenario file that names a file."""
        tables = [] if self.is_profile else [self.top, *self.scenarios]
        return [key for table in tables if text_of(key := table.child("profile"))]

    def profile_or_default(self, own: str | None) -> str:
        """Returns the profile of a scenario whose `profile` is `own`, with "" for none."""
        return (text_of(self.head.top.child("profile")) or "") if own is None else own

    def file_named_by(self, key: Origin) -> Path:
        return absolute(self.path.parent / (text_of(key) or ""))

    @property
    def scenarios(self) -> list[Origin]:
        return [] if self.is_profile else self.top.child("scenario").items()

    def at(self, path: KeyPath) -> Origin:
        origin = self.top
        for step in path:
            origin = origin.child(step)
        return origin

    def scenario_around(self, path: KeyPath) -> Origin | None:
        match path:
            case ["scenario", int(), *_] if not self.is_profile:
                return self.at(path[:2])
        return None

    def mentions(self) -> list[Mention]:
        return list(self.schema.mentions(self.top))

    def extent_of(self, path: KeyPath) -> Extent:
        """Returns the header, key or item with this path, or else that of the table around it."""
        layout = self.layout
        for known in (path[:length] for length in range(len(path), 0, -1)):
            keys = layout.keys.get(known, [None])
            if extent := layout.headers.get(known) or keys[0] or layout.values.get(known):
                return extent
        return Extent(0, len(self.text.partition("\n")[0].rstrip()))
