"""Anyone's own predictions or features: a table with `track`, `time_s` and columns of numbers."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from affetto.corpora.cells import cell_error
from affetto.corpora.feature_table import NOT_FEATURES, refuse_labels
from affetto.corpora.scales import numeric_columns
from affetto.corpora.tables import ALIASES, read_table
from affetto.corpora.tracks import match_ids
from affetto.errors import DataError
from affetto.features.timeline import STEP_S

_KEYS = ["track", "time_s"]
# Larger values overflow when they are squared in single precision.
_LARGEST = 1e18


def read_predictions(path: Path, truth: pd.DataFrame) -> pd.DataFrame:
    """`truth`, which has `track, time_s, target`, with the file's `prediction` for each row.

    The file has a column per target. Rows that are not asked for are ignored.
    """
    table = _read(path, truth["track"], list(truth["target"].unique()))
    given = table.melt(_KEYS, var_name="target", value_name="prediction")
    scored = _to_milliseconds(truth[[*_KEYS, "target"]]).merge(given, how="left")
    _refuse_gaps(path, scored, scored["prediction"].isna())
    return truth.assign(prediction=scored["prediction"].to_numpy())


def read_features(path: Path, needed: pd.DataFrame) -> tuple[list[str], dict[str, np.ndarray]]:
    """The features' names, and each track's values every half second, shaped (steps, features).

    The file must have a full row for every `track, time_s` of `needed`, and no column named like
    a `target`. Any other step takes the nearest row.
    """
    table = _read(path, needed["track"]).dropna()
    refuse_labels(table, needed["target"].unique(), path)
    found = _to_milliseconds(needed[_KEYS]).merge(table[_KEYS].assign(found=1), how="left")
    _refuse_gaps(path, found, found["found"].isna())
    names = list(table.columns.drop(_KEYS))
    ends = needed.groupby("track")["time_s"].max()
    values = {}
    for track, rows in table.groupby("track"):
        given = rows.sort_values("time_s")
        times = np.arange(1, int(ends[track] / STEP_S) + 2) * STEP_S
        nearest = np.rint(np.interp(times, given["time_s"], np.arange(len(given)))).astype(int)
        values[str(track)] = given[names].to_numpy(np.float32)[nearest]
    return names, values


def _read(path: Path, tracks: pd.Series, columns: Sequence[str] = ()) -> pd.DataFrame:
    """The keys and `columns`, or all columns of numbers, with ids spelt as in `tracks`."""
    numeric = ["time_s", *columns]
    table = read_table(
        path.expanduser(), required=[*_KEYS, *columns], numbers=numeric, aliases=ALIASES
    )
    numbers = table[numeric] if columns else numeric_columns(table, NOT_FEATURES, path)
    if numbers.columns.difference(["time_s"]).empty:
        raise DataError(f"{path} has no numbers besides track and time_s")
    numbers = numbers.assign(time_s=table["time_s"])
    for line, column in np.argwhere(numbers.abs().to_numpy() > _LARGEST)[:1]:
        raise cell_error(path, numbers.index[line], numbers.columns[column], "it is too large")
    names = table["track"].map(_spellings(table["track"].dropna().unique(), tracks)).astype("str")
    table = _to_milliseconds(numbers.assign(track=names)).dropna(subset=_KEYS)
    table = table.drop_duplicates()
    for line, row in table[table.duplicated(_KEYS)].head(1).iterrows():
        raise DataError(
            f"{path}, line {line}: track {row['track']} already has other values "
            f"at {row['time_s']:g} s"
        )
    return table


def _spellings(ids: Collection[str], tracks: pd.Series) -> dict[str, str]:
    """The track that each id stands for. Where the file has both 1 and 01, they are two tracks."""
    given = match_ids(ids, tracks.unique())
    exact = {name for name, track in given.items() if name == track}
    return {name: track for name, track in given.items() if name == track or track not in exact}


def _to_milliseconds(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(time_s=table["time_s"].astype(float).round(3))


def _refuse_gaps(path: Path, wanted: pd.DataFrame, missing: pd.Series) -> None:
    if not missing.any():
        return
    moments = missing.groupby([wanted["track"], wanted["time_s"]]).any()
    absent, lines = [], []
    for track, gaps in moments.groupby("track"):
        if gaps.all():
            absent.append(str(track))
        elif gaps.any():
            lines.append(f"Track {track} lacks values at {_stretches(gaps.droplevel('track'))} s")
    if absent:
        lines.insert(0, f"Tracks without any of their times ({len(absent)}): {', '.join(absent)}")
    raise DataError("\n  ".join([f"{path} is incomplete:", *lines]))


def _stretches(gaps: pd.Series) -> str:
    """The times that are marked, as in "15, 20 to 22.5"."""
    times = gaps.index.to_series()[gaps].groupby((~gaps).cumsum()[gaps]).agg(["min", "max"])
    spans = [f"{a:g}" if a == b else f"{a:g} to {b:g}" for a, b in times.to_numpy()]
    return ", ".join(spans[:12]) + (f" and {len(spans) - 12} more times" if spans[12:] else "")
