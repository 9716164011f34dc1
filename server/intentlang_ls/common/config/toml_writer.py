"""Writes TOML with tomlkit, which only the commands that write need to load."""

from collections.abc import Mapping

import tomlkit
from tomlkit.items import InlineTable, Table

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import quoted


def toml_string(text: str) -> str:
    return tomlkit.string(_encodable(text)).as_string()


def toml_key(name: str) -> str:
    return tomlkit.key(_encodable(name)).as_string()


def toml_table(values: Mapping[str, object]) -> Table:
    """Returns a table with one line for each key, so tables inside it are written inline."""
    table = tomlkit.table(is_super_table=False)
    table.update({_encodable(name): _inline(value) for name, value in values.items()})
    return table


def _inline(value: object) -> object:
    if isinstance(value, str):
        return _encodable(value)
    if isinstance(value, list):
        return list(map(_inline, value))
    if not isinstance(value, Mapping):
        return value
    table: InlineTable = tomlkit.inline_table()
    table.update({_encodable(name): _inline(each) for name, each in value.items()})
    return table


def _encodable(text: str) -> str:
    """Returns the text, or raises `UserError` if it has a lone surrogate.

    One survives JSON and the command line, but no TOML file can hold it.
    """
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UserError(f"{quoted(text)} is not valid Unicode, so it cannot be saved") from None
    return text
