"""Scores of a release's out-of-fold predictions."""

import pandas as pd

from affetto.analysis.result import QUADRANTS
from affetto.evaluation.static.scoring import score
from affetto.models.common_scale import corpus_of


def score_release(predictions: pd.DataFrame, *, model: str, seed: int) -> pd.DataFrame:
    """Rows of `scores.csv`, with the protocols `pooled_<corpus>` and `cross_corpus_<corpus>`."""
    keys = [predictions["protocol"] + "_" + corpus_of(predictions["track"]), "model"]
    scores = pd.concat(
        score(rows, seed=seed).assign(task="static", protocol=protocol, features="cues", model=name)
        for (protocol, name), rows in predictions.groupby(keys, sort=False)
    )
    first = scores["protocol"] == scores["protocol"].iloc[0]
    return scores.assign(default=first & (scores["model"] == model)).reset_index(drop=True)


def quadrant_shares(predictions: pd.DataFrame, *, model: str) -> pd.DataFrame:
    """Per corpus and genre, the share of held-out tracks that is put in each quadrant."""
    rows = predictions[(predictions["protocol"] == "pooled") & (predictions["model"] == model)]
    signs = rows.pivot(index="track", columns="target", values=["prediction", "truth"]) >= 0
    found = [QUADRANTS[tuple(pair)] for pair in signs["prediction"][["valence", "arousal"]].values]
    shares = pd.get_dummies(pd.Categorical(found, list(QUADRANTS.values()))).set_axis(signs.index)
    shares["same_as_label"] = (signs["prediction"] == signs["truth"]).all(axis=1)
    genres = rows.groupby("track")["genre"].first().fillna("")
    by = shares.groupby([pd.Series(corpus_of(signs.index), signs.index, name="corpus"), genres])
    return by.mean().assign(tracks=by.size()).reset_index()
