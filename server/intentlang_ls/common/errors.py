"""Defines the one exception that is shown to the user without a traceback."""

from intentlang_ls.common.text import printable


class UserError(Exception):
    """Reports input that we cannot work with. Each argument names one cause."""

    def __str__(self) -> str:
        return "\n".join(map(printable, self.messages))

    @property
    def messages(self) -> list[str]:
        return [str(each) for each in self.args]
