"""Kernel methods, whose memory is bounded by a fixed number of rows whatever the corpus's size."""

import warnings
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from affetto.models.sequence.base import SequenceModel, State, Training
from affetto.models.sequence.moments import Moments, on_line
from affetto.models.sequence.songs import Songs

_BLOCK_ROWS = 2048
_EVIDENCE_ROWS = 300


def gaussian_kernel(rows: np.ndarray, centres: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma * the mean squared difference), shaped (rows, centres)."""
    distance = np.square(rows).sum(1)[:, None] + np.square(centres).sum(1) - 2 * rows @ centres.T
    return np.exp(-gamma / rows.shape[1] * np.maximum(distance, 0))


def expansion(state: State, features: np.ndarray) -> np.ndarray:
    """A weighted sum of kernels, a block of steps at a time."""
    blocks = np.split(features, range(_BLOCK_ROWS, len(features), _BLOCK_ROWS))
    centres, gamma = state["centres"], float(state["gamma"])
    sums = [gaussian_kernel(block, centres, gamma) @ state["weights"] for block in blocks]
    return np.concatenate(sums) + state["offset"]


class SupportVectorRegression(SequenceModel):
    """SVR on at most `max_rows` steps spread over the songs."""

    kernel: Literal["rbf", "linear"] = "rbf"
    cost: PositiveFloat = 0.3
    margin: NonNegativeFloat = 0.2
    """Errors within this many standard deviations of the target are free."""
    gamma: PositiveFloat = 0.3
    max_rows: PositiveInt = 3000

    def learn(self, songs: Songs, training: Training) -> State:
        from sklearn.svm import SVR

        table, values = songs.rows(at_most=self.max_rows, seed=training.seed)
        spread = values.std() or 1.0
        machine = SVR(kernel="precomputed", C=self.cost, epsilon=self.margin)
        if self.kernel == "linear":
            # The mean product, so that `cost` means the same for any number of features.
            scaled = table / table.shape[1]
            machine.fit(table @ scaled.T, values / spread)
            weights = machine.dual_coef_[0] @ scaled[machine.support_]
            return {"weights": spread * weights, "offset": spread * machine.intercept_}
        machine.fit(gaussian_kernel(table, table, self.gamma), values / spread)
        return {
            "centres": table[machine.support_],
            "gamma": np.array(self.gamma),
            "weights": spread * machine.dual_coef_[0],
            "offset": spread * machine.intercept_,
        }

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return on_line(state, features) if self.kernel == "linear" else expansion(state, features)


class GaussianProcess(SequenceModel):
    """The posterior mean of a sparse Gaussian process (subset of regressors).

    The kernel's width and the noise maximise the marginal likelihood of a sample of steps.
    """

    inducing: PositiveInt = 600
    max_rows: PositiveInt = 10_000

    def learn(self, songs: Songs, training: Training) -> State:
        sample, sampled = songs.rows(at_most=_EVIDENCE_ROWS, seed=training.seed)
        gamma, noise = _most_likely(sample, sampled)
        centres = songs.rows(at_most=self.inducing, seed=training.seed)[0].astype(float)
        strengths, axes = np.linalg.eigh(gaussian_kernel(centres, centres, gamma))
        whiten = axes[:, strengths > 1e-6] / np.sqrt(strengths[strengths > 1e-6])
        table, values = songs.rows(at_most=self.max_rows, seed=training.seed)
        basis = gaussian_kernel(table.astype(float), centres, gamma) @ whiten
        # The steps of a song repeat one another, so all rows together count as the sample does.
        line = Moments.of([(basis, values)]).ridge(noise / max(len(sample), len(songs)))
        weights = whiten @ line["weights"]
        return line | {"centres": centres, "gamma": np.array(gamma), "weights": weights}

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return expansion(state, features.astype(float))


def _most_likely(table: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The `gamma` of `gaussian_kernel`, and the noise's variance as a share of the signal's."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

    kernel = ConstantKernel(1, (1e-2, 1e2)) * RBF(1.5, (0.3, 10)) + WhiteKernel(0.3, (1e-2, 10))
    process = GaussianProcessRegressor(kernel, normalize_y=True)
    with warnings.catch_warnings():
        # A parameter that ends at its bound is still the best one allowed.
        warnings.simplefilter("ignore", ConvergenceWarning)
        process.fit(table / np.sqrt(table.shape[1]), values)
    signal, length, noise = np.exp(process.kernel_.theta)
    return 0.5 / length**2, noise / signal
