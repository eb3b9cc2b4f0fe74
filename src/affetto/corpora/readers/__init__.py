"""A reader per layout of files. `read_corpus` picks one and completes what it returns."""

import dataclasses
import logging
from pathlib import Path

import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.corpora.demo import ensure_demo
from affetto.corpora.download import ensure_downloaded
from affetto.corpora.feature_table import read_feature_table
from affetto.corpora.readers import deam, demo, emotify, open_format, songs1000, soundtracks
from affetto.corpora.settings import Ingestion
from affetto.corpora.tables import find_table
from affetto.corpora.tracks import spelt_alike, with_groups
from affetto.errors import DataError, SettingsError

logger = logging.getLogger(__name__)

_READERS = {
    "open": open_format,
    "demo": demo,
    "emotify": emotify,
    "soundtracks": soundtracks,
    "deam": deam,
    "songs1000": songs1000,
}
_FOLDERS = {reader: reader for reader in ("emotify", "soundtracks", "deam")}
_FOLDERS["songs1000"] = "1000songs"


def read_corpus(
    name: str, raw: Path | str, settings: Ingestion | None = None, *, store: Path | None = None
) -> Corpus:
    """Read and check the corpus in `raw/<name>`, or in the folder that `settings` names.

    Without `settings`, a public corpus's name picks its reader, and any other the open format.
    `store` is a writable folder, for the demo corpus and for downloads that `raw` cannot take.
    """
    if settings is None:
        settings = Ingestion.model_validate({"reader": name if name in _READERS else "open"})
    raw = Path(raw).expanduser()
    folder = _folder(name, raw, settings, store)
    corpus = _READERS[settings.reader].read(name, folder, settings)
    tables = {
        stem: table.reset_index(drop=True)
        for stem in ("ratings", "curves", "segments")
        if (table := getattr(corpus, stem)) is not None
    }
    _check_listed(corpus.tracks, tables, folder)
    by = _grouping(corpus.tracks, settings.group_by or corpus.grouped_by, name)
    tracks = with_groups(corpus.tracks, by=by)
    if "genre" in tracks:
        tracks["genre"] = spelt_alike(tracks["genre"])
    logger.info(
        "%s: %d tracks in %d groups by %s, %d with audio",
        *(name, len(tracks), tracks["group"].nunique(), by, tracks["audio"].count()),
    )
    return dataclasses.replace(
        corpus,
        tracks=tracks,
        **tables,
        features=_features(corpus, folder, raw, settings),
        grouped_by=by,
        credit=settings.credit,
        caveat=f"{corpus.caveat} {settings.caveat}".strip(),
    )


def is_present(name: str, raw: Path | str, settings: Ingestion) -> bool:
    """Whether the corpus can be read without a download."""
    folder = _raw_folder(name, Path(raw).expanduser(), settings)
    return (folder / settings.downloads[-1].provides[-1] if settings.downloads else folder).exists()


def _raw_folder(name: str, raw: Path, settings: Ingestion) -> Path:
    return raw / Path(settings.folder or _FOLDERS.get(settings.reader, name)).expanduser()


def _folder(name: str, raw: Path, settings: Ingestion, store: Path | None) -> Path:
    if settings.reader == "demo":
        folder = (store or raw) / name
        ensure_demo(folder, settings.demo)
        return folder
    folder = _raw_folder(name, raw, settings)
    if settings.downloads:
        return ensure_downloaded(folder, settings.downloads, spare=store and store / folder.name)
    if not folder.is_dir():
        raise DataError(f"{folder} does not exist. Put the corpus there, or set raw=FOLDER")
    return folder


def _features(corpus: Corpus, folder: Path, raw: Path, settings: Ingestion) -> pd.DataFrame | None:
    path = find_table(folder, "features")
    if settings.feature_table and not path:
        path = raw / Path(settings.feature_table).expanduser()
        if not path.is_file():
            logger.info("There is no table of features at %s", path)
            return None
    return read_feature_table(path, corpus) if path else None


def _check_listed(tracks: pd.DataFrame, tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for stem, table in tables.items():
        if unknown := sorted(set(table["track"].unique()) - set(tracks["track"])):
            raise DataError(
                f"{folder}: the {stem} have tracks without metadata: {', '.join(unknown[:5])}"
            )


def _grouping(tracks: pd.DataFrame, wanted: str, name: str) -> str:
    """The column that the folds really follow, so that no report claims more."""
    if wanted in tracks and tracks[wanted].notna().any():
        return wanted
    if wanted != "artist":
        raise SettingsError(
            f"corpora.{name}.ingestion.group_by: the tracks have no {wanted}; "
            f"they have {', '.join(tracks)}"
        )
    logger.warning("%s names no artists, so folds cannot keep an artist's tracks together", name)
    return "track"
