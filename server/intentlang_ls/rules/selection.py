"""The choice of rules for one run."""

from dataclasses import dataclass

from intentlang_ls.common.errors import UserError
from intentlang_ls.rules.engine import DEFAULT_LEVELS, Levels
from intentlang_ls.rules.language.syntax_error import SYNTAX_ERROR
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level, Scope

NEVER_SILENCED = "syntax errors cannot be silenced"


@dataclass(frozen=True)
class RuleSelection:
    """The rules of `--select` and `--ignore`, which apply on top of the settings."""

    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if SYNTAX_ERROR.name in self.ignore:
            raise UserError(f"--ignore: {NEVER_SILENCED}")

    @property
    def asks_for_agentspec(self) -> bool:
        """Whether `--select` names a rule about AgentSpec's server, and so that runtime."""
        return any(RULES[name].scope is Scope.AGENTSPEC for name in self.select)

    def apply(self, levels: Levels) -> Levels:
        if not self.select and not self.ignore:
            return levels
        return {name: self._level(name, level) for name, level in levels.items()}

    def _level(self, name: str, level: Level) -> Level:
        unselected = self.select and name not in self.select and name != SYNTAX_ERROR.name
        if name in self.ignore or unselected:
            return Level.OFF
        if name in self.select and level is Level.OFF:
            return Level.INFO if DEFAULT_LEVELS[name] is Level.OFF else DEFAULT_LEVELS[name]
        return level
