"""Words one finding that stands for all those of a file with the same rule and cause."""

from intentlang_ls.common.text import counted

# The finding links to so many of the other places.
MOST_LINKED = 3
LINK_MESSAGE = "also here"


def with_others(help: str, others: int) -> str:
    """Returns a finding's help, followed by the number of further places that it stands for."""
    return f"{help} The same goes for {counted(others, 'more place')} in this file.".lstrip()
