"""Tuning a sequence model's options with Optuna, within one training set."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import FloatDistribution, IntDistribution

from affetto.errors import SettingsError
from affetto.models.sequence.base import SequenceModel, Training
from affetto.models.sequence.songs import Songs
from affetto.models.tuning import fingerprint, trial_table, tune
from affetto.options import parse

Ranges = Mapping[str, tuple[float, float]]
"""The ends of each option's range, searched on a log scale. `svr.cost` names a part's option."""


def tuned(
    model: SequenceModel,
    songs: Songs,
    ranges: Ranges,
    *,
    trials: int,
    inner_folds: int,
    seed: int,
    studies: Path | None,
) -> tuple[SequenceModel, pd.DataFrame]:
    """The model with the options that had the lowest per-song RMSE on inner folds, and the trials.

    Trials that are worse than the median are pruned: networks after an epoch (they use one inner
    fold only), other models after a fold.
    """
    splits = songs.splits(inner_folds, seed=seed)

    def inner_loss(trial: optuna.Trial) -> float:
        candidate = with_options(model, trial.params)
        epochs: list[float] = []
        losses: list[float] = []

        def report(value: float, step: int) -> None:
            trial.report(value, step)
            if trial.should_prune():
                raise optuna.TrialPruned

        def on_epoch(name: str, epoch: int, training: float, validation: float) -> None:
            epochs.append(validation)
            report(min(epochs), len(epochs))

        for fitting, validating in splits:
            state = candidate.fit(songs.take(fitting), Training(seed, on_epoch))
            losses += [
                np.sqrt(np.nanmean(np.square(candidate.predict(state, features) - curves)))
                for features, curves in songs.take(validating)
            ]
            if epochs:
                break
            report(float(np.mean(losses)), len(losses))
        return float(np.mean(losses))

    space = {name: _distribution(model, name, *ends) for name, ends in ranges.items()}
    data = fingerprint(songs.features, songs.curves, songs.groups, inner_folds, seed)
    study = tune(
        inner_loss,
        space,
        name=f"{type(model).__name__}-{fingerprint(data, repr(model), repr(space))}",
        folder=studies,
        trials=trials,
        seed=seed,
        first=[{name: _within(_value(model, name), space[name]) for name in space}],
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
    )
    return with_options(model, study.best_params), trial_table(study)


def with_options(model: SequenceModel, options: Mapping[str, Any]) -> SequenceModel:
    values = model.model_dump()
    for name, value in options.items():
        *parts, last = name.split(".")
        reduce(dict.__getitem__, parts, values)[last] = value
    return parse(type(model), values, key="dynamic.search")


def _value(model: SequenceModel, name: str) -> Any:
    found: Any = model
    for key in name.split("."):
        found = getattr(found, key, None)
    return found


def _within(value: float, bounds: FloatDistribution | IntDistribution) -> float:
    return min(max(value, bounds.low), bounds.high)


def _distribution(
    model: SequenceModel, name: str, low: float, high: float
) -> FloatDistribution | IntDistribution:
    value = _value(model, name)
    if type(value) not in (int, float):
        raise SettingsError(f"dynamic.search: {type(model).__name__} has no number called {name}")
    if low > high:
        raise SettingsError(f"dynamic.search: the range of {name} must run from low to high")
    if isinstance(value, int):
        return IntDistribution(max(round(low), 1), max(round(high), 1), log=True)
    return FloatDistribution(low, high, log=True)
