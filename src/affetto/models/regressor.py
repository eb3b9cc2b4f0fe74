"""A trained static model, and its saved format. Predicting needs NumPy alone.

Every static model here is a sum of kernels between a track and some support vectors, so one
class serves them all: the mean baseline has no kernel, and a linear model has a linear one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, ClassVar, Literal

import numpy as np

from affetto.errors import DataError
from affetto.models.listener import ListenerModel

_ROWS_AT_ONCE = 2048
_SCORES = np.linspace(-2.5, 2.5, 11)
_QUANTILES = [NormalDist().cdf(score) for score in _SCORES]


@dataclass(frozen=True)
class Scaler:
    """Maps each named feature onto a normal scale, by straight lines between its quantiles.

    Skewed features then count evenly, and one wild value cannot make a track unlike all others.
    `starts` and `slopes` are shaped (pieces, features).
    """

    names: list[str]
    starts: np.ndarray
    slopes: np.ndarray
    center: np.ndarray

    @classmethod
    def fit(cls, names: list[str], values: np.ndarray) -> "Scaler":
        knots, spread = np.quantile(values, _QUANTILES, axis=0), values.std(axis=0)
        # Where many tracks share a value, a piece must not turn a rounding error into a leap.
        widths = np.maximum(np.diff(knots, axis=0), 0.02 * spread)
        varies = spread > 1e-9 * np.abs(values).max(axis=0)
        slopes = np.divide(1, widths, out=np.zeros_like(widths), where=varies)
        uncentred = cls(names, knots[:-1], slopes, np.zeros(len(names)))
        return replace(uncentred, center=uncentred.transform(values).mean(axis=0))

    def transform(self, values: np.ndarray) -> np.ndarray:
        climbed = np.zeros(values.shape)
        for start, slope in zip(self.starts, self.slopes, strict=True):
            climbed += np.clip((values - start) * slope, 0, 1)
        return climbed * (_SCORES[1] - _SCORES[0]) - self.center


@dataclass(frozen=True)
class Layer:
    """A dense layer of a learned embedding, with weights shaped (inputs, outputs)."""

    weights: np.ndarray
    bias: np.ndarray
    activation: Literal["identity", "tanh"] = "identity"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        summed = values @ self.weights + self.bias
        return np.tanh(summed) if self.activation == "tanh" else summed


@dataclass(frozen=True)
class Kernel:
    """Similarity over some columns, which count alike unless `shares` (adding up to 1) is given."""

    kind: Literal["rbf", "linear", "poly"]
    columns: np.ndarray
    gamma: float = 1.0
    degree: int = 3
    shares: np.ndarray | None = None

    def __call__(self, rows: np.ndarray, support: np.ndarray) -> np.ndarray:
        return self.between(self.project(rows), self.project(support))

    def project(self, rows: np.ndarray) -> np.ndarray:
        """The kernel's columns, weighted, followed by half of their squared length."""
        shares = 1 / len(self.columns) if self.shares is None else self.shares
        weighted = rows.take(self.columns, 1) * np.sqrt(self.gamma * shares).astype(rows.dtype)
        return np.column_stack([weighted, np.einsum("ij,ij->i", weighted, weighted) / 2])

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The kernel matrix of two results of `project`."""
        products = a[:, :-1] @ b[:, :-1].T
        if self.kind == "rbf":
            products -= a[:, -1:]
            products -= b[:, -1]
            return np.exp(2 * products)
        return products if self.kind == "linear" else (products + 1) ** self.degree


@dataclass(frozen=True)
class Intervals:
    """Prediction intervals whose width follows the predicted value. Arrays end in (targets,).

    The typical error is `error_line[0] + error_line[1] * prediction`, and at least `error_line[2]`.
    `quantiles` are the interval's two ends, in typical errors.
    """

    coverage: float
    error_line: np.ndarray
    quantiles: np.ndarray

    @staticmethod
    def typical_error(error_line: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return np.maximum(error_line[0] + error_line[1] * predictions, error_line[2])


@dataclass(frozen=True)
class Regressor:
    """`coefficients` is shaped (kernels, support vectors, targets) and `bounds` (2, targets)."""

    FORMAT_VERSION: ClassVar[int] = 1

    targets: list[str]
    scaler: Scaler
    kernels: list[Kernel]
    support: np.ndarray
    coefficients: np.ndarray
    intercept: np.ndarray
    layers: list[Layer] = field(default_factory=list)
    bounds: np.ndarray | None = None
    intervals: Intervals | None = None
    listeners: ListenerModel | None = None
    """Present where knowing the listener was shown to help."""
    about: dict[str, Any] = field(default_factory=dict)
    """Where it comes from: corpus, credit, caveat, and the feature sets with their versions."""

    def predict(self, features: Mapping[str, Any] | Any) -> np.ndarray:
        """Predictions shaped (tracks, targets), from a table or mapping of named features."""
        return self.predict_scaled(self.scaled(features))

    def scaled(self, features: Mapping[str, Any] | Any) -> np.ndarray:
        """The model's features, through its scaler."""
        if missing := [name for name in self.scaler.names if name not in features]:
            raise DataError(f"the model needs {len(missing)} more features, such as {missing[0]}")
        if isinstance(features, Mapping):
            values = np.array([features[name] for name in self.scaler.names]).T
        else:
            values = features[self.scaler.names].to_numpy(float)
        return self.scaler.transform(values)

    def predict_scaled(self, rows: np.ndarray) -> np.ndarray:
        """Predictions for rows from `scaled`."""
        for layer in self.layers:
            rows = layer(rows)
        predictions = np.tile(self.intercept.astype(float), (len(rows), 1))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            some = rows[part].astype(self.support.dtype)
            for kernel, support, coefficients in zip(
                self.kernels, self._projected_support, self.coefficients, strict=True
            ):
                predictions[part] += kernel.between(kernel.project(some), support) @ coefficients
        return self._bounded(predictions)

    @cached_property
    def _projected_support(self) -> list[np.ndarray]:
        return [kernel.project(self.support) for kernel in self.kernels]

    def interval(self, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends around `predictions`."""
        if self.intervals is None:
            raise DataError("this model was not calibrated, so it has no intervals")
        error = Intervals.typical_error(self.intervals.error_line, predictions)
        low, high = (predictions + end * error for end in self.intervals.quantiles)
        low, high = np.minimum(low, predictions), np.maximum(high, predictions)
        return self._bounded(low), self._bounded(high)

    def select(self, targets: list[str]) -> "Regressor":
        """The same model for some of its targets."""
        kept = [self.targets.index(target) for target in targets]
        intervals, listeners = self.intervals, self.listeners
        return replace(
            self,
            targets=targets,
            coefficients=self.coefficients[..., kept],
            intercept=self.intercept[kept],
            bounds=None if self.bounds is None else self.bounds[:, kept],
            intervals=intervals
            and Intervals(
                intervals.coverage, intervals.error_line[:, kept], intervals.quantiles[:, kept]
            ),
            listeners=listeners
            and replace(listeners, coefficients=listeners.coefficients[:, kept]),
        )

    def _bounded(self, values: np.ndarray) -> np.ndarray:
        return values if self.bounds is None else np.clip(values, *self.bounds)
