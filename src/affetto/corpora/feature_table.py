"""A corpus's own table of features per clip, or of cues that musicians rated."""

import logging
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from affetto.corpora.cells import cell_error
from affetto.corpora.corpus import Corpus
from affetto.corpora.scales import numeric_columns
from affetto.corpora.schemas import validate, without_repeats
from affetto.corpora.tables import ALIASES, TEXT_COLUMNS, read_table
from affetto.corpora.tracks import match_ids
from affetto.errors import DataError

logger = logging.getLogger(__name__)

NOT_FEATURES = frozenset({*TEXT_COLUMNS, "time_s", "frameindex"})


def feature_name(column: str) -> str:
    """`family.feature`. Columns whose header names no family share one."""
    family, _, feature = column.partition(".")
    return column if feature and family.isalpha() else f"precomputed.{column}"


def refuse_labels(features: pd.DataFrame, scales: Collection[str], path: Path) -> None:
    if labels := [name for name in features if name in scales]:
        raise DataError(
            f"{path}, column {labels[0]}: a model would be given the scale that it is to predict. "
            "Remove the column or, if it measures something else, rename it"
        )


def read_feature_table(path: Path, corpus: Corpus) -> pd.DataFrame:
    """Finite features, indexed by those of the corpus's tracks that the file has.

    With a `rater` column, a track's features are the means over its raters.
    """
    table = validate(read_table(path, required=["track"], aliases=ALIASES), path, filled=["track"])
    values = numeric_columns(table, NOT_FEATURES, path)
    if values.empty:
        raise DataError(f"{path} has no column of numbers")
    refuse_labels(values, corpus.scales, path)
    tracks = table["track"].map(match_ids(table["track"].unique(), corpus.tracks["track"]))
    if tracks.isna().all():
        raise DataError(
            f"{path} has none of the corpus's tracks; its first is {table['track'].iloc[0]!r}"
        )
    logger.info("%s has features for %d of %d tracks", path, tracks.nunique(), len(corpus.tracks))
    rows = values.assign(track=tracks, rater=table.get("rater", "")).dropna(subset="track")
    rows = without_repeats(rows.fillna({"rater": ""}), ["track", "rater"], values, path)
    features = rows.drop(columns="rater").groupby("track", sort=False).mean()
    gaps = features.isna().stack()
    if gaps.any():
        track, column = gaps.idxmax()
        line = (rows["track"] == track).idxmax()
        raise cell_error(path, line, column, f"track {track} has no value, and a model needs one")
    return features.rename(columns=feature_name)
