"""Cross-validating static models: everything that is fitted is fitted inside the training fold."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import joblib
import numpy as np
import pandas as pd
from rich.progress import track as with_progress
from threadpoolctl import threadpool_limits

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.evaluation.importance import family_errors
from affetto.evaluation.protocols import NEVER_TESTED, StaticSettings, gather, split
from affetto.features.tables import FeatureTables
from affetto.models.examples import Examples
from affetto.models.regressor import Regressor
from affetto.models.static import StaticModel
from affetto.models.training import train
from affetto.models.tuning import fingerprint
from affetto.options import build

logger = logging.getLogger(__name__)

Trainer = Callable[[Examples], tuple[Regressor, pd.DataFrame]]


@dataclass(frozen=True)
class Run:
    """One feature set and model under one protocol.

    predictions: `track, group, fold, target, truth, prediction, low, high`.
    importance: per family and target, the R² that is lost when that family is shuffled.
    regressor: trained on all the protocol's tracks.
    """

    protocol: str
    features: str
    model: str
    default: bool
    fingerprint: str
    predictions: pd.DataFrame
    trials: pd.DataFrame
    importance: pd.DataFrame
    regressor: Regressor

    @property
    def identity(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("protocol", "features", "model", "default")}


@dataclass(frozen=True)
class StaticRuns:
    FORMAT_VERSION: ClassVar[int] = 1

    runs: list[Run] = field(default_factory=list)


def run_experiments(
    corpus: Corpus,
    labels: Labels,
    tables: FeatureTables,
    settings: StaticSettings,
    entries: Mapping[str, Mapping[str, Any]],
    *,
    seed: int,
    jobs: int,
    studies: Path | None,
) -> StaticRuns:
    """Every experiment that the settings ask for. The first is the default one."""
    if labels.static is None or not corpus.scales:
        return StaticRuns()
    names = [name for _, name in settings.experiments(corpus, settings.protocols[0])]
    models = {name: build(entries, name, StaticModel, key="models") for name in names}
    runs: list[Run] = []
    for protocol in dict.fromkeys(settings.protocols):
        if runs and protocol == "all_tracks" and not labels.static_dropped:
            continue
        for features, name in settings.experiments(corpus, protocol):
            examples = gather(corpus, labels, tables.table(features), settings)
            design = split(examples, protocol, corpus, labels, folds=settings.folds, seed=seed)
            if design is None and not runs:
                raise DataError(f"static.protocols: {corpus.name} has no usable {protocol}")
            if design is None:
                continue
            examples, folds = design
            logger.info("%s on %s, %s: %d tracks", name, features, protocol, len(examples))
            trainer = partial(
                train,
                models[name],
                bounds=np.array([corpus.scales[target] for target in examples.labels]).T,
                trials=settings.trials,
                inner_folds=settings.inner_folds,
                coverage=settings.coverage,
                seed=seed,
                studies=studies,
            )
            predictions, trials, importance, final = cross_validate(
                trainer, examples, folds, importance=not runs, jobs=jobs, title=name
            )
            about = {"corpus": corpus.name, "credit": corpus.credit, "caveat": corpus.caveat}
            about |= {"features": features, "model": name}
            data = fingerprint(examples.features, examples.labels, folds)
            final = replace(final, about=final.about | about)
            runs.append(
                Run(
                    protocol, features, name, not runs, data, predictions, trials, importance, final
                )
            )
    return StaticRuns(runs)


def cross_validate(
    trainer: Trainer,
    examples: Examples,
    folds: np.ndarray,
    *,
    importance: bool = False,
    jobs: int = 1,
    title: str = "",
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Regressor]:
    """Out-of-fold predictions, all trials, family importance, and the model of all tracks."""
    tested = [int(fold) for fold in np.unique(folds) if fold != NEVER_TESTED]
    training_sets = [*(folds != fold for fold in tested), np.ones(len(folds), bool)]
    # One BLAS thread per fold also makes the result the same for any number of jobs.
    with threadpool_limits(1):
        parallel = joblib.Parallel(jobs, prefer="threads", return_as="generator")
        pending = parallel(joblib.delayed(trainer)(examples.rows(rows)) for rows in training_sets)
        trained = list(with_progress(pending, description=title, total=len(training_sets)))
    by_fold = {fold: regressor for fold, (regressor, _) in zip(tested, trained, strict=False)}
    predictions = [
        predict_table(regressor, examples.rows(folds == fold), fold)
        for fold, regressor in by_fold.items()
    ]
    trials = [
        tried.assign(fold=str(fold))
        for fold, (_, tried) in zip([*tested, "all"], trained, strict=True)
    ]
    return (
        pd.concat(predictions, ignore_index=True),
        pd.concat(trials, ignore_index=True),
        family_errors(by_fold, examples, folds) if importance else pd.DataFrame(),
        trained[-1][0],
    )


def predict_table(regressor: Regressor, examples: Examples, fold: int) -> pd.DataFrame:
    """A row per track and target, with the truth, the prediction and its interval."""
    predictions = regressor.predict(examples.features)
    low, high = regressor.interval(predictions)
    targets = len(regressor.targets)
    return pd.DataFrame(
        {
            "track": examples.labels.index.repeat(targets),
            "group": examples.groups.repeat(targets),
            "fold": fold,
            "target": np.tile(regressor.targets, len(examples)),
            "truth": examples.labels.to_numpy(float).ravel(),
            "prediction": predictions.ravel(),
            "low": low.ravel(),
            "high": high.ravel(),
        }
    )
