"""Gaussian process regression, as the thesis compares it with SVR."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from affetto.models.examples import Examples
from affetto.models.regressor import Kernel, Regressor
from affetto.models.static import StaticModel, committee, expansion
from affetto.models.tuning import Params

_MOST_TRACKS_TO_TUNE_ON = 500


class GaussianProcess(StaticModel):
    """One RBF kernel, whose width, height and noise maximise the marginal likelihood."""

    def fit(self, examples: Examples, params: Params) -> Regressor:
        width = examples.inputs.shape[1]
        inputs = examples.inputs / np.sqrt(width)
        prior = ConstantKernel(1, (1e-3, 1e3)) * RBF(1.5, (0.3, 30)) + WhiteKernel(0.3, (1e-3, 10))
        some = slice(None, None, -(-len(examples) // _MOST_TRACKS_TO_TUNE_ON))
        with warnings.catch_warnings():
            # It warns when a parameter ends at its bound, which is a valid answer.
            warnings.simplefilter("ignore", ConvergenceWarning)
            tuned = (
                GaussianProcessRegressor(prior).fit(inputs[some], examples.outputs[some]).kernel_
            )
        signal, noise = tuned.k1, tuned.k2.noise_level
        dual = np.empty(examples.outputs.shape)
        for rows in (parts := committee(examples)):
            process = GaussianProcessRegressor(
                signal, alpha=noise / examples.weights[rows], optimizer=None
            ).fit(inputs[rows], examples.outputs[rows])
            dual[rows] = process.alpha_.reshape(len(rows), -1) / len(parts)
        kernel = Kernel("rbf", np.arange(width), gamma=0.5 / float(signal.k2.length_scale) ** 2)
        return expansion(examples, [kernel], signal.k1.constant_value * dual[None])
