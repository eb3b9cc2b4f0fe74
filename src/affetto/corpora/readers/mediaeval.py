"""What DEAM and 1000 Songs share: their scales, their song lists and their wide curve files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from affetto.corpora.cells import as_numbers
from affetto.corpora.schemas import validate
from affetto.corpora.tables import column_name, read_table
from affetto.errors import DataError

SCALES = {"valence": (1.0, 9.0), "arousal": (1.0, 9.0)}
CURVE_SCALES = {"valence": (-1.0, 1.0), "arousal": (-1.0, 1.0)}

_SAMPLE = re.compile(r"sample_(\d+)ms")
_FIRST_SAMPLE = "sample_15000ms"
_IDS = ["workerid", "song_id"]


@dataclass(frozen=True)
class Wide:
    """A file with a curve per row. `ids` are the workers or songs, where it names them."""

    ids: list[str] | None
    times_ms: np.ndarray
    values: np.ndarray


def read_songs(path: Path, columns: Mapping[str, str]) -> pd.DataFrame:
    """A song list, with its `columns` renamed. One of them becomes `track`."""
    table = read_table(path, required=columns, text=columns, ragged=True)
    (key,) = (old for old, new in columns.items() if new == "track")
    table = validate(table, path, filled=[key], unique=[key])
    songs = table[list(columns)].rename(columns=columns)
    return songs.assign(recording="deam:" + songs["track"])


def read_static(path: Path, columns: Mapping[str, str]) -> pd.DataFrame:
    """Ratings of whole songs, with the file's `columns` renamed."""
    ranges = {old: SCALES[new] for old, new in columns.items() if new in SCALES}
    table = read_table(path, required=columns, text=set(columns) - set(ranges))
    table = validate(table, path, filled=columns, ranges=ranges)
    return table[list(columns)].rename(columns=columns)


def read_wide(path: Path) -> Wide:
    """Read a file of curves, which may end early."""
    try:
        return _read_as_published(path)
    except (OSError, ValueError):  # The general reader copes with it, or says what is wrong.
        table = read_table(
            path, required=[_FIRST_SAMPLE], text=_IDS, aliases={"worker_id": "workerid"}
        )
    samples = [name for name in table if _SAMPLE.fullmatch(name)]
    values = np.column_stack([as_numbers(table[name], path) for name in samples])
    faulty = [samples[at] for at in np.flatnonzero((abs(values) > 1).any(axis=0))]
    key = [name for name in _IDS if name in table][:1]
    validate(table, path, filled=key, ranges=dict.fromkeys(faulty, (-1, 1)))
    return Wide(table[key[0]].tolist() if key else None, _times_ms(",".join(samples)), values)


def _read_as_published(path: Path) -> Wide:
    """Avoids a DataFrame per file, which counts with DEAM's 3,604 files."""
    header, *lines = path.read_text(encoding="utf-8-sig").splitlines()
    ids = None
    if column_name(header.partition(",")[0]) in _IDS:
        header = header.partition(",")[2]
        ids, _, lines = map(list, zip(*(line.partition(",") for line in lines), strict=True))
    times = _times_ms(header)
    if not lines or not all(lines) or (ids and not all(map(str.isalnum, ids))):
        raise ValueError
    rows = [line.rstrip(",") for line in lines]
    padded = [row + ",nan" * (len(times) - row.count(",") - 1) for row in rows]
    values = np.loadtxt(padded, delimiter=",", ndmin=2, comments=None)
    if values.shape[1] != len(times) or (abs(values) > 1).any():
        raise ValueError
    return Wide(ids, times, values)


@cache
def _times_ms(header: str) -> np.ndarray:
    samples = [_SAMPLE.fullmatch(column_name(cell)) for cell in header.split(",")]
    if not all(samples):
        raise ValueError
    return np.array([int(sample[1]) for sample in samples if sample])


def read_mean_curves(paths: Mapping[str, Path]) -> pd.DataFrame:
    """The curves of files that hold a row per song, as those of one rater named `mean`."""
    parts = {}
    for scale, path in paths.items():
        wide = read_wide(path)
        if wide.ids is None or len(set(wide.ids)) < len(wide.ids):
            raise DataError(f"{path} must have each song once, in a column song_id")
        parts[scale] = [([(song, "mean") for song in wide.ids], wide)]
    return long_curves(parts)


def long_curves(parts: Mapping[str, Sequence[tuple[list[tuple[str, str]], Wide]]]) -> pd.DataFrame:
    """`track, rater, time_s` and a column per scale, from each scale's files.

    Each file comes with the (track, rater) of its rows. Where only one scale has a value, the
    other has a gap.
    """
    numbers: dict[tuple[str, str], int] = {}
    places = {}
    for scale, files in parts.items():
        found = []
        for keys, wide in files:
            rows = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
            found.append(((rows[:, None] << 32) + wide.times_ms)[~np.isnan(wide.values)])
        places[scale] = np.concatenate(found)
    # The places come almost in order, which a stable sort exploits and `np.unique` does not.
    every = np.concatenate(list(places.values()))
    every.sort(kind="stable")
    every = every[np.r_[True, every[1:] != every[:-1]]]
    columns = {"time_s": every % (1 << 32) / 1000}
    for scale, files in parts.items():
        values = np.concatenate([wide.values[~np.isnan(wide.values)] for _, wide in files])
        columns[scale] = np.full(len(every), np.nan)
        columns[scale][np.searchsorted(every, places.pop(scale))] = values
    names = pd.DataFrame(list(numbers), columns=["track", "rater"], dtype="str")
    ids = {name: names[name].array.take(every >> 32) for name in names}
    return pd.DataFrame(ids | columns, copy=False)
