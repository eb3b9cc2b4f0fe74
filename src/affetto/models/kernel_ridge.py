"""Kernel ridge regression with one RBF kernel per feature family."""

import numpy as np
from optuna.distributions import FloatDistribution

from affetto.models.examples import Examples
from affetto.models.regressor import Kernel, Regressor
from affetto.models.static import StaticModel, expansion
from affetto.models.tuning import Params, Space


class KernelRidge(StaticModel):
    def space(self, examples: Examples) -> Space:
        return {
            "penalty": FloatDistribution(0.02, 2, log=True),
            "gamma": FloatDistribution(0.1, 1, log=True),
        }

    def fit(self, examples: Examples, params: Params) -> Regressor:
        kernels = [Kernel("rbf", cols, params["gamma"]) for cols in examples.families.values()]
        gram = np.mean([kernel(examples.inputs, examples.inputs) for kernel in kernels], axis=0)
        dual = np.linalg.solve(
            gram + np.diag(params["penalty"] / examples.weights), examples.outputs
        )
        return expansion(examples, kernels, np.stack([dual / len(kernels)] * len(kernels)))
