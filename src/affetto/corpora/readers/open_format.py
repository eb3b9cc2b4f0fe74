"""The open corpus format: what users bring and what the survey exports."""

import logging
from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

from affetto.corpora.cells import cell_error
from affetto.corpora.corpus import Corpus
from affetto.corpora.readers.segment_files import read_segment_files
from affetto.corpora.scales import infer_scales, numeric_columns, rated_columns
from affetto.corpora.schemas import MAX_TIME_S, Scales, validate, without_blanks, without_repeats
from affetto.corpora.settings import Ingestion
from affetto.corpora.tables import ALIASES, TABLE_SUFFIXES, TEXT_COLUMNS, find_table, read_table
from affetto.corpora.tracks import files_by_stem, loose_id, match_ids, paths_of
from affetto.errors import DataError

logger = logging.getLogger(__name__)

_SUMMARIES = ["total", "totals", "sum", "mean", "average"]
_COUNTED = ["liking", "confidence", "familiarity", "mood", "age"]
_TIME = (0, MAX_TIME_S)
_ONLY_RATER = "rater"
_FILE_COLUMNS = ["file", "filename", "file_name", "path", "audio"]


def read(name: str, folder: Path, settings: Ingestion) -> Corpus:
    """Read whichever of the tables the folder has."""
    paths = {stem: find_table(folder, stem) for stem in ("ratings", "curves", "segments")}
    if (folder / "segments").is_dir():
        if paths["segments"]:
            raise DataError(f"{folder} has both {paths['segments'].name} and segments/: keep one")
        paths["segments"] = folder / "segments"
    if not any(paths.values()):
        raise DataError(
            f"{folder} has no ratings.csv, curves.csv or segments.csv (or .xlsx). "
            "docs/own-corpus.md describes them"
        )
    audio = files_by_stem(folder / "audio" if (folder / "audio").is_dir() else folder)
    listing = find_table(folder, "tracks")
    tracks = _tracks(listing) if listing else None
    known = list(audio) if tracks is None else tracks["track"].tolist()
    reader = _Tables(name, settings, known, listing)
    tables = {stem: getattr(reader, stem)(path) for stem, path in paths.items() if path}
    if tracks is None:
        tracks = pd.DataFrame({"track": pd.concat(t["track"] for t in tables.values()).unique()})
    if "recording" in tracks:
        # Another corpus may number its recordings too, so only an id such as deam:2 is shared.
        shared = tracks["recording"].str.contains(":")
        tracks["recording"] = tracks["recording"].where(shared, f"{name}:" + tracks["recording"])
    tracks["audio"] = _audio_of(tracks, audio, name)
    if feature_files := files_by_stem(folder / "features", TABLE_SUFFIXES):
        tracks["feature_file"] = paths_of(tracks["track"], feature_files)
    return Corpus(name, tracks, **tables, scales=reader.scales, curve_scales=reader.curve_scales)


def _audio_of(tracks: pd.DataFrame, audio: dict[str, Path], name: str) -> pd.Series:
    """The file that a track's row names, or else the one that is named like the track."""
    paths = paths_of(tracks["track"], audio)
    for column in tracks.columns.intersection(_FILE_COLUMNS):
        paths = paths_of(tracks[column], audio).fillna(paths)
    unused = sorted(set(map(str, audio.values())) - set(paths))
    if unused and paths.hasnans:
        logger.warning(
            "%s: %d tracks have no audio, such as %r, and %d files belong to no track, such as %s",
            *(name, paths.isna().sum(), tracks["track"][paths.isna().idxmax()]),
            *(len(unused), unused[0]),
        )
    return paths


def _tracks(path: Path) -> pd.DataFrame:
    table = read_table(path, required=["track"], text=None, aliases=ALIASES)
    table = validate(table.drop_duplicates(), path, filled=["track"], unique=["track"])
    if "split" in table:
        table["split"] = table["split"].str.lower().replace(["testing", "eval"], "test")
    return table


