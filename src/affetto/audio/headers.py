"""Finds a wrong length in a file's header that would make FFmpeg skip some of the sound.

A recorder that is stopped abruptly leaves a WAV or AIFF header that states too little. A broken
ID3 tag can state a size that reaches into the music. The decoder is shown the right value; the
file is never changed.
"""

import io
import re
from pathlib import Path
from typing import Any, BinaryIO, Literal

_SOUND_CHUNKS: dict[bytes, tuple[bytes, Literal["little", "big"]]] = {
    b"RIFF": (b"data", "little"),
    b"FORM": (b"SSND", "big"),
}
_MOST_CHUNKS = 1000
_LONGEST_PADDING = 1 << 20
_ID3_HEADER = 10

Correction = dict[int, bytes]
"""The bytes that should stand at each offset."""


class CorrectedFile(io.FileIO):
    """Reads as the file would with the correction made."""

    def __init__(self, path: Path, correction: Correction) -> None:
        super().__init__(str(path))
        self._correction = correction

    def read(self, size: Any = -1) -> bytes:
        start = self.tell()
        data = bytearray(super().read(size))
        for offset, content in self._correction.items():
            for at, value in enumerate(content, offset - start):
                if 0 <= at < len(data):
                    data[at] = value
        return bytes(data)


def find_correction(path: Path) -> Correction | None:
    """None for a header that is right, or whose mistake does FFmpeg no harm."""
    with path.open("rb") as file:
        head, size = file.read(12), path.stat().st_size
        if head[:4] in _SOUND_CHUNKS:
            return _sound_length(file, size, *_SOUND_CHUNKS[head[:4]])
        if head.startswith(b"ID3") and len(head) > _ID3_HEADER:
            return _tag_length(file, size, version=head[3], stated=_from_syncsafe(head[6:10]))
    return None


def _sound_length(
    file: BinaryIO, size: int, name: bytes, order: Literal["little", "big"]
) -> Correction | None:
    for _ in range(_MOST_CHUNKS):
        header = file.read(8)
        start, length = file.tell(), int.from_bytes(header[4:], order)
        if header[:4] == name:
            break
        file.seek(length + length % 2, io.SEEK_CUR)
    else:
        return None
    # The length is right if the file ends there, or goes on with a tag or another chunk.
    for end in (start + length, start + length + length % 2):
        file.seek(end)
        after = file.read(8)
        fits = end + 8 + int.from_bytes(after[4:], order) <= size + 1
        if len(after) < 8 or re.match(rb"ID3|TAG|APET|LIST|id3 ", after):
            return None
        if fits and re.match(rb"[\w ]{4}", after):
            return None
    # The lengths of the whole file and of its sound.
    return {at: min(size - at - 4, 2**32 - 1).to_bytes(4, order) for at in (4, start - 4)}


def _tag_length(file: BinaryIO, size: int, *, version: int, stated: int) -> Correction | None:
    """Walks the tag's frames, to see whether MPEG audio starts before the stated end."""
    width, header_size = (3, 6) if version == 2 else (4, 10)
    end, stated_end = _ID3_HEADER, _ID3_HEADER + stated
    for _ in range(_MOST_CHUNKS):
        file.seek(end)
        header = file.read(header_size)
        field = header[width : 2 * width]
        length = _from_syncsafe(field) if version == 4 else int.from_bytes(field)
        if not re.fullmatch(rb"[A-Z0-9]+", header[:width]) or end + length > size:
            break
        end += header_size + length
    if end >= stated_end:
        return None
    file.seek(end)
    rest = file.read(min(stated_end - end, _LONGEST_PADDING))
    after_padding = rest.lstrip(b"\0")
    if not (re.match(rb"\xff[\xe2-\xfd]", after_padding) or stated_end >= size):
        return None
    length = end + len(rest) - len(after_padding) - _ID3_HEADER
    return {6: bytes(length >> shift & 0x7F for shift in (21, 14, 7, 0))}


def _from_syncsafe(field: bytes) -> int:
    """ID3 writes sizes with seven bits to the byte."""
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(field)))
