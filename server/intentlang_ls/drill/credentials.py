"""Tells a secret from a setting among the variables, and hides secrets in a runtime's output."""

import re
from collections.abc import Container, Iterable
from urllib.parse import unquote

from intentlang_ls.common.masking import MASK, mask_secrets

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# The word may end a longer one, as in `OPENAIKEY`.
_SECRET_WORD = re.compile(
    r"(?!(?:tik|mon|hot|tur)(?:key|token))\w*"
    r"(?:keys?|token|secrets?|pass(?:word|wd|phrase)|credentials?)|pass|pat"
)
# Before a secret word, these make it something else, as in `SORT_KEY` and `MAX_TOKEN`.
_QUALIFIER = re.compile(r"cache|eos|idempotency|max|min|pad|partition|per|public|routing|sort|stop")
# At the end of a name, these make it a setting that concerns a secret, as in `TOKEN_BUDGET`.
_SETTING = re.compile(
    r"algorithm|backend|budget|buffer|cap|cost|count(er)?|days|(dis|en)abled|encoding|endpoint"
    r"|expir(ation|y)|field|format|hours|length|lifetime|limits?|max|min|minutes|model?|ms"
    r"|name(space)?|prefix|price|provider|rate|region|required|seconds|size|strategy|threshold"
    r"|timeout|tracking|ttl|type|ur[il]|usage|window"
)
_PLAIN_VALUE = re.compile(r"|true|false|yes|no|on|off|[\d._,]{1,9}[a-z]{0,2}", re.I)
_PASSWORD_IN_A_URL = re.compile(r"://[^\s/:@]*:(\S+)@")
# A service account's JSON holds a private key, and Azure's connection strings an account's key.
_CLOUD_LOGIN = re.compile(r"PRIVATE KEY-----|\b(Account|SharedAccess)(Key|Signature)=")
_SERVICE_ACCOUNT = re.compile(r"SERVICE_ACCOUNT_(FILE|PATH|JSON|B64|BASE64)$", re.I)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# A shorter value would be found in ordinary words.
_SHORTEST_HIDDEN = 4


def is_secret(name: str, value: str) -> bool:
    """Tells whether a variable holds a credential, or the place of one."""
    is_key = "@" not in value and mask_secrets(value) == MASK
    if is_key or _CLOUD_LOGIN.search(value) or _SERVICE_ACCOUNT.search(name):
        return True
    words = [each.lower() for each in _WORD.findall(name)]
    secret_words = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if _SECRET_WORD.fullmatch(word) and not _QUALIFIER.fullmatch(before)
    ]
    if not secret_words or _SETTING.fullmatch(words[-1]) or words[-2:] == ["cache", "dir"]:
        return False
    # A number may be a password, and is never a key or a token.
    is_password = "pass" in words[-1] and value.isdigit() and len(value) >= _SHORTEST_HIDDEN
    return is_password or not _PLAIN_VALUE.fullmatch(value)


class Masker:
    """Hides what looks like a secret, and the secrets among some variables wherever they stand."""

    def __init__(self, variables: Iterable[tuple[str, str]], secrets: Container[str]) -> None:
        """`secrets` are the variables that the programs read their secrets from."""
        values = set()
        for name, value in variables:
            if name in secrets or is_secret(name, value):
                values.add(value)
            for password in _PASSWORD_IN_A_URL.findall(value):
                values |= {password, unquote(password)}
        long_enough = (each for each in values if len(each) >= _SHORTEST_HIDDEN)
        self._values = sorted(long_enough, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        # A logger's colours can stand between a secret and its label.
        text = _COLOUR.sub("", text)
        # A pattern might mask only a part of a known value, so those go first. A plain word goes
        # last, because it may be the label of another secret, as "password" is.
        for value in self._values:
            text = text if value.isalpha() else text.replace(value, MASK)
        text = mask_secrets(text)
        for word in filter(str.isalpha, self._values):
            text = text.replace(word, MASK)
        return text
