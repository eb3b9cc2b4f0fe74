"""Scores of curves (thesis 4.5.4, and section 4 of the 1000 Songs paper).

Each is computed per song and then averaged, so songs count alike. `pooled_*` scores take all steps
together instead. A correlation is 0 where either curve is flat. `distance` is the mean absolute
error, and for the target `both` the mean Euclidean distance on the valence-arousal plane.
"""

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from affetto.evaluation import metrics
from affetto.evaluation.scores import bootstrap_weights, with_interval

METRICS = ["ccc", "r", "rmse", "tau", "distance"]
ERRORS = {"rmse", "distance"}
"""The metrics for which lower is better."""

_POOLED = {"pooled_ccc": metrics.ccc, "pooled_r": metrics.pearson, "pooled_rmse": metrics.rmse}
_MOMENTS = ["truth_mean", "truth_sd", "prediction_mean", "prediction_sd"]


def score_songs(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row per track and target, from `track, group, time_s, target, truth, prediction`."""
    truths, guesses = (predictions[name].to_numpy(float) for name in ("truth", "prediction"))
    songs = predictions.groupby(["target", "track", "group"], sort=False).indices
    rows = [(*key, len(at), *_score_song(truths[at], guesses[at])) for key, at in songs.items()]
    scores = pd.DataFrame(rows, columns=["target", "track", "group", "steps", *METRICS, *_MOMENTS])
    return pd.concat([scores, _on_the_plane(predictions)], ignore_index=True)


def summarise(songs: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """`target, metric, value, ci_low, ci_high` from `score_songs`, redrawing whole groups."""
    rows = []
    for target, part in songs.groupby("target", sort=False):
        weights = bootstrap_weights(part["group"], seed=seed)
        values = {
            metric: metrics.weighted_mean(part[metric].to_numpy(float), weights)
            for metric in METRICS
            if part[metric].notna().all()
        }
        if "r" in values:
            pooled = (*_stand_ins(part), np.repeat(weights * part["steps"].to_numpy(), 4, axis=1))
            values |= {name: metric(*pooled) for name, metric in _POOLED.items()}
        rows += [{"target": target, "metric": k, **with_interval(v)} for k, v in values.items()]
    return pd.DataFrame(rows)


def _score_song(truth: np.ndarray, guess: np.ndarray) -> list[float]:
    r = float(metrics.pearson(truth, guess))
    flat = min(np.ptp(truth), np.ptp(guess)) < 1e-7
    tau = 0.0 if flat else kendalltau(truth, guess).statistic
    scores = [metrics.ccc(truth, guess), r, metrics.rmse(truth, guess), tau]
    moments = [truth.mean(), truth.std(), guess.mean(), guess.std()]
    return [float(value) for value in (*scores, metrics.mae(truth, guess), *moments)]


def _on_the_plane(predictions: pd.DataFrame) -> pd.DataFrame:
    errors = predictions.assign(error=predictions["prediction"] - predictions["truth"])
    valence, arousal = (errors[errors["target"] == name] for name in ("valence", "arousal"))
    both = valence.merge(arousal, on=["track", "group", "time_s"])
    both["distance"] = np.hypot(both["error_x"], both["error_y"])
    songs = both.groupby(["track", "group"], sort=False)["distance"]
    return songs.agg(distance="mean", steps="size").reset_index().assign(target="both")


def _stand_ins(songs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Four points per song that have its means and covariances, which fix the pooled scores.

    Resampling these takes a hundredth of the memory that resampling every step would.
    """
    truth_mean, truth_sd, guess_mean, guess_sd, r = songs[[*_MOMENTS, "r"]].to_numpy().T[..., None]
    shared, own = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    guess = guess_mean + guess_sd * (r * shared + np.sqrt(np.maximum(1 - r**2, 0)) * own)
    return (truth_mean + truth_sd * shared).ravel(), guess.ravel()
