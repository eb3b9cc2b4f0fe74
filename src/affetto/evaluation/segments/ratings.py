"""The filter's model against the valence and arousal that annotators gave (thesis Table 6.3)."""

import numpy as np
import pandas as pd

from affetto.evaluation import metrics
from affetto.segmentation.emotion import SCALES, Emotion

_FEWEST_SEGMENTS = 3


def predict_rated(segments: pd.DataFrame, emotion: Emotion) -> pd.DataFrame:
    """`track, rater, scale, truth, prediction` for the rated `segments` of one track."""
    predicted = emotion(segments[["start_s", "end_s"]].to_numpy(float))
    truths = segments.reindex(columns=SCALES).astype(float)
    parts = [
        segments[["track", "rater"]].assign(scale=scale, truth=truths[scale], prediction=values)
        for scale, values in zip(SCALES, predicted.T, strict=True)
    ]
    return pd.concat(parts, ignore_index=True).dropna()


def score_rated(rated: pd.DataFrame, ends: tuple[float, float] | None) -> pd.DataFrame:
    """For each scale and rater: r and its square, and with the scale's `ends` RMSE and CCC too."""
    rows = []
    for (scale, rater), own in rated.groupby(["scale", "rater"]):
        if len(own) < _FEWEST_SEGMENTS:
            continue
        truth, guess = own[["truth", "prediction"]].to_numpy(float).T
        r = float(metrics.pearson(truth, guess))
        row = {"scale": scale, "rater": rater, "segments": len(own), "r": r, "r squared": r**2}
        if ends:
            guess = np.interp(guess, (-1, 1), ends)
            row["rmse"] = float(metrics.rmse(truth, guess))
            row["ccc"] = float(metrics.ccc(truth, guess))
        rows.append(row)
    return pd.DataFrame(rows)
