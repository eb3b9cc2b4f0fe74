"""The listener columns of a ratings table, in the forms that the tests need.

Each function returns a value per session, missing where the listener or the corpus gave none.
"""

import re

import numpy as np
import pandas as pd

from affetto.annotations.study import Study
from affetto.errors import DataError

MAX_CATEGORIES = 12
_FLAGS = {"1": 1, "0": 0, "yes": 1, "no": 0, "true": 1, "false": 0}
_SEPARATORS = r"\s*[|;,]\s*"


def numbers(ratings: pd.DataFrame, column: str) -> pd.Series:
    """An answer that is not a number, such as "rather not say", counts as no answer."""
    return pd.to_numeric(_column(ratings, column), errors="coerce").astype(float)


def words(table: pd.DataFrame, column: str) -> pd.Series:
    """Trimmed text in lower case."""
    values = _column(table, column)
    if pd.api.types.is_numeric_dtype(values):
        values = values.astype(float).map("{:g}".format, na_action="ignore")
    return values.astype("str").str.strip().str.lower().replace("", np.nan)


def listed(table: pd.DataFrame, column: str) -> pd.Series:
    """The entries of lists such as `rock;pop`, each under the index of its row."""
    entries = words(table, column).str.split(_SEPARATORS, regex=True).explode().dropna()
    return entries[entries != ""].astype("str")


def levels(ratings: pd.DataFrame, column: str) -> pd.Series:
    """Categories, or numbers where there are more than twelve different ones."""
    if numbers(ratings, column).nunique() > MAX_CATEGORIES:
        return numbers(ratings, column)
    return _commonest(words(ratings, column), MAX_CATEGORIES)


def genre(study: Study, *, most: int = 8, min_tracks: int = 3) -> pd.Series:
    """The track's genre, if it is one of the commonest."""
    genres = words(study.corpus.tracks.set_index("track"), "genre")
    genres = genres.where(genres.map(genres.value_counts()) >= min_tracks)
    return study.ratings["track"].map(_commonest(genres, most)).astype("str")


def most_rated(study: Study, *, per_genre: int) -> pd.Series:
    """Whether the track is among the most rated of its genre, like the thesis's subset A."""
    tracks = study.ratings["track"]
    counts = tracks.groupby([genre(study).fillna(""), tracks], sort=False).size()
    place = counts.groupby(level=0).rank(method="first", ascending=False)
    return tracks.isin(place.index[place <= per_genre].get_level_values(1))


def liking(ratings: pd.DataFrame) -> pd.Series:
    """The column `liking`, or else 1 for `liked`, -1 for `disliked` and 0 for neither."""
    if "liking" in ratings:
        return numbers(ratings, "liking")
    return flag(ratings, "liked").sub(flag(ratings, "disliked"), fill_value=0)


def disliked(ratings: pd.DataFrame) -> pd.Series:
    return flag(ratings, "disliked") == 1


def hour(ratings: pd.DataFrame) -> pd.Series:
    """The whole hour of `time_of_day`, which is in hours or a clock time such as 21:30."""
    leading = words(ratings, "time_of_day").str.extract(r"^(\d{1,2})(?:[.:,][\d:.]*)?$")[0]
    hours = pd.to_numeric(leading).astype(float)
    return hours.where(hours <= 24) % 24


def prefers_genre(study: Study) -> pd.Series:
    """1 where the track's genre is among the listener's `preferred_genres`, and otherwise 0."""
    named = listed(study.ratings, "preferred_genres")
    match = named == genre(study).reindex(named.index)
    return match.groupby(level=0).any().astype(float).reindex(study.ratings.index)


def ticks_by_position(ratings: pd.DataFrame, boxes: list[str]) -> np.ndarray:
    """How often the button at each position was ticked. `button_order` lists the boxes."""
    orders = words(ratings, "button_order")
    counts = np.zeros(len(boxes), int)
    for order, ticks in ratings[boxes].groupby(orders).sum().iterrows():
        names = [name.replace(" ", "_") for name in re.split(_SEPARATORS, order)]
        if sorted(names) != sorted(boxes):
            raise DataError(f"button_order {order!r} must name each of {', '.join(boxes)} once")
        counts += ticks[names].to_numpy(int)
    return counts


def flag(ratings: pd.DataFrame, column: str) -> pd.Series:
    """A yes-or-no column as 1 or 0."""
    answers = words(ratings, column)
    unknown = answers.dropna()[~answers.dropna().isin(_FLAGS)]
    if len(unknown):
        raise DataError(
            f"the ratings' column {column} has {unknown.iloc[0]!r}; use {', '.join(_FLAGS)}"
        )
    return answers.map(_FLAGS).astype(float)


def _column(table: pd.DataFrame, column: str) -> pd.Series:
    return table[column] if column in table else pd.Series(np.nan, table.index)


def _commonest(values: pd.Series, most: int) -> pd.Series:
    return values.where(values.isin(values.value_counts().index[:most]))
