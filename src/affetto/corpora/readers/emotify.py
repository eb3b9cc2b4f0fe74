"""Emotify (Aljanaki, Wiering and Veltkamp, 2016): induced emotion on the nine GEMS scales."""

from pathlib import Path

import pandas as pd

from affetto.audio.decode import tags_if_readable
from affetto.corpora.corpus import Corpus
from affetto.corpora.schemas import validate
from affetto.corpora.settings import Ingestion
from affetto.corpora.tables import read_table
from affetto.corpora.tracks import files_by_stem, paths_of
from affetto.emotions import GEMS

_ANNOTATIONS = "data.csv"
_LISTENER = ("liked", "disliked", "mood", "age", "gender", "mother_tongue")
_TRACKS_PER_GENRE = 100
_COPY_OF = {"166": "163", "80": "54", "176": "170", "175": "172", "366": "359"}


def read(name: str, folder: Path, settings: Ingestion) -> Corpus:
    """A ratings row per listening session. The released file does not say who listened."""
    path = folder / _ANNOTATIONS
    scales = dict.fromkeys(GEMS, (0.0, 1.0))
    table = read_table(
        path,
        required=["track", "genre", *GEMS, *_LISTENER],
        numbers=["track"],
        aliases={"track_id": "track"},
    )
    ranges = scales | {"liked": (0, 1), "disliked": (0, 1), "track": (1, 4 * _TRACKS_PER_GENRE)}
    table = validate(table, path, filled=["genre", *ranges], ranges=ranges)
    table["track"] = table["track"].astype(int).astype("str")
    tracks = table[["track", "genre"]].drop_duplicates("track")
    # Each genre's folder numbers its files from 1.
    stems = ((tracks["track"].astype(int) - 1) % _TRACKS_PER_GENRE + 1).astype("str")
    tracks["audio"] = pd.concat(
        paths_of(part, files_by_stem(_genre_folder(folder, str(genre))))
        for genre, part in stems.groupby(tracks["genre"])
    )
    tags = [tags_if_readable(Path(audio)) if pd.notna(audio) else {} for audio in tracks["audio"]]
    for tag in ("artist", "title"):
        tracks[tag] = pd.array([found.get(tag) for found in tags], dtype="str")
    tracks["recording"] = "emotify:" + tracks["track"].replace(_COPY_OF)
    return Corpus(name, tracks, ratings=table[["track", *GEMS, *_LISTENER]], scales=scales)


def _genre_folder(folder: Path, genre: str) -> Path:
    """Archivers differ in whether they make a folder of the archive's name."""
    nested = folder / "emotifymusic"
    return (nested if nested.is_dir() else folder) / genre.lower()
