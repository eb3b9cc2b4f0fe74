"""Optuna studies that persist, resume, and end the same whether or not they were interrupted."""

import hashlib
import itertools
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import optuna
import pandas as pd
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import TrialState

from affetto.errors import SettingsError

Space = Mapping[str, BaseDistribution]
Params = dict[str, Any]

MAX_GRID_POINTS = 2000
_RANDOM_TRIALS = 6
_database_lock = threading.Lock()


def fingerprint(*parts: Any) -> str:
    """A short digest of tables, arrays and settings, to name a study or a run's data."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.DataFrame):
            part = (list(part.columns), pd.util.hash_pandas_object(part).to_numpy())
        digest.update(joblib.hash(part).encode())
    return digest.hexdigest()[:16]


def tune(
    objective: Callable[[optuna.Trial], float],
    space: Space,
    *,
    name: str,
    folder: Path | None,
    trials: int,
    seed: int,
    first: Iterable[Params] = (),
    pruner: optuna.pruners.BasePruner | None = None,
) -> optuna.Study:
    """Minimise `objective`, which reads `trial.params`. The points in `first` are tried first.

    Finished trials are stored in `folder` and never run again, so `name` must change with the
    data and the settings: include their `fingerprint`.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(study_name=name, pruner=pruner or optuna.pruners.NopPruner())
    stored = None
    if folder is not None:
        with _database_lock:
            stored = optuna.create_study(
                study_name=name, storage=_storage(folder), load_if_exists=True
            )
            # Two runs at once store each trial twice.
            finished = {trial.user_attrs["number"]: trial for trial in stored.trials}
        study.add_trials(finished[number] for number in sorted(finished)[:trials])
    first = list(first)
    for number in range(len(study.trials), trials):
        study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=_RANDOM_TRIALS, seed=(seed * 10_007 + number) % 2**32
        )
        if number < len(first):
            study.enqueue_trial(first[number])
        trial = study.ask(dict(space))
        trial.set_user_attr("number", number)
        try:
            done = study.tell(trial, objective(trial))
        except optuna.TrialPruned:
            done = study.tell(trial, state=TrialState.PRUNED)
        if stored is not None:
            with _database_lock:
                stored.add_trial(done)
    return study


def grid(space: Space, *, points: int) -> list[Params]:
    """Every combination of `points` evenly spaced values per range, and of every choice."""
    axes: list[Any] = []
    for bounds in space.values():
        if isinstance(bounds, CategoricalDistribution):
            axes.append(bounds.choices)
        else:
            assert isinstance(bounds, FloatDistribution)
            spaced = np.geomspace if bounds.log else np.linspace
            axes.append(spaced(bounds.low, bounds.high, points).tolist())
    size = np.prod([len(axis) for axis in axes], dtype=float)
    if size > MAX_GRID_POINTS:
        raise SettingsError(
            f"a grid over {', '.join(space)} has {size:.0f} points; the limit is "
            f"{MAX_GRID_POINTS}. Lower grid_points, or search with Optuna"
        )
    return [dict(zip(space, values, strict=True)) for values in itertools.product(*axes)]


def trial_table(study: optuna.Study) -> pd.DataFrame:
    """A row per trial: `trial, loss, state` and a `param.<name>` column per parameter."""
    return pd.DataFrame(
        {"trial": trial.number, "loss": trial.value, "state": trial.state.name}
        | {f"param.{name}": str(value) for name, value in trial.params.items()}
        for trial in study.trials
    )


@cache
def _storage(folder: Path) -> optuna.storages.RDBStorage:
    return optuna.storages.RDBStorage(
        f"sqlite:///{folder / 'optuna.db'}", engine_kwargs={"connect_args": {"timeout": 120}}
    )
