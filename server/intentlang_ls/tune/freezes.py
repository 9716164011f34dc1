"""The agents and attributes that the user has told `tune` to leave alone."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.tune.changes import AttributeChange, Knob
from intentlang_ls.workspace.discovery import Discovery
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore

_EVERY_AGENT = "*"


class Freeze(NamedTuple):
    """One agent's attribute, a whole agent if `attribute` is None, or an attribute of all."""

    agent: str
    attribute: str | None

    def covers(self, agent: str, attribute: str) -> bool:
        return self.agent in (agent, _EVERY_AGENT) and (
            self.attribute is None or _same_name(self.attribute) == _same_name(attribute)
        )

    def __str__(self) -> str:
        return shorten(f"{self.agent}.{self.attribute}" if self.attribute else self.agent)


def read_freezes(texts: Sequence[str], program: Program, sources: SourceStore) -> list[Freeze]:
    """Returns the freezes of `--freeze`, and those in the settings of the program's files.

    Raises `UserError` for a misspelt one, which would protect nothing.
    """
    agents = program.names("agent")
    freezes = [_read(each, agents, "--freeze") for each in texts]
    folders = dict.fromkeys(file.path.parent for file in program.files if file.path)
    stored = ChainMap(*map(sources.settings.freezes, folders))
    for path, names in stored.items():
        # The settings may serve other programs too, and name their agents.
        is_ours = all(_split(each, agents).agent in (*agents, _EVERY_AGENT) for each in names)
        known = agents if is_ours else {*agents, *_agents_below(path.parent, sources)}
        freezes += (_read(each, known, f"{relative(path)}: `tune.freeze`") for each in names)
    return list(dict.fromkeys(each for each in freezes if each.agent in (*agents, _EVERY_AGENT)))


def require_unfrozen(
    freezes: Collection[Freeze], program: Program, changes: Iterable[AttributeChange]
) -> None:
    """Raises `UserError` if one of the changes would edit something that is frozen."""
    for change in changes if freezes else ():
        for agent, attribute in _edited_by(change, program):
            if freeze := next((each for each in freezes if each.covers(agent, attribute)), None):
                raise UserError(f"{freeze} is frozen")


def _edited_by(change: AttributeChange, program: Program) -> Iterator[tuple[str, str]]:
    """Yields each agent and attribute that a change edits, or takes over."""
    if change.knob is not Knob.GATEWAY:
        yield change.agent, change.knob
        return
    yield change.agent, Knob.ON_ERROR
    yield change.agent, Knob.FALLBACK
    for caller in map(program.agent_of, program.referrers("agent", change.agent, by="agent")):
        if change.agent in caller.hand_overs:
            yield caller.name, "delegate" if caller.is_router else "on_input"
        if change.agent == caller.fallback.value:
            yield caller.name, Knob.FALLBACK


def _same_name(attribute: str) -> str:
    return Knob.MODEL if attribute == Knob.MODELS else attribute


def _split(text: str, agents: Collection[str]) -> Freeze:
    """Splits off the attribute. An agent's own name may hold a dot."""
    agent, dot, attribute = text.rpartition(".")
    return Freeze(agent, attribute) if dot and text not in agents else Freeze(text, None)


def _read(text: str, agents: Collection[str], place: str) -> Freeze:
    freeze, attributes = _split(text, agents), BLOCKS["agent"]
    if freeze.agent != _EVERY_AGENT and freeze.agent not in agents:
        hint = did_you_mean(freeze.agent, agents)
        if text in attributes:
            hint = f"For this attribute of every agent, write {quoted(f'{_EVERY_AGENT}.{text}')}."
        raise UserError(f"{place} {quoted(text)} names no agent. {hint}")
    if freeze.attribute is not None and freeze.attribute not in attributes:
        hint = did_you_mean(freeze.attribute, attributes)
        raise UserError(f"{place} {quoted(text)} names no attribute of an agent. {hint}")
    return freeze


def _agents_below(folder: Path, sources: SourceStore) -> set[str]:
    settings = SettingsFinder(sources.file_system, lenient=True)
    files = SourceStore(settings).add_readable(list(Discovery(settings).files(folder)))
    return {each.name for file in files for each in file.declarations if each.kind == "agent"}
