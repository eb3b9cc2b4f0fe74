"""Soundtracks, set 1 (Eerola and Vuoskoski, 2011): film music with mean ratings."""

from pathlib import Path

from affetto.corpora.corpus import Corpus
from affetto.corpora.schemas import validate
from affetto.corpora.settings import Ingestion
from affetto.corpora.tables import read_table
from affetto.corpora.tracks import files_by_stem, paths_of

_ANNOTATIONS = "mean_ratings_set1.csv"

_SCALES = ("valence", "energy", "tension", "anger", "fear", "happy", "sad", "tender")
_MISSPELT = {"The Portait of a Lady": "The Portrait of a Lady"}


def read(name: str, folder: Path, settings: Ingestion) -> Corpus:
    """One ratings row per excerpt. Ids have three digits, as the audio files do."""
    scales = dict.fromkeys(_SCALES, (1.0, 9.0))
    path = folder / _ANNOTATIONS
    ratings = read_table(path, required=["number", *scales], text=["number"])
    ratings = validate(ratings, path, filled=["number", *scales], unique=["number"], ranges=scales)
    ratings["track"] = ratings["number"].str.zfill(3)

    path = folder / "set1_tracklist.csv"
    listing = read_table(path, required=["nro", "album_name"], text=["nro", "album_name"])
    listing = validate(listing, path, filled=["nro", "album_name"], unique=["nro"])
    films = listing["album_name"].replace(_MISSPELT).set_axis(listing["nro"].str.zfill(3))

    tracks = ratings[["track"]].assign(
        film=ratings["track"].map(films),
        audio=paths_of(ratings["track"], files_by_stem(folder / "Set1")),
        recording="soundtracks:" + ratings["track"],
    )
    return Corpus(
        name, tracks, ratings=ratings[["track", *scales]], scales=scales, grouped_by="film"
    )
