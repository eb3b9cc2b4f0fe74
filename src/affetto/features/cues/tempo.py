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
    beat, bars, halves, thirds, wave, preference = _templates()
    # A beat repeats at its multiples and is subdivided, which the fastest pulse is not.
    metre = periodicity @ bars + 0.6 * np.maximum(periodicity @ halves, periodicity @ thirds)
    # Nothing sounds on every other beat of a click track's double tempo.
    metre *= np.clip(0.4 + 3 * (periodicity @ beat) / np.maximum(metre, 1e-6), 0.4, 1)
    # Half the tempo passes both tests too, but has less energy at its own rate.
    pulse = np.maximum(periodicity @ wave, 1e-3) ** 0.08
    return _CANDIDATES_BPM[(np.maximum(metre, 1e-6) * pulse * preference).argmax(axis=1)]


def at_lags(periodicity: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Each row's values at its own fractional lags."""
    lags = np.minimum(lags, LAGS - 1.001)
    below = lags.astype(int)
    low, high = (np.take_along_axis(periodicity, below + step, axis=1) for step in (0, 1))
    return low + (high - low) * (lags - below)


@cache
def _templates() -> tuple[np.ndarray, ...]:
    """Matrices shaped (lags, candidates) that read an autocorrelation, then the preference."""
    lags = np.arange(LAGS)[:, None]
    period = 60 * SHORT_FPS / _CANDIDATES_BPM

    def at(beats: float) -> np.ndarray:
        return np.maximum(1 - np.abs(lags - np.minimum(beats * period, LAGS - 1)), 0)

    wave = np.cos(2 * np.pi * lags / period) * np.where(lags == 0, 0.5, 1 - lags / LAGS)
    octaves_off = np.log2(_CANDIDATES_BPM / _PREFERRED_BPM) / _PREFERENCE_OCTAVES
    bars = (at(1) + at(2) + at(4)) / 3
    return at(1), bars, at(1 / 2), at(1 / 3), wave, np.exp(-0.5 * octaves_off**2)
