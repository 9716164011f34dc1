"""Markdown texts that hold one mistake, each in another kind of block."""

PACKAGE = 'package "p" version "1" lang "3.0"\n'
BROKEN = f"""{PACKAGE}prompt "s" {{ content "Hello." }}

agent "a" {{ uses prompt "s" model "gpt-4o"
\ton_error "fallback"
\tmetadata {{ mood "😀" }} fallback "nobody"
}}
"""


def fenced(code, margin="", fence="```", info="ias"):
    lines = [fence + info, *code.splitlines(), fence]
    return "".join((margin + line if line else margin.rstrip()) + "\n" for line in lines)


def place_of(text, name):
    """Returns the line and column of a quoted name, from zero."""
    before = text[: text.index(f'"{name}"')]
    return before.count("\n"), len(before.rpartition("\n")[2])


LAYOUTS = {
    "first line": fenced(BROKEN),
    "tildes": "# Title\u2028\f\n" + fenced(BROKEN, fence="~~~", info=' IntentLang title="a"'),
    "long fence": "Text\n" + fenced(BROKEN.replace("Hello.", "\n```\n"), fence="````"),
    "indented": fenced(BROKEN, "   "),
    "list": "1. Step\n   - More\n\n" + fenced(BROKEN, "     "),
    "item": "- " + fenced(BROKEN, "  ").lstrip(),
    "list with tabs": "- Step\n\n" + fenced(BROKEN, "\t"),
    "part of a tab": "- Step\n\n" + fenced(BROKEN, "  ").replace("  \t", "\t"),
    "quote": fenced(BROKEN, "> > "),
    "quote in a list": "- Step\n" + fenced(BROKEN, "  >"),
    "unclosed": fenced(BROKEN).removesuffix("\n```\n"),
    "closed by its quote": fenced(BROKEN, "> ").removesuffix("> ```\n") + "\nText\n",
    "MkDocs": '=== "Tab"\n\n    !!! note\n' + fenced(BROKEN, " " * 8) + "\nText\n",
}
