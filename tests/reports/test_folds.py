"""Lists and folded sections in each renderer."""

from intentlang_ls.reports.markdown import Markdown
from intentlang_ls.reports.parts import FoldedSection, ItemList, ListItem
from intentlang_ls.reports.terminal import Terminal
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.tones import Tone

LINK = SourceLink(path="a.ias", line=3, column=1)
ITEM = ListItem("Lost *all*", Tone.BAD, LINK, [ListItem("ask @ops")])


def folded(count):
    return [FoldedSection("More <b>", [ItemList([ITEM] * count)], "--verbose")]


def test_markdown_folds_and_keeps_text_as_text():
    assert Markdown(str).render(folded(1)) == (
        "<details>\n<summary>More &lt;b&gt;</summary>\n\n"
        "- Lost \\*all\\* (a.ias:3)\n  - ask @&#8288;ops\n\n</details>"
    )


def test_markdown_cuts_a_list_that_github_would_drop():
    text = Markdown(str).render(folded(20_000))
    assert len(text) < 300_000 and "more, which the other formats list" in text


def test_a_terminal_shows_a_short_fold_and_says_how_to_open_a_long_one():
    assert Terminal().render(folded(1)) == "More <b>\n✗ a.ias:3: Lost *all*\n    ask @ops"
    assert Terminal().render(folded(9)) == "More <b>\n  Add --verbose to see them."
