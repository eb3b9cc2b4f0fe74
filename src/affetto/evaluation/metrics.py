"""Regression metrics. Each takes the truth, then the prediction, then weights.

Truth and prediction are shaped (rows,). Weights shaped (resamples, rows) give one value per
resample. Correlations and R² are 0 where the truth or the prediction does not vary.
"""

import numpy as np

_FLAT = 1e-14


def weighted_mean(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return values.mean() if weights is None else weights @ values / weights.sum(axis=-1)


def _covariance(a: np.ndarray, b: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    a, b = a - a.mean(), b - b.mean()
    return weighted_mean(a * b, weights) - weighted_mean(a, weights) * weighted_mean(b, weights)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.where(bottom > _FLAT, top / np.maximum(bottom, _FLAT), 0.0)


def pearson(truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    variances = _covariance(truth, truth, weights), _covariance(guess, guess, weights)
    spread = np.where(np.minimum(*variances) > _FLAT, np.sqrt(np.abs(np.multiply(*variances))), 0)
    return _ratio(_covariance(truth, guess, weights), spread)


def rmse(truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.sqrt(weighted_mean((truth - guess) ** 2, weights))


def mae(truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return weighted_mean(np.abs(truth - guess), weights)


def r2(truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    variance = _covariance(truth, truth, weights)
    return _ratio(variance - rmse(truth, guess, weights) ** 2, variance)


def ccc(truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Lin's concordance, with the squared difference of the means in the denominator."""
    variances = _covariance(truth, truth, weights) + _covariance(guess, guess, weights)
    offset = weighted_mean(truth - guess, weights)
    return _ratio(2 * _covariance(truth, guess, weights), variances + offset**2)
