"""Tempo from the autocorrelation of onsets."""

from functools import cache

import numpy as np

from affetto.features.cues.periodicity import LONGEST_LAG_S
from affetto.features.cues.scales import SHORT_FPS

LAGS = LONGEST_LAG_S * SHORT_FPS
_CANDIDATES_BPM = np.geomspace(50, 210, 289)
# Listeners tap near two beats a second, so that settles between a tempo, its half and its double.
_PREFERRED_BPM, _PREFERENCE_OCTAVES = 112.0, 0.8


def estimate(periodicity: np.ndarray) -> np.ndarray:
    """Beats per minute for each row of autocorrelations, shaped (rows, `LAGS`)."""
    repeats, pulse = (np.maximum(periodicity @ matrix, 0) for matrix in _templates())
    preference = np.exp(
        -0.5 * (np.log2(_CANDIDATES_BPM / _PREFERRED_BPM) / _PREFERENCE_OCTAVES) ** 2
    )
    return _CANDIDATES_BPM[((repeats + 1e-6) * (pulse + 1e-6) ** 0.25 * preference).argmax(axis=1)]


def at_lags(periodicity: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Each row's values at its own fractional lags."""
    lags = np.minimum(lags, LAGS - 1.001)
    below = lags.astype(int)
    low, high = (np.take_along_axis(periodicity, below + step, axis=1) for step in (0, 1))
    return low + (high - low) * (lags - below)


@cache
def _templates() -> tuple[np.ndarray, np.ndarray]:
    """Two (lags, candidates) matrices: a comb on multiples of the beat, and a cosine at its rate.

    The comb also fits half the tempo and the cosine also fits double, but only the beat fits both.
    """
    lags = np.arange(LAGS)[:, None]
    period = 60 * SHORT_FPS / _CANDIDATES_BPM
    comb = sum(np.maximum(1 - np.abs(lags - multiple * period), 0) for multiple in (1, 2, 3, 4))
    cosine = np.cos(2 * np.pi * lags / period) * np.where(lags == 0, 0.5, 1 - lags / LAGS)
    return comb / np.sum(comb, axis=0), cosine
