"""Training the model of `affetto analyze`, across corpora."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from affetto.analysis.model import EmotionModel, load_model
from affetto.analysis.release.corpora import RatedCorpus, pooled_examples
from affetto.analysis.release.settings import ReleaseSettings
from affetto.emotions import BOUNDS, GEMS
from affetto.errors import DataError
from affetto.evaluation.splits import assign_folds
from affetto.evaluation.static.cross_validation import Trainer, cross_validate, predict_table
from affetto.evaluation.static.personal import fit_listeners, sessions_of
from affetto.evaluation.static.settings import BASELINE
from affetto.features.cues import Cues
from affetto.models.common_scale import corpus_of
from affetto.models.examples import MIN_TRACKS, Examples
from affetto.models.regressor import Regressor
from affetto.models.static import Mean, StaticModel
from affetto.models.training import train
from affetto.models.tuning import fingerprint
from affetto.segmentation.frames import FRAMES, SegmentFrames
from affetto.segmentation.segmenter import Segmenter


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
    segmenter = _servable(segmenter or load_model().segmenter)
    examples = pooled_examples(rated, settings)
    if len(examples) < MIN_TRACKS:
        raise DataError(
            f"{len(examples)} rated tracks have audio; at least {MIN_TRACKS} are needed"
        )
    fit = partial(train, trials=settings.trials, seed=seed, studies=studies)
    folds = assign_folds(examples.groups, settings.folds, seed=seed)
    tables, fitted = [], {}
    for name, model in {settings.model: learner, BASELINE: Mean()}.items():
        trainer = partial(_across_corpora, partial(fit, model))
        fitted[name] = cross_validate(trainer, examples, folds, jobs=jobs, title=name)
        tables.append(fitted[name].predictions().assign(protocol="pooled", model=name))
        tables += [
            table.assign(protocol="cross_corpus", model=name)
            for table in _each_corpus_unseen(trainer, examples)
        ]
    predictions = pd.concat(tables, ignore_index=True)
    predictions["genre"] = predictions["track"].map(_genres(rated)).astype("str")
    with_gems = [one for one in rated.values() if set(GEMS) <= set(one.corpus.scales)]
    gems = (
        _train_gems(with_gems[0], settings, partial(fit, learner), learner, seed)
        if with_gems
        else load_model().gems
    )
    about = {
        "tracks": pd.Series(corpus_of(examples.labels.index)).value_counts().to_dict(),
        "credit": [one.corpus.credit for one in rated.values()],
        "caveat": [f"{name}: {it.corpus.caveat}" for name, it in rated.items() if it.corpus.caveat],
    }
    emotion = fitted[settings.model]
    served = EmotionModel(_for_serving(emotion.final), _for_serving(gems), segmenter, about)
    data = fingerprint(examples.features, examples.labels, folds)
    return Release(predictions, emotion.trials, data, served)


def _servable(segmenter: Segmenter) -> Segmenter:
    """The analyzer hands a detector the frames of the cues, and filters by its own curve."""
    if not isinstance(segmenter.features, SegmentFrames):
        raise DataError(
            f"the saved detector of {segmenter.about['corpus']} reads "
            f"{segmenter.detector.features}, and `affetto analyze` measures only {FRAMES}: "
            "run that corpus again with the default segments.model"
        )
    return replace(segmenter, emotion=None)


def _across_corpora(fit: partial, examples: Examples) -> tuple[Regressor, pd.DataFrame]:
    """Tunes and calibrates on corpora that were left out, as a user's music will have been."""
    corpora = corpus_of(examples.labels.index)
    large = np.unique(corpora, return_counts=True)[1] >= MIN_TRACKS
    return fit(replace(examples, groups=corpora) if large.sum() > 1 else examples, bounds=BOUNDS)


def _each_corpus_unseen(trainer: Trainer, examples: Examples) -> Iterator[pd.DataFrame]:
    """Each corpus's predictions by a model that heard none of its groups."""
    corpora = corpus_of(examples.labels.index)
    for fold, corpus in enumerate(np.unique(corpora)):
        tested = corpora == corpus
        training = examples.rows(~np.isin(examples.groups, examples.groups[tested]))
        if len(training) >= MIN_TRACKS:
            yield predict_table(trainer(training)[0], examples.rows(tested), fold)


def _genres(rated: Mapping[str, RatedCorpus]) -> dict[str, str]:
    return {
        f"{name}/{track}": genre
        for name, one in rated.items()
        if "genre" in one.corpus.tracks
        for track, genre in zip(one.corpus.tracks["track"], one.corpus.tracks["genre"], strict=True)
    }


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
