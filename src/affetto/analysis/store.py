"""The results of `affetto analyze`, kept in SQLite for reruns and for search.

There is one row per file: its latest analysis. Several runs may use the store at once.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from affetto.analysis.result import Analysis
from affetto.errors import DataError

FORMAT_VERSION = 1
FOLDER_VARIABLE = "AFFETTO_CACHE"

# Paths are bytes because a file's name need not be valid text. The curve is most of a result,
# so it comes last, where SQLite reads it only when asked.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS results (
    path BLOB PRIMARY KEY, size INTEGER, mtime_ns TEXT, recipe TEXT,
    title TEXT, artist TEXT, summary TEXT, curve BLOB
)"""
_NO_CURVE = {"time_s": (), "valence": (), "arousal": ()}
_WAIT_FOR_WRITER_S = 60
_PAGE_ROWS = 500


@dataclass(frozen=True)
class Track:
    """An analysis, with the file's tags."""

    analysis: Analysis
    title: str | None = None
    artist: str | None = None


@dataclass(frozen=True)
class Key:
    """What must be unchanged for a result to hold. `recipe` names the model and the settings."""

    path: Path
    size: int
    mtime_ns: int
    recipe: str

    @classmethod
    def of(cls, path: Path, recipe: str) -> Self:
        """The key of the file as it is now."""
        status = path.stat()
        return cls(path.resolve(), status.st_size, status.st_mtime_ns, recipe)

    @property
    def row(self) -> tuple[bytes, int, str, str]:
        # A time after the year 2262 would overflow SQLite's integers.
        return os.fsencode(self.path), self.size, str(self.mtime_ns), self.recipe


class Store:
    """Get one from `open_store`. Results come back with the file's absolute path."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: Key) -> Track | None:
        """The stored result, unless the file or the recipe has changed since."""
        rows = self._database.execute(
            "SELECT path, title, artist, summary, curve FROM results"
            " WHERE path = ? AND size = ? AND mtime_ns = ? AND recipe = ?",
            key.row,
        ).fetchall()
        return _track(*rows[0]) if rows else None

    def put(self, key: Key, track: Track) -> None:
        """Keep a result in place of any earlier one for that file."""
        summary = track.analysis.to_dict()
        curve = zlib.compress(json.dumps(summary.pop("curve")).encode(), level=1)
        self._database.execute(
            "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*key.row, track.title, track.artist, json.dumps(summary), curve),
        )

    def tracks(self, *, curves: bool = True) -> Iterator[Track]:
        """Every result, by path. Read a page at a time, so that no writer is kept waiting."""
        query = (
            f"SELECT path, title, artist, summary, {'curve' if curves else 'NULL'} FROM results"
            f" WHERE path > ? ORDER BY path LIMIT {_PAGE_ROWS}"
        )
        last = b""
        while rows := self._database.execute(query, (last,)).fetchall():
            yield from (_track(*row) for row in rows)
            last = rows[-1][0]


def store_path() -> Path:
    """The store's file: in the folder that AFFETTO_CACHE names, or the user's cache folder."""
    folder = os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_dir("affetto")
    return Path(folder).expanduser() / f"results-v{FORMAT_VERSION}.sqlite"


@contextmanager
def open_store() -> Iterator[Store]:
    """The user's store, made where there is none."""
    path = store_path()
    advice = f"Set {FOLDER_VARIABLE} to another folder, or delete the file if it is damaged"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"{path} cannot be made: {error.strerror}. {advice}") from None
    try:
        database = sqlite3.connect(path, timeout=_WAIT_FOR_WRITER_S, isolation_level=None)
        try:
            # SQLite does not wait here if another run is making the same lasting change.
            with suppress(sqlite3.OperationalError):
                database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute(_SCHEMA)
            yield Store(database)
        finally:
            database.close()
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise DataError(f"{path} cannot be used: {error}. {advice}") from None


def analysed(*, curves: bool = True) -> Iterator[Track]:
    """What has been analysed and is still on disk. `curves=False` is faster: curves are empty."""
    with open_store() as store:
        for track in store.tracks(curves=curves):
            # Unlike Path.is_file, this is False for a folder that can no longer be entered.
            if os.path.isfile(str(track.analysis.path)):  # noqa: PTH113
                yield track


def _track(
    path: bytes, title: str | None, artist: str | None, summary: str, curve: bytes | None
) -> Track:
    values = json.loads(zlib.decompress(curve)) if curve else _NO_CURVE
    fields = json.loads(summary) | {"path": os.fsdecode(path), "curve": values}
    return Track(Analysis.from_dict(fields), title, artist)
