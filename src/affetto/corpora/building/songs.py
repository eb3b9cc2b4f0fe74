"""The songs of a folder, described by their tags and by an optional table."""

import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd

from affetto.audio.decode import tags_if_readable
from affetto.corpora.cells import cell_error
from affetto.corpora.tables import column_name, read_table
from affetto.corpora.tracks import match_ids
from affetto.errors import DataError

logger = logging.getLogger(__name__)

_DESCRIBED = ("artist", "title", "genre")
_ALIASES = dict.fromkeys(
    ["path", "filename", "file_name", "track", "track_id", "song_id", "id"], "file"
)


@dataclass(frozen=True)
class Song:
    """`name` is the path below the folder. `merit` is the value to rank by, higher being better."""

    path: Path
    name: str
    artist: str = ""
    title: str = ""
    genres: tuple[str, ...] = ()
    merit: float = math.nan


def describe_songs(
    files: Iterable[Path], folder: Path, *, metadata: Path | None, rank_by: str | None
) -> list[Song]:
    """A song for each file. A cell of `metadata` takes the place of the file's own tag."""
    paths = {_name(path, folder): path for path in files}
    rank_by = column_name(rank_by) if rank_by else None
    rows = _rows(metadata, list(paths), rank_by) if metadata else {}
    songs = []
    for name, path in paths.items():
        row = rows.get(name, {})
        known = row if all(key in row for key in _DESCRIBED) else tags_if_readable(path) | row
        artist, title, genre = (known.get(key, "").strip() for key in _DESCRIBED)
        genres = tuple(filter(None, map(str.strip, re.split("[;|]", genre))))
        songs.append(Song(path, name, artist, title, genres, row.get(rank_by, math.nan)))
    return songs


def _name(path: Path, folder: Path) -> str:
    return unicodedata.normalize("NFC", path.relative_to(folder).as_posix())


def _rows(path: Path, names: list[str], rank_by: str | None) -> dict[str, dict]:
    """The filled cells of the table, by the name of the song that each row describes."""
    ranked = [rank_by] if rank_by else []
    table = read_table(
        path,
        required=["file", *ranked],
        numbers=ranked,
        text={"file", *_DESCRIBED} - {*ranked},
        aliases=_ALIASES,
    )
    table = table.filter(["file", *_DESCRIBED, *ranked]).dropna(subset="file").drop_duplicates()
    songs = _match(table["file"].str.replace("\\", "/"), names, path)
    if songs.isna().all():
        raise DataError(f"{path}: no row names a file of the folder, such as {names[0]!r}")
    if (again := songs.notna() & songs.duplicated()).any():
        line = again.idxmax()
        raise cell_error(path, line, "file", f"an earlier row describes {songs[line]!r} too")
    if songs.hasnans:
        line = songs.isna().idxmax()
        logger.warning(
            "%s: left out %d rows that name no file of the folder, such as %r on line %d",
            *(path, songs.isna().sum(), table["file"][line], line),
        )
    return {
        song: {key: cell for key, cell in row.items() if pd.notna(cell)}
        for song, row in zip(songs, table.to_dict("records"), strict=True)
        if pd.notna(song)
    }


def _match(cells: pd.Series, names: list[str], path: Path) -> pd.Series:
    """The song that each cell names, by any end of its path that only one song has."""
    owners = {end: name for name in names for end in _ends(name)}
    claims = Counter(end for name in names for end in _ends(name))
    whole = set(names)
    matches = match_ids({end for cell in cells for end in _ends(cell)}, owners, paths=False)

    def song(line: int, cell: str) -> str | None:
        for position, end in enumerate(_ends(cell)):
            found = matches.get(end)
            if found in whole:
                return found
            # A longer path than the song's is the same song; one through another folder is not.
            if found and position == 0:
                if claims[found] > 1:
                    fault = f"{claims[found]} files are called {cell!r}: add the folder"
                    raise cell_error(path, line, "file", fault)
                return owners[found]
        return None

    return pd.Series([song(*item) for item in cells.items()], index=cells.index, dtype="object")


def _ends(name: str) -> list[str]:
    """For a/b/c.mp3: itself, b/c.mp3 and c.mp3."""
    parts = PurePosixPath(name.lstrip("/")).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]
