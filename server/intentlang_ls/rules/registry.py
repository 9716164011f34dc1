"""Collects every rule that a module in `strategy/`, `language/` or `agentspec/` defines."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import quoted
from intentlang_ls.rules.rule import Rule


def _discover(family: str) -> Iterator[Rule]:
    package = import_module(f"{__package__}.{family}")
    for found in iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        yield from (value for value in vars(module).values() if isinstance(value, Rule))


FAMILIES = {
    title: sorted(set(_discover(family)), key=lambda rule: rule.name)
    for family, title in (
        ("strategy", "Error strategies"),
        ("language", "The language"),
        ("agentspec", "AgentSpec's server"),
    )
}
RULES = {rule.name: rule for rules in FAMILIES.values() for rule in rules}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UserError(f"there is no rule {quoted(name)}. {did_you_mean(name, RULES)}")
    return RULES[name]
