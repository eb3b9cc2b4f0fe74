"""Cross-validating a static model: everything that is fitted is fitted inside the training fold."""

from collections.abc import Callable
from dataclasses import dataclass

import joblib
import numpy as np
import pandas as pd
from rich.progress import track as with_progress
from threadpoolctl import threadpool_limits

from affetto.evaluation.splits import NEVER_TESTED
from affetto.models.examples import Examples
from affetto.models.regressor import Regressor

Trainer = Callable[[Examples], tuple[Regressor, pd.DataFrame]]


@dataclass(frozen=True)
class CrossValidated:
    """`by_fold[k]` never saw fold k, and `final` saw every track."""

    examples: Examples
    folds: np.ndarray
    by_fold: dict[int, Regressor]
    final: Regressor
    trials: pd.DataFrame

    def predictions(self) -> pd.DataFrame:
        """Out of fold, as `predict_table` lays them out."""
        tables = [
            predict_table(regressor, self.examples.rows(self.folds == fold), fold)
            for fold, regressor in self.by_fold.items()
        ]
        return pd.concat(tables, ignore_index=True)


def cross_validate(
    trainer: Trainer, examples: Examples, folds: np.ndarray, *, jobs: int = 1, title: str = ""
) -> CrossValidated:
    tested = [int(fold) for fold in np.unique(folds) if fold != NEVER_TESTED]
    training_sets = {str(fold): folds != fold for fold in tested} | {"all": slice(None)}
    # One BLAS thread per fold also makes the result the same for any number of jobs.
    with threadpool_limits(1):
        parallel = joblib.Parallel(jobs, prefer="threads", return_as="generator")
        pending = parallel(
            joblib.delayed(trainer)(examples.rows(rows)) for rows in training_sets.values()
        )
        done = with_progress(pending, description=title, total=len(training_sets))
        regressors, trials = zip(*done, strict=True)
    named = [tried.assign(fold=name) for name, tried in zip(training_sets, trials, strict=True)]
    by_fold = dict(zip(tested, regressors[:-1], strict=True))
    return CrossValidated(
        examples, folds, by_fold, regressors[-1], pd.concat(named, ignore_index=True)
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
