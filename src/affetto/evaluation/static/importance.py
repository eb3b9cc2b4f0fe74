"""Which musical families a model relies on, by permutation on held-out tracks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from affetto.models.examples import Examples, family_of, musical_family
from affetto.models.regressor import Regressor

_SHUFFLES = 5


def family_errors(
    regressors: Mapping[int, Regressor], examples: Examples, folds: np.ndarray
) -> pd.DataFrame:
    """The R² lost, per family (rows) and target, when a family is taken from random other tracks.

    `regressors[fold]` was trained without that fold.
    """
    random = np.random.default_rng(0)
    values, truth = examples.features.to_numpy(float), examples.labels.to_numpy(float)
    tested = np.isin(folds, list(regressors))

    def mean_squared_error(shuffled: np.ndarray, repeats: int) -> np.ndarray:
        total = np.zeros(truth.shape[1])
        for fold, regressor in regressors.items():
            rows = np.flatnonzero(folds == fold).repeat(repeats)
            mixed = values[rows]
            mixed[:, shuffled] = values[random.choice(len(values), len(rows))][:, shuffled]
            guess = regressor.predict(pd.DataFrame(mixed, columns=examples.features.columns))
            total += ((guess - truth[rows]) ** 2).sum(axis=0)
        return total / repeats / tested.sum()

    intact = mean_squared_error(np.empty(0, int), 1)
    musical = pd.Series([musical_family(family_of(name)) for name in examples.features])
    families = musical.groupby(musical).indices
    lost = [mean_squared_error(part, _SHUFFLES) - intact for part in families.values()]
    variance = np.maximum(truth[tested].var(axis=0), 1e-12)
    return pd.DataFrame(lost / variance, list(families), examples.labels.columns)
