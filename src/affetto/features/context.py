"""The recent past of per-step features, added as features (thesis 4.8.2, Cai et al. 2015).

Arrays are shaped (steps, features) and hold one recording. No filter looks ahead.
"""

import numpy as np

from affetto.errors import SettingsError


def moving_average(values: np.ndarray, *, steps: int) -> np.ndarray:
    """The mean of each step and those before it, `steps` in all or as many as there are."""
    if steps < 1:
        raise SettingsError(f"steps must be at least 1; got {steps}")
    sums = np.cumsum(values, axis=0, dtype=float)
    sums[steps:] = sums[steps:] - sums[:-steps]
    return sums / np.minimum(np.arange(1, len(values) + 1), steps)[:, None]


def autoregressive(values: np.ndarray, *, decay: float) -> np.ndarray:
    """`y[t] = decay * y[t - 1] + (1 - decay) * x[t]`, which starts at the first step's value."""
    from scipy.signal import lfilter

    if not 0 <= decay < 1:
        raise SettingsError(f"decay must be at least 0 and below 1; got {decay}")
    return lfilter([1 - decay], [1, -decay], values, axis=0, zi=decay * values[:1])[0]


def with_context(values: np.ndarray, *, steps: int = 10, decay: float = 0.8) -> np.ndarray:
    """The features, their moving averages and their autoregressive filter, side by side."""
    return np.hstack(
        [values, moving_average(values, steps=steps), autoregressive(values, decay=decay)]
    )
