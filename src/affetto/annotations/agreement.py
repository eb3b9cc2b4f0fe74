"""Agreement between raters.

Functions of `values` take an array (..., raters, items) with NaN for a missing rating, and
return (...). For curves the items are times. Those that need a full table use `complete`.
A statistic is NaN only where fewer than two raters or items are left, and reports count those
tracks. Raters who never vary agree on nothing, which gives 0.
"""

from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from affetto.annotations import masked
from affetto.annotations.masked import ratio


def complete(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Blank the raters with under half the fullest rater's items, then the items with a gap.

    Also returns the numbers of raters and of items that are left.
    """
    present = ~np.isnan(values)
    rated = present.sum(-1, keepdims=True)
    raters = (2 * rated >= rated.max(-2, keepdims=True)) & (rated > 0)
    items = (present | ~raters).all(-2, keepdims=True)
    return np.where(raters & items, values, np.nan), raters.sum((-2, -1)), items.sum((-2, -1))


def cronbach_alpha(values: np.ndarray, *, standardised: bool = False) -> np.ndarray:
    """The reliability of the raters' mean, whatever their offsets. It can be negative.

    Standardised (thesis Eq. 2.1), it is over the raters who vary: a flat one has no correlation.
    """
    table, raters, items = complete(values)
    enough = (raters > 1) & (items > 1)
    deviations = masked.filled(masked.centred(table))
    squares = np.vecdot(deviations, deviations)
    if standardised:
        varies = squares > masked.FLAT
        deviations = deviations * ratio(varies, np.sqrt(squares), 0.0)[..., None]
        squares, raters = varies, varies.sum(-1)
    total = deviations.sum(-2)
    unshared = ratio(squares.sum(-1), np.vecdot(total, total), 1.0)
    return np.where(enough, ratio(raters, raters - 1, 0.0) * (1 - unshared), np.nan)


def icc(
    values: np.ndarray,
    *,
    model: Literal["oneway", "agreement", "consistency"] = "agreement",
    average: bool = False,
) -> np.ndarray:
    """Shrout and Fleiss's ICC(1), ICC(2) or ICC(3), of one rater or of their `average`."""
    table, k, n = complete(values)
    grand = masked.mean(masked.mean(table))[..., None]
    between = k * np.nansum((masked.mean(table, -2) - grand) ** 2, -1)
    of_raters = n * np.nansum((masked.mean(table) - grand) ** 2, -1)
    within = np.nansum(masked.centred(table, -2) ** 2, (-2, -1))
    items = ratio(between, n - 1)
    error = ratio(within, n * (k - 1))
    if model != "oneway":
        error = ratio(within - of_raters, (n - 1) * (k - 1))
    offsets = ratio(ratio(of_raters, k - 1) - error, n) if model == "agreement" else 0
    total = items + offsets if average else items + (k - 1) * error + k * offsets
    return np.where((k > 1) & (n > 1), ratio(items - error, total, 0.0), np.nan)


def oneway_icc(ratings: pd.Series, items: pd.Series) -> tuple[float, float]:
    """ICC(1) of one rater and of an item's mean, where each item has its own number of raters."""
    groups = ratings.groupby(items).agg(["count", "mean", "var"]).query("count > 0")
    n, total = groups["count"], groups["count"].sum()
    if len(n) < 2 or total == len(n):
        return np.nan, np.nan
    between = (n * (groups["mean"] - ratings.mean()) ** 2).sum() / (len(n) - 1)
    within = ((n - 1) * groups["var"]).sum() / (total - len(n))
    size = (total - (n**2).sum() / total) / (len(n) - 1)
    single = ratio(between - within, between + (size - 1) * within, 0.0)
    return float(single), float(ratio(between - within, between, 0.0))


def per_track_icc(answers: pd.DataFrame, tracks: pd.Series) -> pd.Series:
    """Per track, ICC(1) of its sessions' profiles over the scales (thesis 2.7.5)."""
    rows = pd.Series(tracks.groupby(tracks, sort=False).indices, dtype=object)
    values, result = answers.to_numpy(float), pd.Series(np.nan, rows.index)
    for _, alike in rows.groupby(rows.map(len)):
        result[alike.index] = icc(values[np.stack(alike)], model="oneway")
    return result


def crossed(ratings: pd.DataFrame, scale: str) -> np.ndarray | None:
    """The table (raters, tracks), if the same raters all rated at least half of the tracks."""
    if "rater" not in ratings:
        return None
    rated = ratings.dropna(subset=["rater", scale])
    tracks = rated["track"].nunique()
    if not 0 < rated["rater"].nunique() * tracks <= 2 * len(rated):
        return None
    table = rated.pivot_table(scale, "rater", "track").to_numpy()
    _, raters, items = complete(table)
    return table if raters > 1 and items >= max(2, tracks / 2) else None


def kendall_w(values: np.ndarray) -> np.ndarray:
    """Kendall's coefficient of concordance, corrected for ties."""
    table, raters, items = complete(values)
    # Missing items rank last, so they leave the others' ranks alone.
    ranks = stats.rankdata(np.where(np.isnan(table), np.inf, table.round(9)), axis=-1)
    deviations = np.where(np.isnan(table), 0, ranks - (items[..., None, None] + 1) / 2)
    total = deviations.sum(-2)
    w = ratio(np.vecdot(total, total), raters * np.square(deviations).sum((-2, -1)), 0.0)
    return np.where((raters > 1) & (items > 1), w, np.nan)


def kendall_p(values: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The p-value of Kendall's `w` by Friedman's test, which takes the items as independent."""
    _, raters, items = complete(values)
    return stats.chi2.sf(raters * (items - 1) * w, items - 1)


def krippendorff_alpha(
    ratings: np.ndarray, items: np.ndarray, *, level: Literal["interval", "ordinal"] = "interval"
) -> float:
    """Krippendorff's alpha of ratings, each with the item that it rates; both are (ratings,)."""
    rated = ~np.isnan(ratings)
    codes = pd.factorize(items[rated])[0]
    paired = np.bincount(codes)[codes] > 1
    values, codes = ratings[rated][paired], codes[paired]
    if level == "ordinal":
        # The ordinal distance is the distance between mid-ranks.
        values = stats.rankdata(values)
    if not len(values):
        return np.nan
    size = np.bincount(codes)[codes]
    deviations = values - np.bincount(codes, values)[codes] / size
    observed = np.mean(deviations**2 * size / (size - 1))
    return float(1 - ratio(observed, values.var(ddof=1), 1.0))


def fleiss_kappa(choices: pd.DataFrame, tracks: pd.Series) -> pd.Series:
    """Per track, Fleiss' kappa over tick boxes, each ticked (1) or not (0): thesis Eq. 3.1-3.3.

    Sessions that leave a box unanswered are not counted.
    """
    answered = choices.notna().all(axis=1)
    sessions = choices[answered].groupby(tracks[answered], sort=False)
    ticks = sessions.sum()
    yes, n = ticks.to_numpy(float), sessions.size().to_numpy()[:, None]
    observed = ratio(yes * (yes - 1) + (n - yes) * (n - yes - 1), n * (n - 1)).mean(1)
    share = (yes / n).mean(1)
    chance = share**2 + (1 - share) ** 2
    kappa = np.where(n[:, 0] > 1, ratio(observed - chance, 1 - chance, 0.0), np.nan)
    return pd.Series(kappa.round(12), ticks.index).reindex(tracks.unique())
