"""DEAM (Aljanaki, Yang and Soleymani, 2017), with its ratings exactly as published.

The cleaning stage finds and corrects the exchanged static labels of the 2013 songs.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import mediaeval
from affetto.corpora.settings import Ingestion
from affetto.corpora.tracks import files_by_stem, paths_of
from affetto.errors import DataError

AUDIO = "MEMD_audio"

_EACH = "annotations/annotations per each rater"
_MEANS = "annotations/annotations averaged per song"
_DYNAMIC = "dynamic (per second annotations)"
_SHARED = {"artist": "artist", "genre": "genre"}
_METADATA = {
    2013: {"song_id": "track", "song_title": "title", **_SHARED},
    2014: {"id": "track", "track": "title", **_SHARED},
    2015: {"id": "track", "title": "title", **_SHARED},
}
# This song's artist has a comma in its name, and the file has no quotes around it.
_CORRECTED = {"2031": ("No, Really", "folk")}


def with_feature_files(tracks: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Names each track's official feature file, where DEAM's `folder` has any."""
    files = files_by_stem(folder / "features", [".csv"])
    return tracks.assign(feature_file=paths_of(tracks["track"], files)) if files else tracks


def read(name: str, folder: Path, settings: Ingestion) -> Corpus:
    """Each rater's values where the copy has them, or else the means."""
    ratings, curves = _ratings(folder), _curves(folder)
    if ratings is None and curves is None:
        raise DataError(f"{folder} has no ratings in {_EACH!r} or {_MEANS!r}")
    tracks = pd.concat(
        (
            mediaeval.read_songs(folder / f"metadata/metadata_{year}.csv", columns).assign(
                year=year, subset=str(year), split="evaluation" if year == 2015 else "development"
            )
            for year, columns in _METADATA.items()
        ),
        ignore_index=True,
    )
    for track, (artist, genre) in _CORRECTED.items():
        tracks.loc[tracks["track"] == track, ["artist", "genre"]] = artist, genre
    tracks["audio"] = paths_of(tracks["track"], files_by_stem(folder / AUDIO))
    return Corpus(
        name,
        with_feature_files(tracks, folder),
        ratings=ratings,
        curves=curves,
        scales={} if ratings is None else mediaeval.SCALES,
        curve_scales={} if curves is None else mediaeval.CURVE_SCALES,
    )


def _ratings(folder: Path) -> pd.DataFrame | None:
    each, means = folder / _EACH / "song_level", folder / _MEANS / "song_level"
    if each.is_dir():
        ids = {"songid": "track", "workerid": "rater"}
        ratings = pd.concat(
            mediaeval.read_static(
                each / f"static_annotations_songs_{songs}.csv",
                ids | {scale + suffix: scale for scale in mediaeval.SCALES},
            )
            for songs, suffix in (("1_2000", ""), ("2000_2058", "_average"))
        )
        keys = _numbered(zip(ratings["track"].tolist(), ratings["rater"].tolist(), strict=True))
        return ratings.assign(rater=[rater for _, rater in keys])
    if means.is_dir():
        columns = {"song_id": "track"} | {f"{scale}_mean": scale for scale in mediaeval.SCALES}
        return pd.concat(
            mediaeval.read_static(means / f"static_annotations_averaged_songs_{songs}.csv", columns)
            for songs in ("1_2000", "2000_2058")
        )
    return None


def _curves(folder: Path) -> pd.DataFrame | None:
    each, means = folder / _EACH / _DYNAMIC, folder / _MEANS / _DYNAMIC
    if each.is_dir():
        return mediaeval.long_curves({scale: _songs(each / scale) for scale in mediaeval.SCALES})
    if means.is_dir():
        return mediaeval.read_mean_curves({s: means / f"{s}.csv" for s in mediaeval.SCALES})
    return None


def _songs(folder: Path) -> list[tuple[list[tuple[str, str]], mediaeval.Wide]]:
    files = files_by_stem(folder, [".csv"])
    if not files:
        raise DataError(f"{folder} has no files: it should hold <song id>.csv for each song")
    songs = []
    for song in sorted(files, key=lambda stem: (len(stem), stem)):
        wide = mediaeval.read_wide(files[song])
        # The 2013 files do not say who rated, so each row is a rater of that song alone.
        raters = wide.ids or [f"{song}-r{row + 1:02}" for row in range(len(wide.values))]
        songs.append((_numbered((song, rater) for rater in raters), wide))
    return songs


def _numbered(keys: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Keep a worker's second rating of a song, as the published means do, under `<worker>#2`."""
    seen: Counter[tuple[str, str]] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(key if seen[key] == 1 else (key[0], f"{key[1]}#{seen[key]}"))
    return numbered
