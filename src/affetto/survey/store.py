"""The study's SQLite database. A transaction is on disk before its answer is acknowledged."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from affetto.errors import DataError

Db = sqlite3.Connection
Row = sqlite3.Row

MIGRATIONS = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE tracks (
        track TEXT PRIMARY KEY, genre TEXT, target INTEGER NOT NULL,
        taken INTEGER NOT NULL DEFAULT 0  -- its counted assignments, kept by the triggers
    );
    CREATE TABLE participants (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        rater TEXT NOT NULL UNIQUE,  -- the pseudonym
        token TEXT UNIQUE,  -- a digest of the browser's secret
        worker TEXT UNIQUE,
        status TEXT NOT NULL,  -- testing, failed, pending, active or rejected
        invitation TEXT NOT NULL UNIQUE,
        inviter INTEGER REFERENCES participants ON DELETE SET NULL,
        button_order TEXT NOT NULL, check_offset INTEGER NOT NULL,
        genre TEXT, chose_genre INTEGER NOT NULL DEFAULT 0,
        batch INTEGER NOT NULL DEFAULT 0,  -- how many are finished
        visit INTEGER, consented REAL NOT NULL
    );
    CREATE INDEX friends ON participants (inviter);
    CREATE TABLE visits (  -- an MTurk assignment or a Prolific session
        id INTEGER PRIMARY KEY,
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        session TEXT NOT NULL, job TEXT NOT NULL, submit_to TEXT, code TEXT NOT NULL,
        answers INTEGER NOT NULL DEFAULT 0, batches INTEGER NOT NULL DEFAULT 0,
        UNIQUE (participant, session)
    );
    CREATE TABLE assignments (
        id INTEGER PRIMARY KEY,
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        track TEXT NOT NULL, batch INTEGER NOT NULL,
        done INTEGER NOT NULL DEFAULT 0,
        counted INTEGER NOT NULL DEFAULT 1,  -- towards the track's target
        held_until REAL,
        UNIQUE (participant, track)
    );
    CREATE INDEX holds ON assignments (held_until) WHERE held_until IS NOT NULL;
    CREATE TRIGGER assigned AFTER INSERT ON assignments BEGIN
        UPDATE tracks SET taken = taken + new.counted WHERE track = new.track;
    END;
    CREATE TRIGGER recounted AFTER UPDATE OF counted ON assignments BEGIN
        UPDATE tracks SET taken = taken + new.counted - old.counted WHERE track = new.track;
    END;
    CREATE TRIGGER unassigned AFTER DELETE ON assignments BEGIN
        UPDATE tracks SET taken = taken - old.counted WHERE track = old.track;
    END;
    CREATE TABLE steps (  -- a page for one participant, in the order of id
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,  -- random: it names the page and its audio to the browser
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        name TEXT NOT NULL, track TEXT, dimension TEXT, batch INTEGER NOT NULL,
        opened REAL, answered REAL, digest TEXT, local_time TEXT, listened_s REAL,
        answer TEXT,  -- JSON; null for a skipped track
        samples TEXT  -- JSON: a trace's [time_s, value] pairs
    );
    CREATE INDEX own_steps ON steps (participant, batch);
    CREATE INDEX open_steps ON steps (participant) WHERE answered IS NULL;
    CREATE INDEX track_steps ON steps (track, name);
    """,
]
"""Append only: a database records how many it has had."""


class Store:
    def __init__(self, path: Path, *, migrations: Sequence[str] = MIGRATIONS) -> None:
        self._path = path
        self._lock = threading.Lock()
        try:
            self._db = self._connect()
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > len(migrations):
                raise DataError(f"{path} was written by a newer Affetto: upgrade to use it")
            for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
                self._db.execute(f"PRAGMA {pragma}")
            for number, script in enumerate(migrations[version:], version + 1):
                with self._db:
                    self._db.executescript(f"BEGIN; {script}; PRAGMA user_version={number}")
        except sqlite3.DatabaseError as error:
            raise DataError(f"{path} cannot be used as a study's database: {error}") from None

    def _connect(self) -> Db:
        db = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
        db.row_factory = Row
        db.execute("PRAGMA foreign_keys=ON")
        return db

    @contextmanager
    def writing(self) -> Iterator[Db]:
        """One transaction: all of the block is stored, or none of it."""
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """A consistent view, which does not hold up the participants."""
        with closing(self._connect()) as db:
            db.execute("BEGIN")
            yield db

    def purge(self) -> None:
        """Empty the write-ahead log, which still holds what was deleted."""
        with self._lock:
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()
