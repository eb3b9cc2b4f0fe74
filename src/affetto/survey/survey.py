"""A study with its music and its database."""

import json
import re
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from affetto.errors import DataError, SettingsError
from affetto.survey import music
from affetto.survey.store import Db, Store
from affetto.survey.study import Game, Segments, Study, clip_id, read_study

_MAX_GENRES = 100


@dataclass
class Survey:
    """`clips` and `whole_songs` are by track or clip id, and are filled by `prepare`."""

    path: Path
    study: Study
    store: Store
    clips: dict[str, music.Clip] = field(default_factory=dict)
    whole_songs: dict[str, music.Clip] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> "Survey":
        study = read_study(path)
        database = _state_folder(path) / "answers.sqlite"
        if not create and not database.is_file():
            raise DataError(f"{path} has no answers yet: there is no {database}")
        try:
            database.parent.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise DataError(f"{database.parent} cannot be made: {error.strerror}") from None
        survey = cls(path.absolute(), study, Store(database))
        survey._check_design()
        return survey

    @property
    def name(self) -> str:
        """The name of the exported corpus. The suffix keeps it apart from the public corpora."""
        stem = re.sub(r"[^a-z0-9]+", "_", self.path.stem.lower()).strip("_")
        return self.study.name or f"{stem or 'my'}_survey"

    @cached_property
    def tracks(self) -> dict[str, music.Track]:
        """The tracks to rate, without check and test clips that lie among them."""
        hidden = {path.resolve() for path in self._hidden.values()}
        return music.find_tracks(self._located(self.study.music), without=hidden)

    @cached_property
    def genres(self) -> list[str]:
        genres = sorted({track.genre for track in self.tracks.values() if track.genre})
        return genres if len(genres) <= _MAX_GENRES else []

    @cached_property
    def checks(self) -> list[str]:
        return [clip_id(check.audio) for check in self.study.checks]

    @property
    def _hidden(self) -> dict[str, Path]:
        tests = self.study.qualification.audio if self.study.qualification else []
        paths = [*tests, *(check.audio for check in self.study.checks)]
        return {clip_id(path): self._located(path) for path in paths}

    def _located(self, path: Path) -> Path:
        return self.path.parent / path.expanduser()

    def random_fact(self, name: str) -> str:
        """A secret that is made once and stays the same over restarts."""
        with self.store.writing() as db:
            return _fact(db, name, secrets.token_urlsafe(24))

    def prepare(self) -> None:
        """Make the audio that is served, and bring the database in line with the music."""
        task, cache = self.study.task, _state_folder(self.path) / "audio"
        sources = {name: track.source for name, track in self.tracks.items()} | self._hidden
        self.clips = music.prepare(sources, cache, waveforms=isinstance(task, Segments))
        if isinstance(task, Game) and task.whole_songs:
            songs = music.find_tracks(self._located(task.whole_songs))
            sources = {name: song.source for name, song in songs.items() if name in self.tracks}
            self.whole_songs = music.prepare(sources, cache)
        with self.store.writing() as db:
            db.execute("UPDATE tracks SET target = 0")
            db.executemany(
                "INSERT INTO tracks (track, genre, target) VALUES (?, ?, ?) ON CONFLICT (track) "
                "DO UPDATE SET genre = excluded.genre, target = excluded.target",
                [(name, t.genre, t.raters or self.study.raters) for name, t in self.tracks.items()],
            )
            gone = "track NOT IN (SELECT value FROM json_each(?))"
            known = [json.dumps([*self.clips])]
            db.execute(f"DELETE FROM steps WHERE answered IS NULL AND {gone}", known)
            db.execute(f"DELETE FROM assignments WHERE NOT done AND {gone}", known)

    def _check_design(self) -> None:
        """Answers to different questions must not end up in one table."""
        design = json.dumps([self.study.task.kind, self.study.scales], sort_keys=True)
        with self.store.writing() as db:
            if not db.execute("SELECT 1 FROM participants").fetchone():
                db.execute("DELETE FROM facts WHERE name = 'design'")
            stored = _fact(db, "design", design)
        if stored != design:
            raise SettingsError(
                f"{self.path} has answers to another task or other scales: {stored}. "
                "Restore those, or copy the study file to a new name to begin a new study"
            )


def _state_folder(path: Path) -> Path:
    return path.with_suffix(".survey")


def _fact(db: Db, name: str, default: str) -> str:
    db.execute("INSERT OR IGNORE INTO facts VALUES (?, ?)", (name, default))
    return db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()[0]
