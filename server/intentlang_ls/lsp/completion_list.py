"""Turns suggestions into the protocol's completion list."""

from lsprotocol import types

from intentlang_ls.common.text import printable
from intentlang_ls.ide.suggestion import Suggestion, SuggestionKind
from intentlang_ls.lsp.client import Client
from intentlang_ls.lsp.markup import markup

_ITEM_KINDS = {
    SuggestionKind.KEYWORD: types.CompletionItemKind.Keyword,
    SuggestionKind.ATTRIBUTE: types.CompletionItemKind.Property,
    SuggestionKind.VALUE: types.CompletionItemKind.EnumMember,
    SuggestionKind.NAME: types.CompletionItemKind.Reference,
    SuggestionKind.FILE: types.CompletionItemKind.File,
    SuggestionKind.FOLDER: types.CompletionItemKind.Folder,
}


def completion_list(
    client: Client,
    params: types.CompletionParams,
    place: types.Range,
    suggestions: list[Suggestion],
    *,
    is_partial: bool,
) -> types.CompletionList:
    # A `{`, a space or a closing quote starts no new attribute, and Enter must stay Enter there.
    if params.context and params.context.trigger_character:
        values = [
            s
            for s in suggestions
            if s.sort not in (SuggestionKind.KEYWORD, SuggestionKind.ATTRIBUTE)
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
                kind=_ITEM_KINDS[each.sort],
                detail=each.detail or None,
                documentation=markup(each.doc, client.supports_markdown_completions)
                if each.doc
                else None,
                sort_text=f"{number:04}",
                insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
                text_edit=types.TextEdit(place, each.snippet if is_snippet else each.text),
            )
            # Without its snippet, an item leaves the cursor where there is nothing to choose.
            if each.leads_on and client.suggest_command and (is_snippet or not each.snippet):
                item.command = types.Command("Suggest", client.suggest_command)
            items.append(item)
    return types.CompletionList(is_partial, items)
