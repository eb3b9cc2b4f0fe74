"""Scoring boundaries against a reference.

Boundaries are times in seconds. Each is matched at most once, by `mir_eval`'s matching. Those
within 3 s of either end of the track are left out, and scores are averaged over tracks. As in
`mir_eval`, a track scores 0 where the reference or the estimate is empty.
"""

import numpy as np
import pandas as pd
from mir_eval.util import f_measure, match_events

from affetto.evaluation.metrics import weighted_mean
from affetto.evaluation.scores import bootstrap_weights, with_interval
from affetto.evaluation.significance import p_of_gain
from affetto.segmentation.detector import inner

WINDOWS_S = {"3": 3.0, "05": 0.5}
METRICS = [f"{measure}{name}" for name in WINDOWS_S for measure in "fpr"]
CONSENSUS = "consensus"
# An end and the next start that differ by rounding alone are one boundary.
_SAME_S = 0.02


def boundaries_of(segments: pd.DataFrame) -> np.ndarray:
    """Where one rater's segments of one track start, or end before a gap."""
    ends = segments.end_s[segments.end_s < segments.end_s.max()]
    times = np.unique(np.concatenate([segments.start_s, ends]))
    return times[np.diff(times, prepend=-np.inf) > _SAME_S]


def retrieval(
    reference: np.ndarray, estimate: np.ndarray, *, window_s: float
) -> tuple[float, float, float]:
    """F-measure, precision and recall."""
    if not (len(reference) and len(estimate)):
        return 0.0, 0.0, 0.0
    hits = len(match_events(reference, estimate, window_s))
    precision, recall = hits / len(estimate), hits / len(reference)
    return f_measure(precision, recall), precision, recall


def score_track(reference: np.ndarray, estimate: np.ndarray, duration_s: float) -> dict[str, float]:
    """Each of `METRICS` for one track."""
    pair = inner(reference, duration_s), inner(estimate, duration_s)
    values = [value for window in WINDOWS_S.values() for value in retrieval(*pair, window_s=window)]
    return dict(zip(METRICS, values, strict=True))


def align(raters: list[np.ndarray], *, window_s: float = 3.0) -> np.ndarray:
    """Group the raters' boundaries, nearest first, into a table shaped (groups, raters).

    A group spans at most `window_s` and has one time per rater, or NaN.
    """
    times = np.concatenate(raters)
    order = np.argsort(times)
    owners = np.repeat(np.arange(len(raters)), [len(marks) for marks in raters])
    table = np.full((len(times), len(raters)), np.nan)
    table[np.arange(len(times)), owners[order]] = times[order]
    while len(table) > 1:
        spread = np.nanmax(table[1:], axis=1) - np.nanmin(table[:-1], axis=1)
        spread[(np.isfinite(table[1:]) & np.isfinite(table[:-1])).any(axis=1)] = np.inf
        nearest = int(spread.argmin())
        if spread[nearest] > window_s:
            break
        table[nearest] = np.fmin(table[nearest], table[nearest + 1])
        table = np.delete(table, nearest + 1, axis=0)
    return table


def consensus(raters: list[np.ndarray], *, least: int = 2) -> np.ndarray:
    """The mean times of the boundaries that `least` raters mark within 3 s (thesis 5.4.4).

    A single rater's boundaries are their own consensus.
    """
    table = align(raters)
    return np.nanmean(table[np.isfinite(table).sum(axis=1) >= min(least, len(raters))], axis=1)


def references(
    segments: pd.DataFrame, rater: str = CONSENSUS, *, least: int = 2
) -> dict[str, np.ndarray]:
    """One rater's boundaries, or the consensus, for each track that has them."""
    chosen = segments if rater == CONSENSUS else segments[segments.rater == rater]
    return {
        str(track): consensus([boundaries_of(own) for _, own in rows.groupby("rater")], least=least)
        for track, rows in chosen.groupby("track")
    }


def score(predictions: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """For one model: each metric against each reference, averaged over tracks, with intervals."""
    rows = []
    for target, own in predictions.groupby("target", sort=False):
        scores = track_scores(own)
        weights = bootstrap_weights(own["group"], seed=seed)
        rows += [
            {"target": target, "metric": metric}
            | with_interval(weighted_mean(scores[metric].to_numpy(), weights))
            for metric in METRICS
        ]
    return pd.DataFrame(rows)


def track_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    scores = [score_track(r.truth, r.prediction, r.duration_s) for r in predictions.itertuples()]
    return pd.DataFrame(scores, index=predictions["track"])


def p_values_of_default(predictions: pd.DataFrame) -> pd.Series:
    """By model: one-sided Wilcoxon p that the default has the higher F at 3 s (thesis 6.6)."""
    default = predictions[predictions["default"]].iloc[0]
    main = predictions[predictions["target"] == default["target"]]
    f3 = pd.DataFrame({name: track_scores(own)["f3"] for name, own in main.groupby("model")})
    gains = f3.drop(columns=default["model"]).rsub(f3[default["model"]], axis=0)
    return gains.apply(p_of_gain)
