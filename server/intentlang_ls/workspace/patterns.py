"""Patterns in the syntax of `.gitignore`, matched as git matches them.

Git compares bytes, and judges each folder on the way down by itself. pathspec does neither, and so
loses files that a `!` line takes back.
"""

import os
import re
import string
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(rb"\\.|\*+|\[[!^]?+\]?+(?:\[:[^\]]*:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_BRACKET_ITEM = re.compile(rb"\[:([^\]]*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    b"alnum": string.ascii_letters + string.digits,
    b"alpha": string.ascii_letters,
    b"blank": " \t",
    b"cntrl": "".join(map(chr, [*range(32), 127])),
    b"digit": string.digits,
    b"graph": _GRAPHIC,
    b"lower": string.ascii_lowercase,
    b"print": _GRAPHIC + " ",
    b"punct": string.punctuation,
    b"space": " \t\n\r",
    b"upper": string.ascii_uppercase,
    b"xdigit": string.hexdigits,
}
_NOTHING = rb"(?!)"
_ANY_NAME = rb"(?:[^/]++/)"


class _Pattern(NamedTuple):
    """One compiled line."""

    # The regex matches a relative path in which every name, the last too, ends in a slash.
    regex: re.Pattern[bytes]
    is_negated: bool
    is_for_folders: bool
    is_for_contents: bool


class Patterns:
    """The lines of one file, which are relative to a folder."""

    def __init__(self, folder: Path, lines: Iterable[str], *, ignore_case: bool = False) -> None:
        self.folder = folder
        self._patterns: list[_Pattern] = []
        for line in lines:
            tokens = _tokens(line)
            if tokens and _is_complete(tokens):
                self._patterns.append(_compile(tokens, ignore_case))

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """Returns True if a line ignores the path, False if a `!` line takes it back, else None.

        Only the path itself is judged, and not the folders that it is in.
        """
        if name := self._name(path):
            for pattern in reversed(self._patterns):
                if (is_folder or not pattern.is_for_folders) and pattern.regex.match(name):
                    return not pattern.is_negated
        return None

    def excludes(self, path: Path, is_folder: bool = False) -> bool:
        """Returns whether the path is matched, or is in a folder that is."""
        return self.verdict(path, is_folder) or any(self.verdict(up, True) for up in path.parents)

    def includes(self, file: Path) -> bool:
        """Returns whether a file is matched. A line about it outranks one about its folder."""
        verdicts = (self.verdict(each, each != file) for each in (file, *file.parents))
        return next((each for each in verdicts if each is not None), False)

    def empties(self, folder: Path) -> bool:
        """Returns whether a line like `folder/**` matches all inside, with no later `!` line."""
        if name := self._name(folder):
            for pattern in reversed(self._patterns):
                if pattern.is_negated:
                    break
                if pattern.is_for_contents and pattern.regex.match(name + b"*/"):
                    return True
        return False

    def _name(self, path: Path) -> bytes | None:
        depth = len(self.folder.parts)
        if len(path.parts) <= depth or not path.is_relative_to(self.folder):
            return None
        return os.fsencode("/".join(path.parts[depth:])) + b"/"


def is_valid_pattern(line: str) -> bool:
    """Returns whether a line means anything. Git skips one that does not, and so do `Patterns`."""
    return _is_complete(_tokens(line))


def _tokens(line: str) -> list[bytes]:
    """Splits a line without its trailing spaces. A comment has no tokens."""
    tokens = _TOKEN.findall(line.encode(errors="surrogateescape"))
    while tokens[-1:] == [b" "]:
        tokens.pop()
    return [] if tokens[:1] == [b"#"] else tokens


def _is_complete(tokens: list[bytes]) -> bool:
    return tokens != [b"!"] and tokens[-1:] != [b"\\"]


def _compile(tokens: list[bytes], ignore_case: bool) -> _Pattern:
    is_negated, is_for_folders = tokens[0] == b"!", tokens[-1] == b"/"
    tokens = tokens[1 if is_negated else 0 : -1 if is_for_folders else None]
    is_anchored = any(b"/" in token for token in tokens)
    names: list[list[bytes]] = [[]]
    for token in tokens[1:] if tokens[:1] == [b"/"] else tokens:
        if token in (b"/", rb"\/"):
            names.append([])
        else:
            names[-1].append(token)
    parts = [None if _is_globstar(name) else _name_regex(name) for name in names]
    is_for_contents = is_anchored and parts[-1] is None
    if parts[-1] is None:
        parts.append(_ANY_NAME)
    regex = _with_gaps([*parts, rb"\Z"] if is_anchored else [None, *parts, rb"\Z"], _ANY_NAME)
    compiled = re.compile(regex, re.IGNORECASE if ignore_case else re.NOFLAG)
    return _Pattern(compiled, is_negated, is_for_folders, is_for_contents and not is_for_folders)


def _is_globstar(name: list[bytes]) -> bool:
    return len(name) == 1 and name[0].startswith(b"**")


def _name_regex(tokens: list[bytes]) -> bytes:
    parts = [None if token.startswith(b"*") else _byte_regex(token) for token in tokens]
    return _with_gaps([*parts, b"/"], rb"[^/]")


def _with_gaps(parts: Sequence[bytes | None], filler: bytes) -> bytes:
    """Joins parts in which None stands for any number of `filler`.

    The groups are atomic, so that a pattern with many stars cannot hang the match.
    """
    runs = [b""]
    for part in parts:
        if part is None:
            runs.append(b"")
        else:
            runs[-1] += part
    return runs[0] + b"".join(b"(?>%s*?%s)" % (filler, run) for run in runs[1:])


def _byte_regex(token: bytes) -> bytes:
    if token == b"?":
        return rb"[^/]"
    if token == b"[":  # Git matches nothing with a bracket that is never closed.
        return _NOTHING
    return _bracket_regex(token[1:-1]) if token.startswith(b"[") else re.escape(token[-1:])


def _bracket_regex(inside: bytes) -> bytes:
    is_negated = inside.startswith((b"!", b"^"))
    members: set[int] = set()
    for class_name, first, last in _BRACKET_ITEM.findall(inside[1:] if is_negated else inside):
        if first:
            members.update(first, range(ord(first), ord(last or first) + 1))
        elif class_name in _CLASSES:
            members.update(_CLASSES[class_name].encode())
        else:
            return _NOTHING
    listed = re.escape(bytes(sorted(members)))
    return b"[^/%s]" % listed if is_negated else b"(?!/)[%s]" % listed
