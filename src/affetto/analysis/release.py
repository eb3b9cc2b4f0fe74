"""Training and scoring the model of `affetto analyze`, across corpora."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from affetto.analysis.model import GEMS, EmotionModel, load_model
from affetto.analysis.result import QUADRANTS
from affetto.errors import DataError
from affetto.evaluation.common_scale import RatedCorpus, ScaleMap, corpus_of, pool
from affetto.evaluation.cross_validation import cross_validate, predict_table
from affetto.evaluation.personal import fit_listeners, sessions_of
from affetto.evaluation.protocols import BASELINE, MIN_TRACKS
from affetto.evaluation.splits import assign_folds
from affetto.evaluation.static import score
from affetto.features.cues import Cues
from affetto.models.examples import Examples
from affetto.models.regressor import Regressor
from affetto.models.static import Mean, StaticModel
from affetto.models.training import train
from affetto.models.tuning import fingerprint
from affetto.options import Options
from affetto.segmentation.segmenter import Segmenter

logger = logging.getLogger(__name__)

_UNIT = np.array([[-1.0, -1.0], [1.0, 1.0]])


class ReleaseSettings(Options):
    """See conf/base/parameters_release.yml."""

    corpora: dict[str, ScaleMap | None]
    model: str
    exclude: list[str]
    folds: int = Field(ge=2)
    trials: int = Field(ge=1)


@dataclass(frozen=True)
class Release:
    """`predictions` are out of fold, with `protocol`, `model` and the track's `genre`."""

    FORMAT_VERSION: ClassVar[int] = 1

    predictions: pd.DataFrame
    trials: pd.DataFrame
    fingerprint: str
    model: EmotionModel


def train_release(
    rated: Mapping[str, RatedCorpus],
    settings: ReleaseSettings,
    learner: StaticModel,
    segmenter: Segmenter | None,
    *,
    seed: int,
    jobs: int,
    studies: Path | None,
) -> Release:
    """Without a `segmenter`, or a corpus rated on GEMS, the shipped model's are kept."""
    maps = {name: mapping for name, mapping in settings.corpora.items() if mapping}
    examples = pool(rated, maps, exclude=settings.exclude)
    if len(examples) < MIN_TRACKS:
        raise DataError(
            f"{len(examples)} rated tracks have audio; at least {MIN_TRACKS} are needed"
        )
    fit = partial(train, trials=settings.trials, seed=seed, studies=studies)

    def across_corpora(model: StaticModel, some: Examples) -> tuple[Regressor, pd.DataFrame]:
        """Tunes and calibrates on corpora that were left out, as a user's music will have been."""
        corpora = corpus_of(some.labels.index)
        large = np.unique(corpora, return_counts=True)[1] >= MIN_TRACKS
        return fit(model, replace(some, groups=corpora) if large.sum() > 1 else some, bounds=_UNIT)

    corpora, folds = (
        corpus_of(examples.labels.index),
        assign_folds(examples.groups, settings.folds, seed=seed),
    )
    tables, fitted = [], {}
    for name, model in {settings.model: learner, BASELINE: Mean()}.items():
        trainer = partial(across_corpora, model)
        fitted[name] = cross_validate(trainer, examples, folds, jobs=jobs, title=name)
        tables.append(fitted[name].predictions().assign(protocol="pooled", model=name))
        for fold, corpus in enumerate(np.unique(corpora)):
            tested = corpora == corpus
            training = examples.rows(~np.isin(examples.groups, examples.groups[tested]))
            if len(training) >= MIN_TRACKS:
                table = predict_table(trainer(training)[0], examples.rows(tested), fold)
                tables.append(table.assign(protocol="cross_corpus", model=name))
    genres = {
        f"{name}/{track}": genre
        for name, one in rated.items()
        if "genre" in one.corpus.tracks
        for track, genre in zip(one.corpus.tracks["track"], one.corpus.tracks["genre"], strict=True)
    }
    predictions = pd.concat(tables, ignore_index=True)
    predictions["genre"] = predictions["track"].map(genres).astype("str")

    with_gems = [one for one in rated.values() if set(GEMS) <= set(one.corpus.scales)]
    gems = (
        _train_gems(with_gems[0], settings, partial(fit, learner), learner, seed)
        if with_gems
        else load_model().gems
    )
    tracks = pd.Series(corpora).value_counts().to_dict()
    about = {"tracks": tracks, "credit": [one.corpus.credit for one in rated.values()]}
    served = EmotionModel(
        _for_serving(fitted[settings.model].final),
        _for_serving(gems),
        replace(segmenter or load_model().segmenter, emotion=None),
        about,
    )
    data = fingerprint(examples.features, examples.labels, folds)
    return Release(predictions, fitted[settings.model].trials, data, served)


def _train_gems(
    rated: RatedCorpus, settings: ReleaseSettings, fit: partial, learner: StaticModel, seed: int
) -> Regressor:
    examples = rated.examples(exclude=settings.exclude)
    examples = replace(examples, labels=examples.labels[list(GEMS)])
    regressor = fit(examples, bounds=np.repeat([[0.0], [1.0]], len(GEMS), axis=1))[0]
    sessions = sessions_of(rated.corpus, list(GEMS))
    if sessions is None:
        return regressor
    folds = assign_folds(examples.groups, settings.folds, seed=seed)
    held_out = learner.held_out(examples, regressor.about["params"], folds)
    shares = pd.DataFrame(held_out, examples.labels.index, list(GEMS))
    traits = list(sessions.columns.drop(list(GEMS)))
    return replace(regressor, listeners=fit_listeners(sessions, shares, traits))


def _for_serving(regressor: Regressor) -> Regressor:
    """Single precision halves the file, and the time to predict."""
    about = regressor.about | {"versions": {"cues": Cues.version}}
    return replace(regressor, support=regressor.support.astype(np.float32), about=about)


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
