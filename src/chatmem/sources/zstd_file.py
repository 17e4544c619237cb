"""A Zstandard file, or such a cell of a database, seen as the file that it holds."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from chatmem.records import limits
from chatmem.records.text import to_utf8
from chatmem.sources.documents import parse_object
from chatmem.sources.fields import text_of
from chatmem.sources.reading import Skipped
from chatmem.sources.source_file import SourceFile, stream_of

# Four bytes can stand for 128 KB, so only small steps keep a bomb out of memory.
_STEP = 256
_TOO_LARGE = f"it holds more than {limits.RECORD_BYTES // limits.MEGABYTE} MB, which is the limit"


def is_zstd(file: SourceFile) -> bool:
    return file.head.startswith(b"\x28\xb5\x2f\xfd")


def unpacked(file: SourceFile, damage: set[Skipped], most: int | None = None) -> SourceFile:
    """The content, or about its first `most` bytes. It ends early at a fault, noted in `damage`.

    Reading on past the limit of expansion raises OSError.
    """
    return replace(file, open_raw=lambda: stream_of(_chunks(file, damage, most)))


def cell_as_file(
    database: SourceFile, cell: object, damage: set[Skipped], most: int | None = None
) -> SourceFile:
    """What a cell holds, whether it is compressed or not. The rest is as for `unpacked`."""
    blob = cell if isinstance(cell, bytes) else to_utf8(text_of(cell))
    path = database.path.with_suffix(".jsonl")
    file = replace(database, path=path, size=len(blob), open_raw=lambda: io.BytesIO(blob))
    return unpacked(file, damage, most) if is_zstd(file) else file


def object_in_cell(database: SourceFile, cell: object, where: str) -> dict[str, Any] | Skipped:
    damage: set[Skipped] = set()
    try:
        with cell_as_file(database, cell, damage, limits.RECORD_BYTES + 1).open_raw() as stream:
            content = stream.read()
    except OSError as error:
        return Skipped(where, str(error))
    if damage:
        return Skipped(where, damage.pop().reason)
    if len(content) > limits.RECORD_BYTES:
        return Skipped(where, _TOO_LARGE)
    return parse_object(content, where)


def _chunks(file: SourceFile, damage: set[Skipped], most: int | None) -> Iterator[bytes]:
    size = 0
    allowed = max(limits.ZIP_EXPANSION * file.size, limits.MEGABYTE)
    with file.open_raw() as raw:
        for chunk in _decompressed(raw, damage):
            size += len(chunk)
            if most and size > most:
                yield chunk[:most]
                return
            if size > allowed:
                raise OSError(
                    f"it expands more than {limits.ZIP_EXPANSION:,}-fold, which is over the "
                    "limit. If you trust it, decompress it first."
                )
            yield chunk


def _decompressed(raw: IO[bytes], damage: set[Skipped]) -> Iterator[bytes]:
    from chatmem.records.zstd import zstd

    frame = zstd.ZstdDecompressor()
    left_over = b""
    try:
        while packed := left_over or raw.read(_STEP):
            if frame.eof:
                frame = zstd.ZstdDecompressor()
            if chunk := frame.decompress(packed):
                yield chunk
            left_over = frame.unused_data if frame.eof else b""
    except zstd.ZstdError:
        damage.add(Skipped("file", "its compressed data is damaged, so the rest cannot be read"))
    else:
        if not frame.eof:
            damage.add(Skipped("file", "its compressed data is cut short"))
