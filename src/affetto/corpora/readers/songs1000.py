"""1000 Songs (Soleymani et al., 2013). The release holds means only."""

from pathlib import Path

from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import deam, mediaeval
from affetto.corpora.settings import Ingestion
from affetto.corpora.tracks import files_by_stem, paths_of

_ANNOTATIONS = "annotations"

_SONGS = {
    "song_id": "track",
    "artist": "artist",
    "song_title": "title",
    "genre": "genre",
    "mediaeval_2013_set": "split",
}


def read(name: str, folder: Path, settings: Ingestion) -> Corpus:
    """The 744 distinct songs with the official split. DEAM's copies stand in for absent clips."""
    annotations = folder / _ANNOTATIONS
    tracks = mediaeval.read_songs(annotations / "songs_info.csv", _SONGS)
    audio = files_by_stem(folder.parent / "deam" / deam.AUDIO)
    audio |= files_by_stem(folder / "clips_45seconds")
    tracks["audio"] = paths_of(tracks["track"], audio)
    columns = {"song_id": "track"} | {f"mean_{scale}": scale for scale in mediaeval.SCALES}
    curves = {scale: annotations / f"{scale}_cont_average.csv" for scale in mediaeval.SCALES}
    return Corpus(
        name,
        deam.with_feature_files(tracks, folder.parent / "deam"),
        ratings=mediaeval.read_static(annotations / "static_annotations.csv", columns),
        curves=mediaeval.read_mean_curves(curves),
        scales=mediaeval.SCALES,
        curve_scales=mediaeval.CURVE_SCALES,
    )
