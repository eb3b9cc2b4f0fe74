"""Scores of the static task, on the pooled out-of-fold predictions."""

import numpy as np
import pandas as pd

from affetto.evaluation import metrics
from affetto.evaluation.scores import bootstrap_weights, with_interval
from affetto.evaluation.significance import p_of_gain

MEAN = "mean"
"""The target under which a metric's mean over all targets is listed."""

_METRICS = {
    "r": metrics.pearson,
    "r2": metrics.r2,
    "rmse": metrics.rmse,
    "mae": metrics.mae,
    "ccc": metrics.ccc,
}


def score(predictions: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """`target, metric, value, ci_low, ci_high` for one run's predictions.

    `coverage` is the share of labels inside their interval. `distance`, listed under the mean,
    is the mean Euclidean distance over all targets.
    """
    targets = list(predictions["target"].unique())
    wide = predictions.pivot(index=["track", "group"], columns="target")
    weights = bootstrap_weights(wide.index.get_level_values("group"), seed=seed)
    truth, guess, low, high = (
        wide[column][targets].to_numpy(float).T for column in ("truth", "prediction", "low", "high")
    )
    values = {
        name: [metric(*pair, weights) for pair in zip(truth, guess, strict=True)]
        for name, metric in _METRICS.items()
    }
    values["coverage"] = [
        metrics.weighted_mean(inside, weights) for inside in (low <= truth) & (truth <= high)
    ]
    rows = []
    for name, per_target in values.items():
        named = dict(zip(targets, per_target, strict=True))
        if len(targets) > 1:
            named.setdefault(MEAN, np.mean(per_target, axis=0))
        rows += [{"target": key, "metric": name, **with_interval(v)} for key, v in named.items()]
    if len(targets) > 1:
        distance = metrics.weighted_mean(np.linalg.norm(truth - guess, axis=0), weights)
        rows.append({"target": MEAN, "metric": "distance", **with_interval(distance)})
    return pd.DataFrame(rows)


def p_values_against(predictions: pd.DataFrame, baseline: pd.DataFrame) -> pd.Series:
    """Per target, and for the distance: one-sided Wilcoxon p that the errors are the smaller."""
    ours, theirs = (_absolute_errors(run) for run in (predictions, baseline))
    return (theirs - ours).dropna().apply(p_of_gain)


def _absolute_errors(predictions: pd.DataFrame) -> pd.DataFrame:
    errors = predictions.assign(error=(predictions["truth"] - predictions["prediction"]).abs())
    wide = errors.pivot(index="track", columns="target", values="error")
    return wide.assign(distance=np.linalg.norm(wide, axis=1))
