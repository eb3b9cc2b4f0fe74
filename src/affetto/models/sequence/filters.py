"""Filters along the first axis of an array, in time that is linear in its length."""

import numpy as np

_BLOCK = 32


def moving_average(values: np.ndarray, *, reach: int) -> np.ndarray:
    """Mean over `reach` steps to either side, or as many as there are."""
    if not reach:
        return values
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=sums[1:], dtype=float)
    steps = np.arange(len(values))
    start, end = np.maximum(steps - reach, 0), np.minimum(steps + reach + 1, len(values))
    return ((sums[end] - sums[start]).T / (end - start)).T


def fading_mean(values: np.ndarray, *, memory: float) -> np.ndarray:
    """Mean of each row and all before it, whose weights fall by 1/e every `memory` steps.

    `values` is shaped (steps, columns). This is a one-pole filter, run as a matrix product per
    block because importing SciPy's would double the time that analysing a song takes.
    """
    keep = np.exp(-1 / memory)
    ages = np.subtract.outer(np.arange(_BLOCK), np.arange(-1, _BLOCK))
    fading = np.tril(keep ** ages.clip(0), 1).astype(values.dtype)
    # Subnormal weights add nothing, and would slow the product many times over.
    fading[fading < 1e-12] = 0
    sums = np.vstack([np.zeros_like(values[:1]), values])
    for start in range(0, len(values), _BLOCK):
        block = sums[start : start + _BLOCK + 1]
        block[1:] = fading[: len(block) - 1, : len(block)] @ block
    totals = (1 - keep ** np.arange(1, len(values) + 1)) / (1 - keep)
    return sums[1:] / totals[:, None].astype(values.dtype)
