"""Turning a file that a user saved into text."""

from pathlib import Path

import charset_normalizer

from affetto.errors import DataError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, *, max_bytes: int) -> str:
    """The text of a file in UTF-8, in UTF-16 with a byte-order mark, or in Windows-1252."""
    try:
        check_size(path.stat().st_size, path, max_bytes=max_bytes)
        # With no sample to judge the language by, the first encoding that fits every byte wins.
        found = charset_normalizer.from_path(
            path, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}") from None
    if found is None:
        raise DataError(f"{path} is not text that can be read: save it as UTF-8")
    return str(found)


def check_size(size: int, path: Path, *, max_bytes: int) -> None:
    if size > max_bytes:
        raise DataError(f"{path} holds more than the limit of {max_bytes >> 20} MiB")
