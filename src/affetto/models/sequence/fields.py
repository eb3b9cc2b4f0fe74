"""Continuous conditional random fields and neural fields (Imbrasaite et al. 2013, 2014).

Both give a curve y the density exp(-sum_k alpha_k |y - h_k|² - beta |diff(y)|²), up to a factor:
near its unary predictors h_k, and smooth. That is a Gaussian whose precision the cosine transform
makes diagonal, so the exact likelihood and the most likely curve take O(n log n).
"""

from collections.abc import Callable

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt
from scipy.fft import dct, idct
from scipy.optimize import minimize
from scipy.special import expit

from affetto.models.sequence.base import SequenceModel, State, Training, nest, part
from affetto.models.sequence.kernels import SupportVectorRegression
from affetto.models.sequence.songs import Songs

_LOG_BOUNDS = (-10.0, 15.0)


class Chains:
    """Rated curves laid end to end, and their likelihood under a field."""

    def __init__(self, curves: list[np.ndarray]) -> None:
        self._edges = np.cumsum([len(curve) for curve in curves[:-1]], dtype=int)
        self._roughness = np.concatenate([_roughness(len(curve)) for curve in curves])
        self._rated = self._by_song(dct, np.concatenate(curves))

    def loss(
        self, unary: np.ndarray, alpha: np.ndarray, beta: float
    ) -> tuple[float, np.ndarray, np.ndarray, float]:
        """Negative log-likelihood per step, and its gradient by each of the three arguments.

        `unary` is shaped (steps, predictors) and `alpha` (predictors,).
        """
        steps = len(unary)
        precision = alpha.sum() + beta * self._roughness
        likeliest = self._by_song(dct, unary @ alpha) / precision
        error = self._rated - likeliest
        loss = np.mean(precision * error**2 - 0.5 * np.log(precision))
        by_pull = self._by_song(idct, -2 * error / steps)
        by_precision = (self._rated**2 - likeliest**2 - 0.5 / precision) / steps
        by_alpha = by_pull @ unary + by_precision.sum()
        return loss, np.outer(by_pull, alpha), by_alpha, by_precision @ self._roughness

    def _by_song(self, transform: Callable[..., np.ndarray], values: np.ndarray) -> np.ndarray:
        songs = np.split(values.astype(float), self._edges)
        return np.concatenate([transform(song, norm="ortho") for song in songs])


def likeliest_curve(unary: np.ndarray, alpha: np.ndarray, beta: float) -> np.ndarray:
    """The mode of the field for one song."""
    precision = alpha.sum() + beta * _roughness(len(unary))
    return idct(dct(unary @ alpha, norm="ortho") / precision, norm="ortho")


def _roughness(steps: int) -> np.ndarray:
    """The eigenvalues of a chain's Laplacian."""
    return 2 - 2 * np.cos(np.pi * np.arange(steps) / steps)


class RandomField(SequenceModel):
    """SVR followed by a continuous CRF, whose unary predictors are the SVR and the mean rating."""

    svr: SupportVectorRegression = SupportVectorRegression()

    def learn(self, songs: Songs, training: Training) -> State:
        values = np.concatenate(songs.curves)
        mean = np.nanmean(values)
        estimates = np.concatenate(self.svr.held_out(songs, training, folds=2))
        unary = self._unary(estimates[np.isfinite(values)], mean)
        chains = Chains([curve for _, curve in songs.rated()])

        def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
            weights = np.exp(logs)
            loss, _, by_alpha, by_beta = chains.loss(unary, weights[:-1], weights[-1])
            return loss, np.append(by_alpha, by_beta) * weights

        found = minimize(objective, [2.0, 0.0, 4.0], jac=True, bounds=[_LOG_BOUNDS] * 3)
        field = {"weights": np.exp(found.x), "mean": np.array(mean)}
        return field | nest("svr", self.svr.learn(songs, training))

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        unary = self._unary(self.svr.apply(part(state, "svr"), features), float(state["mean"]))
        return likeliest_curve(unary, state["weights"][:-1], state["weights"][-1])

    @staticmethod
    def _unary(estimates: np.ndarray, mean: float) -> np.ndarray:
        return np.column_stack([estimates, np.full(len(estimates), mean)])


class NeuralField(SequenceModel):
    """A CCNF: the unary predictors are sigmoid neurons, learnt together with the field."""

    neurons: PositiveInt = 6
    penalty: NonNegativeFloat = 0.001
    iterations: PositiveInt = 60

    def learn(self, songs: Songs, training: Training) -> State:
        tables, curves = zip(*songs.rated(), strict=True)
        table, values = np.vstack(tables), np.concatenate(curves)
        # A sigmoid gives 0 to 1, which is made to span three standard deviations to either side.
        span = 6 * values.std() or 1.0
        low = values.mean() - span / 2
        chains = Chains([(curve - low) / span for curve in curves])
        count = self.neurons

        def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
            state = self._unpack(vector)
            alpha, beta = state["field"][:-1], state["field"][-1]
            unary = self._unary(state, table)
            loss, by_unary, by_alpha, by_beta = chains.loss(unary, alpha, beta)
            by_input = by_unary * unary * (1 - unary)
            by_weights = table.T @ by_input.astype(np.float32) + 2 * self.penalty * state["weights"]
            by_field = np.append(by_alpha, by_beta) * state["field"]
            gradient = np.concatenate([by_field, by_input.sum(axis=0), by_weights.ravel()])
            return loss + self.penalty * np.square(state["weights"]).sum(), gradient

        rng = np.random.default_rng(training.seed)
        weights = rng.normal(0, 0.1 / np.sqrt(table.shape[1]), table.shape[1] * count)
        start = np.concatenate([np.full(count, np.log(30 / count)), [5], np.zeros(count), weights])
        bounds = [_LOG_BOUNDS] * (count + 1) + [(-np.inf, np.inf)] * (count + len(weights))
        options = {"maxiter": self.iterations}
        found = minimize(objective, start, jac=True, bounds=bounds, options=options)
        return self._unpack(found.x) | {"low": np.array(low), "span": np.array(span)}

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        field = state["field"]
        curve = likeliest_curve(self._unary(state, features), field[:-1], field[-1])
        return state["low"] + state["span"] * curve

    def _unpack(self, vector: np.ndarray) -> State:
        logs, biases, weights = np.split(vector, [self.neurons + 1, 2 * self.neurons + 1])
        return {
            "field": np.exp(logs),
            "biases": biases,
            "weights": weights.reshape(-1, self.neurons),
        }

    @staticmethod
    def _unary(state: State, features: np.ndarray) -> np.ndarray:
        return expit(features @ state["weights"].astype(np.float32) + state["biases"])
