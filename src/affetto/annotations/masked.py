"""Arithmetic on arrays in which NaN marks a missing value. An empty slice gives NaN quietly."""

import numpy as np
from numpy.typing import ArrayLike

FLAT = 1e-12
"""A variance below this is rounding error, so the values count as constant."""


def ratio(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = np.nan) -> np.ndarray:
    """The quotient, or `otherwise` where the denominator is missing or not above zero."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    return np.divide(top, bottom, out=np.full(top.shape, otherwise), where=bottom > FLAT)


def filled(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0.0, values)


def count(values: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.count_nonzero(~np.isnan(values), axis=axis)


def mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    return ratio(filled(values).sum(axis), count(values, axis))


def centred(values: np.ndarray, axis: int = -1) -> np.ndarray:
    return values - np.expand_dims(mean(values, axis), axis)


def variance(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The sample variance, which needs two values."""
    return ratio(np.square(filled(centred(values, axis))).sum(axis), count(values, axis) - 1)


def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's r along the last axis, over the pairs present. It is 0 where one side is flat."""
    x, y = filled(centred(first + 0 * second)), filled(centred(second + 0 * first))
    xx, yy = np.vecdot(x, x), np.vecdot(y, y)
    spread = np.where((xx > FLAT) & (yy > FLAT), np.sqrt(xx * yy), 0)
    return ratio(np.vecdot(x, y), spread, 0.0)
