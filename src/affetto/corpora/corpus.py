"""The tables that every reader turns its files into."""

from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd


@dataclass(frozen=True)
class Corpus:
    """Rated music. Ids are text, and a table that the corpus lacks is None.

    tracks: `track`, `group` (what a fold must keep together), `audio` (an absolute path, or
        missing), and any of `artist, title, genre, split, feature_file`.
    ratings: `track`, optional `rater`, a column per scale, optional listener columns.
    curves: `track, rater, time_s`, a column per curve scale.
    segments: `track, rater, start_s, end_s`, optional `label, valence, arousal`.
    features: precomputed features per clip, indexed by track.
    """

    FORMAT_VERSION: ClassVar[int] = 1

    name: str
    tracks: pd.DataFrame
    ratings: pd.DataFrame | None = None
    curves: pd.DataFrame | None = None
    segments: pd.DataFrame | None = None
    features: pd.DataFrame | None = None
    scales: dict[str, tuple[float, float]] = field(default_factory=dict)
    curve_scales: dict[str, tuple[float, float]] = field(default_factory=dict)
    grouped_by: str = "artist"
    credit: str = ""
    caveat: str = ""
    """Shown beside every figure: that the audio is synthetic or rendered, for example."""
