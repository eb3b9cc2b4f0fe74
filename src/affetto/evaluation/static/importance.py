"""Which musical families a model relies on, and which features matter most for each target."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge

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


def last_eliminated(examples: Examples, *, count: int = 10) -> pd.DataFrame:
    """`target, features`: those that outlast recursive elimination, heaviest first (thesis 3.6.2).

    This describes all the tracks, and no score or model depends on it.
    """
    count, rows = min(count, examples.inputs.shape[1]), []
    for target, outputs in zip(examples.labels, examples.outputs.T, strict=True):
        names = examples.features.columns
        if len(names) > 1:
            selector = RFE(Ridge(alpha=len(examples)), n_features_to_select=count, step=0.1)
            selector.fit(examples.inputs, outputs)
            names = names[selector.support_][np.argsort(-np.abs(selector.estimator_.coef_))]
        rows.append({"target": target, "features": ", ".join(names)})
    return pd.DataFrame(rows)
