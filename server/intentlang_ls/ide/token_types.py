"""Lists the types of semantic tokens. They are LSP's own, so that every theme has a colour."""

NAME_TYPES = {
    "agent": "class",
    "pipeline": "class",
    "skill": "function",
    "step": "method",
    "type": "type",
    "variable": "parameter",
    "environment": "namespace",
}
# Themes leave a `variable` in the colour of plain text.
OTHER_NAME_TYPE = "struct"
TOKEN_TYPES = ["keyword", "property", "enumMember", "number", OTHER_NAME_TYPE]
TOKEN_TYPES += dict.fromkeys(NAME_TYPES.values())
# Only blocks in Markdown have these.
TOKEN_TYPES += ["string", "comment"]
