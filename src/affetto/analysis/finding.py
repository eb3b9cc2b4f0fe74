"""The recordings among the files and folders that a user names."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from affetto.analysis.result import Failure
from affetto.audio.decode import AUDIO_SUFFIXES


def find_audio(paths: Iterable[Path]) -> Iterator[Path | Failure]:
    """Each named file, and each audio or video file below each named folder, once.

    Links are followed, and no folder is entered twice. A folder that cannot be read, or that
    was named and holds no audio, gives a `Failure`.
    """
    folders = []
    files: dict[tuple[str, str], Path] = {}
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where this says False)
            folders.append(path)
        else:
            files.setdefault((os.path.realpath(path.parent), path.name), path)
    yield from files.values()
    entered: set[str] = set()
    for folder in folders:
        overlaps, found = _overlaps(folder, entered), False
        for item in _walk(folder, entered):
            found = True
            if isinstance(item, Failure):
                yield item
            elif (item[0], item[1].name) not in files:
                yield item[1]
        if not (found or overlaps):
            yield Failure(str(folder), "the folder holds no audio or video files")


def _overlaps(folder: Path, entered: set[str]) -> bool:
    real = os.path.realpath(folder)
    return real in entered or any(other.startswith(real + os.sep) for other in entered)


def _walk(root: Path, entered: set[str]) -> Iterator[tuple[str, Path] | Failure]:
    """Each file with the real path of its folder."""
    waiting = deque([root])
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in entered:
            continue
        entered.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.name, _kind(entry)) for entry in listing)
        except OSError as error:
            yield Failure(str(folder), f"the folder cannot be read: {error.strerror}")
            continue
        yield from ((real, folder / name) for name, kind in entries if kind == "audio")
        waiting.extendleft(folder / name for name, kind in entries[::-1] if kind == "folder")
        # Links come last, so that a file goes by its real path where it has one here.
        waiting.extend(folder / name for name, kind in entries if kind == "link")


def _kind(entry: os.DirEntry[str]) -> str:
    if entry.is_dir(follow_symlinks=False):
        return "folder"
    if entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
        return "link"
    # macOS leaves a "._song.mp3" without sound beside each song on a foreign disk.
    is_audio = Path(entry.name).suffix.lower() in AUDIO_SUFFIXES and not entry.name.startswith("._")
    return "audio" if is_audio else "other"