class _Tables:
    """Reads the rated tables of one corpus, which share their tracks and their scales."""

    def __init__(
        self, name: str, settings: Ingestion, known: list[str], listing: Path | None
    ) -> None:
        self._key = f"corpora.{name}.ingestion"
        self._settings = settings
        self._known = known
        self._listing = listing
        self._raters: dict[str, str] = {}
        self.scales: Scales = {}
        self.curve_scales: Scales = {}

    def ratings(self, path: Path) -> pd.DataFrame:
        table = self._read(path, [])
        self.scales = self._settings.scales or self._inferred(table, path, "scales")
        ticks = {name: (0, 1) for name in ("liked", "disliked") if name in table}
        table = validate(table, path, ranges=ticks)
        counts = numeric_columns(table.filter(_COUNTED), (), path)
        return self._rated(table.assign(**counts), path, self.scales, {})

    def curves(self, path: Path) -> pd.DataFrame:
        table = self._read(path, ["time_s"])
        shared = {name: ends for name, ends in self._settings.scales.items() if name in table}
        declared = self._settings.curve_scales or shared
        self.curve_scales = declared or self._inferred(table, path, "curve_scales")
        table = table.assign(rater=table.get("rater", _ONLY_RATER))
        try:
            table = self._rated(table, path, self.curve_scales, {"time_s": _TIME})
        except DataError as error:
            if declared is not shared or not shared:
                raise
            hint = f"If the curves have scales of their own, declare {self._key}.curve_scales"
            raise DataError(f"{error}\n{hint}") from None
        keys = ["track", "rater", "time_s"]
        return table[[*keys, *self.curve_scales]].sort_values(keys)

    def segments(self, path: Path) -> pd.DataFrame:
        table = self._read_files(path) if path.is_dir() else self._read(path, ["start_s", "end_s"])
        table = table.assign(rater=table.get("rater", _ONLY_RATER))
        keys = ["track", "rater", "start_s", "end_s"]
        values = [name for name in ("valence", "arousal") if name in table]
        ranges = dict.fromkeys(values, (-float("inf"), float("inf")))
        table = validate(table, path, filled=keys, ranges=ranges | dict.fromkeys(keys[2:], _TIME))
        backwards = table["end_s"] < table["start_s"]
        if backwards.any():
            raise cell_error(path, backwards.idxmax(), "end_s", "the segment ends before it starts")
        table = without_repeats(table, keys, values, path, average=self._average)
        return table.filter([*keys, "label", *values]).sort_values(keys)

    @property
    def _average(self) -> bool:
        return self._settings.repeats == "average"

    def _read(self, path: Path, columns: Collection[str]) -> pd.DataFrame:
        scales = ["valence", "arousal", *self._settings.scales, *self._settings.curve_scales]
        aliases = ALIASES | {name: name for name in [*scales, *_COUNTED]}
        table = read_table(path, required=["track", *columns], aliases=aliases)
        table = validate(table, path, filled=["track"])
        return self._listed(table, lambda line: f"{path}, line {line}")

    def _read_files(self, folder: Path) -> pd.DataFrame:
        table = read_segment_files(folder, only_rater=_ONLY_RATER)
        return self._listed(table, table["file"].get)

    def _listed(self, table: pd.DataFrame, place: Callable[[int], str]) -> pd.DataFrame:
        """Spell each track and rater as the corpus does. `place` says where a row came from."""
        tracks = table["track"].map(match_ids(table["track"].unique(), self._known)).astype("str")
        summary = tracks.isna() & table["track"].str.lower().str.rstrip(":").isin(_SUMMARIES)
        if summary.any():
            logger.warning("%s: left out a row that sums up the others", place(summary.idxmax()))
            table, tracks = table[~summary], tracks[~summary]
        if self._listing and tracks.hasnans:
            row = tracks.isna().idxmax()
            raise DataError(
                f"{place(row)}: {table['track'][row]!r} is not listed in {self._listing.name}"
            )
        if "rater" in table:
            table = table.assign(rater=self._first_spellings(table["rater"], place))
        return table.assign(track=tracks.fillna(table["track"]))

    def _first_spellings(self, raters: pd.Series, place: Callable[[int], str]) -> pd.Series:
        others: dict[str, str] = {}
        for row, name in raters.dropna().drop_duplicates().items():
            if (first := self._raters.setdefault(loose_id(name), name)) != name:
                if not others:
                    logger.warning("%s: the rater %r is taken to be %r", place(row), name, first)
                others[name] = first
        return raters.replace(others) if others else raters

    def _inferred(self, table: pd.DataFrame, path: Path, setting: str) -> Scales:
        ignore = {*TEXT_COLUMNS, "time_s", *self._settings.listener_columns}
        rated = rated_columns(table, ignore, path)
        if rated.empty:
            raise DataError(f"{path} has no column of ratings; it has {', '.join(table)}")
        return infer_scales(rated, path, key=f"{self._key}.{setting}")

    def _rated(
        self, table: pd.DataFrame, path: Path, scales: Scales, time: dict[str, tuple[int, int]]
    ) -> pd.DataFrame:
        keys = [name for name in ("track", "rater", *time) if name in table]
        table = validate(table, path, filled=keys, ranges={**scales, **time})
        table = without_blanks(table, scales, path)
        _warn_of_unrated_scales(table, scales, path)
        if "rater" not in table:  # Equal rows may then come from different people.
            return table
        return without_repeats(table, keys, scales, path, average=self._average)


def _warn_of_unrated_scales(table: pd.DataFrame, scales: Scales, path: Path) -> None:
    unrated = table.groupby("track")[list(scales)].count().eq(0)
    for scale in unrated.columns[unrated.any()]:
        logger.warning(
            "%s: %d of %d tracks have no rating of %s, such as %r. They are left out on every "
            "scale, unless the corpus's declared scales omit that one",
            *(path, unrated[scale].sum(), len(unrated), scale, unrated[scale].idxmax()),
        )
