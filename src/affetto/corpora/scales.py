"""Which columns of a user's table are rated scales, and what their ends are."""

import logging
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from affetto.corpora.cells import as_numbers, looks_numeric
from affetto.corpora.schemas import Scales
from affetto.errors import DataError

logger = logging.getLogger(__name__)

LISTENER_COLUMNS = frozenset(
    {"liked", "disliked", "liking", "familiarity", "familiar", "confidence", "mood", "mood_word"}
    | {"age", "gender", "mother_tongue", "language_proficiency", "genre_preference"}
    | {"musical_training", "time_of_day", "hour", "timestamp", "date", "session", "order", "trial"}
    | {"english", "preferred_genres", "button_order"}
    | {"listened_s", "duration_s", "comment", "comments", "note", "notes"}
)
"""Columns that describe the listener or the session, and are not taken for rated scales."""

_LISTENER_PREFIXES = ("confidence_", "mood_", "feedback_", "lowest_", "highest_")
_USUAL = [(0, 1), (-1, 1), (1, 5), (1, 7), (1, 9), (1, 10), (0, 10), (0, 100), (-100, 100)]
_USUAL += [(0, 4), (0, 5), (0, 6), (-2, 2), (-3, 3), (-4, 4), (-5, 5), (-10, 10), (-50, 50)]
# With fewer values than this, the highest seen says little about the highest allowed.
_ENOUGH_VALUES = 50


def rated_columns(table: pd.DataFrame, ignore: Collection[str], path: Path) -> pd.DataFrame:
    """The columns of numbers that are not in `ignore`, and do not describe the listener."""
    asides = [name for name in table if name.startswith(_LISTENER_PREFIXES)]
    return numeric_columns(table, {*ignore, *LISTENER_COLUMNS, *asides}, path)


def numeric_columns(table: pd.DataFrame, ignore: Collection[str], path: Path) -> pd.DataFrame:
    """The columns outside `ignore` that hold mostly numbers. A stray word in one is an error."""
    table = table.drop(columns=list(ignore), errors="ignore").dropna(axis=1, how="all")
    for name in table.select_dtypes(exclude="number"):
        if name in ("valence", "arousal") or looks_numeric(table[name]):
            table[name] = as_numbers(table[name], path)
    return table.select_dtypes("number")


def infer_scales(rated: pd.DataFrame, path: Path, *, key: str) -> Scales:
    """Each column's ends, where its values leave no doubt. `key` is the setting that gives them."""
    shown = {str(name): _shown_ends(values) for name, values in rated.items()}
    scales = {}
    for name, ends in shown.items():
        low, high = rated[name].min(), rated[name].max()
        # Valence and arousal are rated on one scale, so either may show the ends of both.
        twin = shown.get({"valence": "arousal", "arousal": "valence"}.get(name, ""))
        if not ends and twin and twin[0] <= low < sum(twin) / 2 < high <= twin[1]:
            ends = twin
        if not ends:
            fitting = [list(usual) for usual in _USUAL if usual[0] <= low and high <= usual[1]]
            raise DataError(
                f"{path}, column {name}: its values run from {low:g} to {high:g}, which does not "
                f"show the ends of the scale. Declare each rated scale under {key}, such as "
                f"{{{name}: {fitting[0] if fitting else '[low, high]'}}}"
            )
        scales[name] = ends
        logger.info("%s: %s is taken to run from %g to %g", path.name, name, *ends)
    return scales


def _shown_ends(values: pd.Series) -> tuple[float, float] | None:
    low, high = float(values.min()), float(values.max())
    if low < 0:  # A scale that goes negative is symmetric, so either end shows the other.
        reach = max(-low, high)
        low, high = (-1.0, 1.0) if 0.5 < reach <= 1 else (-reach, reach)
    enough = values.count() >= _ENOUGH_VALUES or (low, high) in ((-1, 1), (1, 9))
    return (low, high) if enough and (low, high) in _USUAL else None
