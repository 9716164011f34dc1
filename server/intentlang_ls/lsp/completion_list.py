"""Turns suggestions into the protocol's completion list."""

from lsprotocol import types

from intentlang_ls.common.text import printable
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind
from intentlang_ls.lsp.client import Client
from intentlang_ls.lsp.markup import markup

_ITEM_KINDS = {
    CompletionKind.KEYWORD: types.CompletionItemKind.Keyword,
    CompletionKind.ATTRIBUTE: types.CompletionItemKind.Property,
    CompletionKind.VALUE: types.CompletionItemKind.EnumMember,
    CompletionKind.NAME: types.CompletionItemKind.Reference,
    CompletionKind.FILE: types.CompletionItemKind.File,
    CompletionKind.FOLDER: types.CompletionItemKind.Folder,
}


def completion_list(
    client: Client,
    params: types.CompletionParams,
    place: types.Range,
    suggestions: list[CompletionItem],
    *,
    is_partial: bool,
) -> types.CompletionList:
    # A `{`, a space or a closing quote starts no new attribute, and Enter must stay Enter there.
    if params.context and params.context.trigger_character:
        values = [
            s
            for s in suggestions
            if s.kind not in (CompletionKind.KEYWORD, CompletionKind.ATTRIBUTE)
        ]
        # The next letter must bring back the words that are left out, as the `to` of `delegate`.
        is_partial |= 0 < len(values) < len(suggestions)
        suggestions = values
    items = []
    for number, each in enumerate(suggestions):
        is_snippet = bool(each.snippet) and client.supports_snippets
        if is_snippet or each.text:
            item = types.CompletionItem(
                label=printable(each.label),
                kind=_ITEM_KINDS[each.kind],
                detail=each.detail or None,
                documentation=markup(each.doc, client.supports_markdown_completions)
                if each.doc
                else None,
                sort_text=f"{number:04}",
                insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
                text_edit=types.TextEdit(place, each.snippet if is_snippet else each.text),
            )
            # Without its snippet, an item leaves the cursor where there is nothing to choose.
            if each.retriggers and client.suggest_command and (is_snippet or not each.snippet):
                item.command = types.Command("Suggest", client.suggest_command)
            items.append(item)
    return types.CompletionList(is_partial, items)
