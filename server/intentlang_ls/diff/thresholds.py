"""Finds the thresholds of the settings that a change raises."""

from collections.abc import Iterator

from intentlang_ls.common.config.keys import keys_of
from intentlang_ls.common.paths import relative
from intentlang_ls.diff.differences import Difference, Item, Measure, Place
from intentlang_ls.diff.sides import Sides
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.workspace.diff_thresholds import DiffThresholds, spell_threshold


def raised_thresholds(sides: Sides) -> Iterator[Item]:
    """Yields a warning for each, whether a settings file was edited, added or deleted."""
    for folder in sorted({path.parent for path in sides.named}):
        old, new = (side.settings.for_folder(folder) for side in (sides.old, sides.new))
        for name in keys_of(DiffThresholds):
            before, after = getattr(old.diff, name), getattr(new.diff, name)
            if after > before:
                written = new.diff.origin.child(name)
                is_written = new.diff.origin.has(name)
                path = (new.path if is_written else old.path) or folder
                was, now = spell_threshold(before), spell_threshold(after)
                change = Difference(
                    Place(path, written.line or 1),
                    Subject("file", relative(path)),
                    Measure.THRESHOLD,
                    was,
                    now,
                    is_warning=True,
                    detail=f"raises diff.{name} from {was} to {now}. This change is held to {was}",
                )
                yield Item([change])
