"""Decides what kind of thing may stand at the cursor, and spells the suggestions for it."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.ide.complete_attributes import allowed_attributes, attribute_suggestions
from intentlang_ls.ide.complete_values import MOST_NAMES, is_prefix, values_of
from intentlang_ls.ide.completion_context import CompletionContext, context_at
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.snippets import stopping_inside, with_choices
from intentlang_ls.model.attribute import Attribute, ValueKind
from intentlang_ls.model.idempotence import IDEMPOTENT
from intentlang_ls.model.schema import NAMED_KINDS, overridden_attribute
from intentlang_ls.model.source import Span, local_names
from intentlang_ls.rules.registry import RULES
from intentlang_ls.syntax.lexer import is_word
from intentlang_ls.syntax.table import KEYWORDS
from intentlang_ls.syntax.tree import string_literal

# A listing names the `.ias` files and the folders in a folder. A folder's name ends in a slash.
Listing = Callable[[Path], list[str]]

_IGNORE_LIST = re.compile(r"intentlang:[ \t]*+ignore(?:-file)?\[([^\[\]]*?)([\w-]*+)$")
_OTHER_SPELLINGS = {"uses prompt": "prompt", "strategy": "loop"}
# After the first word of these spellings, the others may be left out.
_SHORTENED = ("delegate", "connects", "exposes", "use")


class Completions(NamedTuple):
    """The items at a cursor, and the span that each of them replaces."""

    replaced: Span
    suggestions: list[CompletionItem]
    # Whether typing on may bring up others.
    is_partial: bool = False


def complete(cursor: Cursor, listing: Listing) -> Completions:
    for comment in cursor.chunk.comments():
        if comment.start < cursor.offset <= comment.end:
            return _in_comment(cursor, comment.text[: cursor.offset - comment.start][-500:])
    context = context_at(cursor)
    words = [token.text for token in context.before]
    if context.in_string and words[-1:] == ["content"] and context.block == "prompt":
        return _in_prompt(cursor, context)
    if "\n" in context.typed:
        return Completions(cursor.span(cursor.offset, cursor.offset), [])
    if words == ["import"] and context.block == "file":
        return _import_paths(cursor, context, listing)
    row, written = _awaited(context, words)
    suggestions: list[CompletionItem] = []
    if row:
        values = {
            value: None for each in cursor.programs[:8] for value in values_of(each, context, row)
        }
        suggestions += (_value(context, row, value) for value in values)
    is_partial = len(suggestions) >= MOST_NAMES
    if not context.in_string and (written or not row):
        suggestions += (
            each._replace(snippet=with_choices(cursor.programs[0], each.snippet))
            for each in attribute_suggestions(context, written)
        )
    return Completions(context.replaced, suggestions, is_partial)


def _awaited(context: CompletionContext, words: list[str]) -> tuple[Attribute | None, list[str]]:
    """Returns the attribute whose value comes next, and the words of a spelling that may go on."""
    if special := _awaited_in_free_form(context, words):
        return special, []
    if "[" in words and "]" not in words[words.index("[") :]:
        words = words[: words.index("[")]
    awaited, unfinished = None, list[str]()
    for _, _, row in allowed_attributes(context):
        parts = row.spelling.split()
        if row.named:
            if len(words) == len(parts) + 1 and words[:-1] == parts and row.value is ValueKind.NAME:
                return row, []
            if parts and words == parts:
                return replace(row, choices=(), refers=""), []
            continue
        if not parts or (row.value is ValueKind.NONE and row.inline):
            continue
        if row.value is ValueKind.EXPRESSION and parts[0] in words:
            return row, []
        if words[-len(parts) :] == parts:
            return row, []
        if words and words[-1] == _OTHER_SPELLINGS.get(row.spelling):
            awaited = row
        for length in range(1, len(parts)):
            if words[-length:] == parts[:length]:
                unfinished = parts[:length]
                awaited = row if parts[0] in _SHORTENED else awaited
        if parts[0] in _SHORTENED and words[-2:] == [parts[0], parts[-1]]:
            awaited = row
    return awaited, unfinished


def _awaited_in_free_form(context: CompletionContext, words: list[str]) -> Attribute | None:
    """Returns what comes next in an override, metadata or a policy rule, which take any word."""
    anything = Attribute("", ValueKind.STRING, "")
    if context.block == "environment" and len(words) == 1:
        return replace(anything, refers=words[0] if words[0] in NAMED_KINDS else "")
    if context.block == "overlay" and len(words) % 2:
        row = overridden_attribute(context.blocks[-1].node.tokens[0].text, words[-1])
        return row or anything
    if (
        context.is_in_skill_metadata
        and len(words) % 2
        and words[-1].strip('"') == IDEMPOTENT.spelling
    ):
        return IDEMPOTENT
    if context.block == "policy" and len(words) == 1:
        kinds = ("secret",) if words[0] == "require" else ("model", "skill")
        return Attribute("", ValueKind.NONE, "", choices=kinds)
    if context.block == "policy" and len(words) == 2:
        return Attribute(
            words[1], ValueKind.NAME, "", refers=words[1] if words[1] in NAMED_KINDS else ""
        )
    return None


def _value(context: CompletionContext, row: Attribute, value: str) -> CompletionItem:
    kind = CompletionKind.NAME if row.refers else CompletionKind.VALUE
    is_keyword = row.value in (ValueKind.BOOL, ValueKind.NONE) and context.block != "overlay"
    is_bare_name = (
        row.value is ValueKind.NAME
        and is_word(value)
        and (value not in KEYWORDS or bool(row.choices))
    )
    if not context.in_string and (is_keyword or is_bare_name):
        return CompletionItem(value, kind, value, detail=row.refers)
    suggestion = _string(context, value, kind, value, goes_on=is_prefix(row, value))
    return suggestion._replace(detail=row.refers)


def _string(
    context: CompletionContext, label: str, kind: CompletionKind, value: str, *, goes_on: bool
) -> CompletionItem:
    """Spells a value with the quotes that are missing. One that goes on keeps the cursor inside."""
    text, snippet = string_literal(value), ""
    if context.in_string:
        text = text[1:] if context.is_open and not goes_on else text[1:-1]
    elif goes_on:
        snippet = stopping_inside(text)
    return CompletionItem(label, kind, text, snippet, retriggers=goes_on)


def _in_comment(cursor: Cursor, written: str) -> Completions:
    match = _IGNORE_LIST.search(written)
    listed = re.findall(r"[\w-]+", match[1]) if match else RULES
    rules = (rule for name, rule in RULES.items() if name not in (*listed, "syntax-error"))
    replaced = cursor.span(cursor.offset - len(match[2] if match else ""), cursor.offset)
    return Completions(
        replaced, [CompletionItem(r.name, CompletionKind.VALUE, r.name, doc=r.finds) for r in rules]
    )


def _in_prompt(cursor: Cursor, context: CompletionContext) -> Completions:
    _, braces, written = context.typed.rpartition("{{")
    match = re.fullmatch(r" *([\w-]*)", written) if braces else None
    replaced = cursor.span(cursor.offset - len(match[1] if match else ""), cursor.offset)
    if not match or not context.owner:
        return Completions(replaced, [])
    rest = re.match(r"([\w-]*) *(\}\})?", cursor.chunk.text[cursor.offset : cursor.offset + 200])
    assert rest
    replaced = replaced._replace(end=cursor.offset + len(rest[1])) if rest[2] else replaced
    names = (token.value for token in local_names(context.owner, "variable"))
    closing = "" if rest[2] else "}}"
    suggestions = (
        CompletionItem(n, CompletionKind.NAME, string_literal(n)[1:-1] + closing) for n in names
    )
    return Completions(replaced, list(suggestions))


def _import_paths(cursor: Cursor, context: CompletionContext, listing: Listing) -> Completions:
    path = cursor.file.path
    folder, slash, name = context.typed.rpartition("/")
    replaced = context.replaced._replace(start=cursor.offset - len(name))

    folder_path = path.parent / folder if path else None
    entries = [e for e in listing(folder_path) if folder_path / e != path] if folder_path else []
    entries.sort(key=lambda entry: entry.endswith("/"))
    # Editors select the first item, and the way up is the least likely choice.
    if entries and set(folder.split("/")) <= {"", ".", ".."}:
        entries.append("../")
    suggestions = []
    for entry in entries:
        is_folder = entry.endswith("/")
        kind = CompletionKind.FOLDER if is_folder else CompletionKind.FILE
        value = entry if slash or entry == "../" else f"./{entry}"
        suggestions.append(_string(context, entry, kind, value, goes_on=is_folder))
    return Completions(replaced, suggestions)
