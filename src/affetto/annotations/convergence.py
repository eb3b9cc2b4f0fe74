"""Agreement over time, and how long raters need to find their place (thesis 4.4.3)."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from affetto.annotations import masked
from affetto.annotations.agreement import krippendorff_alpha
from affetto.annotations.panel import Panel, joined

LATEST_START_S = 5
_MIN_TRACKS = 5
_MIN_SECONDS = 15
_SETTLED = 0.9


def alpha_over_time(
    panel: Panel, tracks: Collection[str] | None = None, *, until_s: int = 60
) -> pd.Series:
    """By whole second, the interval Krippendorff's alpha with the songs as items.

    A second counts if five of the `tracks`, and half as many as at any second, have two raters.
    """
    chosen = panel.tracks.isin(panel.tracks if tracks is None else tracks)
    ratings: dict[float, list[np.ndarray]] = {}
    items: dict[float, list[np.ndarray]] = {}
    for stack in panel.stacks:
        seconds = np.flatnonzero((stack.time_s % 1 == 0) & (stack.time_s <= until_s))
        for column in seconds if chosen[stack.tracks].any() else []:
            values = stack.values[..., column]
            rows = chosen[stack.tracks] & (masked.count(values) > 1)
            ratings.setdefault(stack.time_s[column], []).append(values[rows])
            items.setdefault(stack.time_s[column], []).append(
                np.repeat(stack.tracks[rows], values.shape[1])
            )
    songs = {second: sum(map(len, parts)) for second, parts in ratings.items()}
    enough = max(_MIN_TRACKS, max(songs.values(), default=0) / 2)
    alpha = {
        second: krippendorff_alpha(joined(ratings[second]), joined(items[second]))
        for second in sorted(ratings)
        if songs[second] >= enough
    }
    return pd.Series(alpha, dtype=float).rename_axis("time_s")


def orientation_time(alpha: pd.Series) -> float | None:
    """The first second at which agreement reaches 90% of its median over the later half.

    None if the curves start after 5 s, last under 15 s, or never agree.
    """
    if len(alpha) < _MIN_SECONDS or alpha.index[0] > LATEST_START_S:
        return None
    plateau = alpha.iloc[len(alpha) // 2 :].median()
    if plateau <= 0:
        return None
    steady = alpha.rolling(3, center=True, min_periods=1).median()
    return float((steady >= _SETTLED * plateau).idxmax())
