"""The paths in git's index file, whose format gitformat-index(5) describes."""

import struct
from collections.abc import Iterator
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.files import file_error

_HEADER = struct.Struct(">4sII")
_FLAGS = struct.Struct(">H")
_EXTENSION = struct.Struct(">4sI")
_STAT_BYTES = 40
_HAS_MORE_FLAGS = 0x4000


def indexed_paths(file_system: FileSystem, index: Path, hash_bytes: int) -> list[bytes]:
    """Returns the tracked paths. A split index also lists those removed since its last merge."""
    try:
        return [path for path in _paths(file_system, index, hash_bytes) if path]
    except FileNotFoundError:  # Nothing has been added yet.
        return []
    except OSError as error:
        raise file_error(index, error) from None
    except (ValueError, IndexError, struct.error, RecursionError):
        raise UserError(f"{relative(index)}: not a git index of version 2, 3 or 4") from None


def _paths(file_system: FileSystem, index: Path, hash_bytes: int) -> Iterator[bytes]:
    with file_system.open(index) as stream:
        data = stream.read()
    signature, version, count = _HEADER.unpack_from(data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError
    offset, path = _HEADER.size, b""
    for _ in range(count):
        flags_at = offset + _STAT_BYTES + hash_bytes
        (flags,) = _FLAGS.unpack_from(data, flags_at)
        start = flags_at + _FLAGS.size * (2 if flags & _HAS_MORE_FLAGS else 1)
        if version == 4:  # Each path says how much of the one before it to drop.
            dropped, start = _varint(data, start)
            end = data.index(0, start)
            path, offset = path[: len(path) - dropped] + data[start:end], end + 1
        else:  # Each entry is padded to a multiple of eight bytes.
            end = data.index(0, start)
            path, offset = data[start:end], end + 8 - (end - offset) % 8
        yield path
    while offset < len(data) - hash_bytes:
        name, size = _EXTENSION.unpack_from(data, offset)
        offset += _EXTENSION.size
        if name == b"link" and any(shared := data[offset : offset + hash_bytes]):
            shared_index = index.with_name(f"sharedindex.{shared.hex()}")
            yield from _paths(file_system, shared_index, hash_bytes)
        offset += size


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """Returns the number at `offset`, and the offset after it."""
    value = data[offset] & 0x7F
    while data[offset] & 0x80:
        offset += 1
        value = (value + 1) << 7 | data[offset] & 0x7F
    return value, offset + 1
