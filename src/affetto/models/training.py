"""Selecting features, tuning, fitting and calibrating a static model on one training set."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import CategoricalDistribution, FloatDistribution
from sklearn.feature_selection import RFECV
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit

from affetto.evaluation.splits import assign_folds
from affetto.models.examples import Examples
from affetto.models.regressor import Intervals, Regressor
from affetto.models.static import StaticModel
from affetto.models.tuning import Params, Space, fingerprint, grid, trial_table, tune

# The best parameters hardly move with more tracks than this, and each trial refits the model.
_MOST_TRACKS_TO_TUNE_ON = 800
# A model of all the tracks errs a little less than one of these, so its intervals still cover.
_MOST_TRACKS_TO_CALIBRATE_ON = 2000


def train(
    model: StaticModel,
    examples: Examples,
    *,
    bounds: np.ndarray | None = None,
    trials: int = 20,
    inner_folds: int = 5,
    coverage: float = 0.9,
    seed: int = 0,
    studies: Path | None = None,
) -> tuple[Regressor, pd.DataFrame]:
    """The trained model and its Optuna trials. It sees nothing but `examples`.

    `bounds`, shaped (2, targets), are the ends of each scale. Studies persist in `studies`.
    """
    folds = assign_folds(examples.groups, inner_folds, seed=seed)
    if model.eliminate:
        examples = examples.columns(eliminate_features(examples, folds))
    tuning, tuning_folds = _sample(examples, folds, _MOST_TRACKS_TO_TUNE_ON, seed)

    def inner_loss(trial: optuna.Trial) -> float:
        """The share of the labels' variance that is left unexplained."""
        errors = model.held_out(tuning, trial.params, tuning_folds) - tuning.labels.to_numpy(float)
        return float(np.mean(tuning.weights @ (errors / tuning.label_scale) ** 2) / len(errors))

    params: Params = {}
    tried = pd.DataFrame()
    if space := model.space(examples):
        first = grid(space, points=model.grid_points) if model.search == "grid" else [_mid(space)]
        data = (tuning.features, tuning.labels, tuning.weights, tuning_folds)
        study = tune(
            inner_loss,
            space,
            name=f"{type(model).__name__}-{fingerprint(*data, repr(model), repr(space), seed)}",
            folder=studies,
            trials=len(first) if model.search == "grid" else trials,
            seed=seed,
            first=first,
        )
        params, tried = study.best_params, trial_table(study)
    calibrating, calibrating_folds = _sample(examples, folds, _MOST_TRACKS_TO_CALIBRATE_ON, seed)
    held_out = model.held_out(calibrating, params, calibrating_folds)
    if bounds is not None:
        held_out = np.clip(held_out, *bounds)
    intervals = calibrate(calibrating.labels.to_numpy(float), held_out, coverage=coverage)
    fitted = model.fit(examples, params)
    return replace(fitted, bounds=bounds, intervals=intervals, about={"params": params}), tried


def _sample(
    examples: Examples, folds: np.ndarray, most: int, seed: int
) -> tuple[Examples, np.ndarray]:
    """At most so many random tracks, with their folds. Every fold keeps its share, or one track."""
    if len(examples) <= most:
        return examples, folds
    draws = pd.Series(np.random.default_rng(seed).random(len(folds))).groupby(folds)
    place = (draws.rank() - 1) / draws.transform("size")
    chosen = (place.rank(method="first") <= most).to_numpy()
    return examples.rows(chosen), folds[chosen]


def eliminate_features(examples: Examples, folds: np.ndarray) -> list[str]:
    """Drop a ridge model's lightest features, a tenth at a time, and keep the best-scoring set."""
    ranker = Ridge(alpha=len(examples))
    selector = RFECV(ranker, step=0.1, cv=PredefinedSplit(folds), scoring="neg_mean_squared_error")
    return list(examples.features.columns[selector.fit(examples.inputs, examples.outputs).support_])


def calibrate(truth: np.ndarray, held_out: np.ndarray, *, coverage: float) -> Intervals:
    """Conformal intervals from held-out errors, scaled by how the error grows with the value."""
    errors = truth - held_out
    size, level = np.abs(errors), held_out - held_out.mean(axis=0)
    # The truth's variance damps the slope where predictions hardly vary, as the baseline's do.
    spread = level.var(axis=0) + 0.02 * truth.var(axis=0) + 1e-12
    slope = (level * size).mean(axis=0) / spread
    typical = size.mean(axis=0)
    line = np.stack([typical - slope * held_out.mean(axis=0), slope, typical / 3 + 1e-12])
    tail = (1 - coverage) / 2
    scaled = errors / Intervals.typical_error(line, held_out)
    # The "weibull" method is the (n + 1) rule, which gives a new track the stated coverage.
    return Intervals(coverage, line, np.quantile(scaled, [tail, 1 - tail], 0, method="weibull"))


def _mid(space: Space) -> Params:
    middle = {}
    for name, bounds in space.items():
        if isinstance(bounds, CategoricalDistribution):
            middle[name] = bounds.choices[0]
        elif isinstance(bounds, FloatDistribution):
            low, high = bounds.low, bounds.high
            middle[name] = (low * high) ** 0.5 if bounds.log else (low + high) / 2
    return middle
