"""One value per track from raters who differ in bias, scale and noise.

The model is `rating = centre + bias[rater] + scale[rater] * (level[track] - centre) + noise`,
with a noise variance per rater. A rater's parameters are drawn towards those of the average
rater, so a few ratings change little. Levels are not drawn towards the centre: labels keep their
range, and raters who were given different music are not taken for biased.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from affetto.annotations.masked import FLAT, ratio

_ROUNDS = 25
# How many ratings the assumption of an average rater is worth.
_PRIOR_BIAS = 5
_PRIOR_SCALE = 30
_PRIOR_NOISE = 10
_SCALES = (0.2, 3.0)


@dataclass(frozen=True)
class Levels:
    """level, error: (tracks,), NaN for a track without ratings. The rest: (raters,)."""

    level: np.ndarray
    error: np.ndarray
    bias: np.ndarray
    scale: np.ndarray
    noise: np.ndarray


def fit_levels(
    ratings: np.ndarray, track: np.ndarray, rater: np.ndarray, *, tracks: int, raters: int
) -> Levels:
    """Fit by alternating weighted least squares. `track` and `rater` are each rating's codes."""
    rated = ~np.isnan(ratings)
    track, rater, centre = track[rated], rater[rated], ratings[rated].mean()
    # Standard units make the fit the same on any scale.
    unit = max(ratings[rated].std(), FLAT**0.5)
    y = (ratings[rated] - centre) / unit

    def by_track(values: np.ndarray) -> np.ndarray:
        return np.bincount(track, values, tracks)

    def by_rater(values: np.ndarray) -> np.ndarray:
        return np.bincount(rater, values, raters)

    panel_size = by_track(np.ones_like(y))
    shared = panel_size[track] > 1
    # One rating cannot tell a rater's habits from their view of that track.
    telling = shared & (by_rater(shared)[rater] > 1)
    done = by_rater(telling)
    circle = circles(track, rater, tracks, raters)

    def usual(values: np.ndarray) -> np.ndarray:
        """For each rater, the mean over the ratings of their circle."""
        totals = np.bincount(circle[rater], values[rater], circle.max() + 1)
        return ratio(totals, np.bincount(circle[rater], minlength=len(totals)), 1.0)[circle]

    bias, scale, variance = np.zeros(raters), np.ones(raters), np.ones(raters)
    for _ in range(_ROUNDS):
        gain, answer = scale[rater], y - bias[rater]
        weight, vote = gain**2 / variance[rater], gain * answer / variance[rater]
        precision, votes = by_track(weight), by_track(vote)
        level = ratio(votes, precision)
        own, doubt = level[track], 1 / precision[track]
        residual = answer - gain * own
        squares = residual**2 + gain**2 * doubt
        pooled = max(squares[shared].sum() / max(shared.sum(), 1), 1e-9)
        variance = (by_rater(telling * squares) + _PRIOR_NOISE * pooled) / (done + _PRIOR_NOISE)
        bias = by_rater(telling * (y - gain * own)) / (done + _PRIOR_BIAS)
        bias -= usual(bias)
        # Against the others' level, so that a rater's own noise cannot raise their scale.
        others = ratio(votes[track] - vote, precision[track] - weight, 0.0) * telling
        signal = np.maximum(by_rater(others * own - telling * doubt), 0)
        prior = _PRIOR_SCALE * pooled
        scale = ((by_rater(others * answer) + prior) / (signal + prior)).clip(*_SCALES)
        scale /= usual(scale)
    surprise = by_track(residual**2 / variance[rater])
    discord = (surprise + _PRIOR_NOISE) / (panel_size - 1 + _PRIOR_NOISE)
    error = unit * np.sqrt(ratio(discord, precision))
    return Levels(centre + unit * level, error, unit * bias, scale, unit * np.sqrt(variance))


def fit_ratings(ratings: pd.DataFrame, scale: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For a ratings table: `level, error` by track, and `tracks, bias, scale, noise` by rater."""
    track, tracks = pd.factorize(ratings["track"])
    rater, raters = pd.factorize(rater_ids(ratings))
    values = ratings[scale].to_numpy(float)
    fit = fit_levels(values, track, rater, tracks=len(tracks), raters=len(raters))
    done = np.bincount(rater, ~np.isnan(values)).astype(int)
    effects = {"tracks": done, "bias": fit.bias, "scale": fit.scale, "noise": fit.noise}
    return (
        pd.DataFrame({"level": fit.level, "error": fit.error}, tracks),
        pd.DataFrame(effects, raters.rename("rater")),
    )


def rater_ids(ratings: pd.DataFrame) -> pd.Series:
    """Who gave each row. Where that is unknown, each session is a rater of its own."""
    sessions = pd.Series(ratings.index, ratings.index).map("session {}".format)
    return ratings["rater"].fillna(sessions) if "rater" in ratings else sessions


def circles(track: np.ndarray, rater: np.ndarray, tracks: int, raters: int) -> np.ndarray:
    """Number the groups of raters who are linked by tracks. Only those can be compared."""
    links = coo_array((np.ones(len(track)), (rater, raters + track)), shape=(raters + tracks,) * 2)
    return connected_components(links, directed=False)[1][:raters]
