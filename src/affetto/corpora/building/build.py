"""Selecting songs and writing them in the open corpus format."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from affetto.analysis.result import Curve
from affetto.corpora.building.duplicates import group_recordings
from affetto.corpora.building.excerpts import place_excerpt, write_excerpt
from affetto.corpora.building.fingerprint import Fingerprint
from affetto.corpora.building.selection import Rules, check_genres, choose, draw, genre_of, rank
from affetto.corpora.building.songs import Song
from affetto.errors import DataError
from affetto.features.batch import extract
from affetto.features.cache import load_timeline
from affetto.features.timeline import Timeline
from affetto.text import inert

CHOSEN = "chosen"
# Songs measured beyond those needed, so that each unfit one does not cost a batch of its own.
_RESERVES = 24

Predictor = Callable[[list[Path]], Iterable[tuple[Path, Curve]]]
"""Gives each file that it can analyse with its predicted emotion, in any order."""


def check_destination(destination: Path) -> None:
    """A corpus may hold ratings that belong to its excerpts, so none is ever replaced."""
    if destination.exists() and not (destination.is_dir() and not any(destination.iterdir())):
        raise DataError(f"{destination} exists already: name a new or empty folder")


def build_corpus(
    songs: Sequence[Song],
    destination: Path,
    rules: Rules,
    *,
    cache: Path,
    jobs: int = -1,
    predict: Predictor | None = None,
) -> pd.DataFrame:
    """Write `audio/`, `tracks.csv` and `selection.csv`, whole or not at all.

    With `predict`, songs are preferred whose emotion varies within their excerpt. Returns the table
    of `selection.csv`: the `outcome` of each `file`, with a `detail`.
    """
    check_destination(destination)
    check_genres(songs, rules)
    pool = _Pool(songs, rules, cache, jobs)
    variation = pool.variation(predict) if predict else {}
    chosen, passed_over = pool.select(rank(songs, variation, seed=rules.seed))
    # Numbers in a random order say nothing of a song's rank or genre.
    chosen.sort(key=lambda song: draw(song, "number", seed=rules.seed))
    width = max(3, len(str(len(chosen))))
    tracks = {f"{number:0{width}}": song for number, song in enumerate(chosen, 1)}
    outcomes = pool.unusable | passed_over | {s.name: f"{CHOSEN}: {t}" for t, s in tracks.items()}
    selection = pd.DataFrame(
        [
            (song.name, *outcomes.get(song.name, "not needed").partition(": ")[::2])
            for song in songs
        ],
        columns=["file", "outcome", "detail"],
        dtype="object",
    )
    if not chosen:
        raise DataError(f"no song is left to choose: {summarise(selection)}")
    spans = {track: pool.excerpt(song) for track, song in tracks.items()}
    table = pd.DataFrame(
        [
            (track, song.artist, song.title, genre_of(song, rules), song.name, *spans[track])
            for track, song in tracks.items()
        ],
        columns=["track", "artist", "title", "genre", "source", "start_s", "end_s"],
        dtype="object",
    )
    if predict:
        table["variation"] = [round(variation.get(song.name, np.nan), 3) for song in chosen]
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".part-", dir=destination.parent) as scratch:
        corpus = Path(scratch, "corpus")
        (corpus / "audio").mkdir(parents=True)
        joblib.Parallel(min(joblib.effective_n_jobs(jobs), len(tracks)))(
            joblib.delayed(write_excerpt)(song.path, corpus / f"audio/{track}.flac", *spans[track])
            for track, song in tracks.items()
        )
        _write_table(table, corpus / "tracks.csv")
        _write_table(selection, corpus / "selection.csv")
        check_destination(destination)
        if destination.exists():
            destination.rmdir()
        corpus.rename(destination)
    return selection


def summarise(selection: pd.DataFrame) -> str:
    """How many files had each outcome."""
    return ", ".join(f"{name} {n}" for name, n in selection["outcome"].value_counts().items())


class _Pool:
    """The songs, each decoded only once the selection reaches it."""

    def __init__(self, songs: Sequence[Song], rules: Rules, cache: Path, jobs: int) -> None:
        self._songs, self._rules, self._cache, self._jobs = songs, rules, cache, jobs
        self._fingerprints: dict[str, Timeline] = {}
        self.unusable = {
            song.name: f"other genre: {'; '.join(song.genres)}" if song.genres else "no genre"
            for song in songs
            if (rules.genres or rules.balance_genres) and not genre_of(song, rules)
        }

    def select(self, ranked: Sequence[Song]) -> tuple[list[Song], dict[str, str]]:
        """Choose, and choose again for as long as some of the chosen turn out to be unfit."""
        recordings: dict[str, int] = {}
        while True:
            usable = [song for song in ranked if song.name not in self.unusable]
            chosen, passed_over = choose(usable, self._rules, recordings)
            if any(song.name not in self._fingerprints for song in chosen):
                size = self._rules.size and self._rules.size + _RESERVES
                wider, _ = choose(usable, self._rules.model_copy(update={"size": size}), recordings)
                self._measure([song for song in wider if song.name not in self._fingerprints])
            elif len(recordings) < len(self._fingerprints):
                groups = group_recordings(list(self._fingerprints.values()))
                recordings = dict(zip(self._fingerprints, groups, strict=True))
            else:
                return chosen, passed_over

    def excerpt(self, song: Song) -> tuple[float, float]:
        chance = draw(song, "excerpt", seed=self._rules.seed)
        return place_excerpt(self._fingerprints[song.name], self._rules.excerpt, chance)

    def variation(self, predict: Predictor) -> dict[str, float]:
        self._measure([song for song in self._songs if song.name not in self.unusable])
        songs = {song.path: song for song in self._songs if song.name in self._fingerprints}
        return {
            songs[path].name: _spread(curve, *self.excerpt(songs[path]))
            for path, curve in predict(list(songs))
        }

    def _measure(self, songs: Sequence[Song]) -> None:
        files = {str(number): song.path for number, song in enumerate(songs)}
        _, listing = extract(files, Fingerprint(), cache=self._cache, jobs=self._jobs)
        for song, entry, error in zip(songs, listing["entry"], listing["error"], strict=True):
            fingerprint = None if pd.notna(error) else load_timeline(Path(entry))
            if fingerprint is None:
                self.unusable[song.name] = f"unusable: {error}"
            elif fingerprint.duration_s < self._rules.shortest_s:
                self.unusable[song.name] = f"too short: {fingerprint.duration_s:.2f} s"
            elif fingerprint.duration_s > self._rules.max_length:
                self.unusable[song.name] = f"too long: {fingerprint.duration_s:.2f} s"
            else:
                self._fingerprints[song.name] = fingerprint


def _spread(curve: Curve, start_s: float, end_s: float) -> float:
    """The root mean square distance of the curve from its own centre on the plane."""
    time_s, *values = np.array([curve.time_s, curve.valence, curve.arousal], float)
    inside = (start_s < time_s) & (time_s <= end_s) & np.isfinite(values).all(axis=0)
    return float(np.sqrt(np.array(values)[:, inside].var(axis=1).sum())) if inside.any() else 0.0


def _write_table(table: pd.DataFrame, path: Path) -> None:
    table.map(inert).to_csv(path, index=False, encoding="utf-8-sig", errors="backslashreplace")
