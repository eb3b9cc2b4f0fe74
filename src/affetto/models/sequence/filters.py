"""Filters along the first axis of an array, in time that is linear in its length."""

import numpy as np


def moving_average(values: np.ndarray, *, reach: int) -> np.ndarray:
    """Mean over `reach` steps to either side, or as many as there are."""
    return window_mean(values, before=reach, after=reach) if reach else values


def window_mean(values: np.ndarray, *, before: int, after: int = 0) -> np.ndarray:
    """Mean of each step with up to `before` earlier and `after` later ones."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=sums[1:], dtype=float)
    steps = np.arange(len(values))
    start, end = np.maximum(steps - before, 0), np.minimum(steps + after + 1, len(values))
    return ((sums[end] - sums[start]).T / (end - start)).T
