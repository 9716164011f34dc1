"""Markdown as each client can show it."""

import re

from lsprotocol import types


def markup(markdown: str, supports_markdown: bool) -> types.MarkupContent:
    """Wraps Markdown for the client, as plain text if the client cannot render it."""
    if supports_markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, markdown)
    plain = re.sub(r"\\(.)|\*\*|`", lambda match: match[1] or "", markdown)
    return types.MarkupContent(types.MarkupKind.PlainText, plain)
