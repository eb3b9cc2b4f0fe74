"""Spectra and autocorrelations of onset curves, in 8 s windows around every 2 s."""

from functools import cache

import numpy as np

from affetto.features.cues.series import power_spectrum
from affetto.features.timeline import STEP_S

_WINDOW_S, _HOP_S, LONGEST_LAG_S = 8, 2, 4


def analyse(series: np.ndarray, fps: int) -> tuple[np.ndarray, np.ndarray]:
    """Power at `rates_hz`, and autocorrelation by lag, each shaped (windows, columns, ...)."""
    power = power_spectrum(_windows(series, fps) * _taper(fps), _padded_size(fps))
    return power, np.fft.irfft(power)[..., : LONGEST_LAG_S * fps]


def coverage(sounding: np.ndarray, fps: int) -> np.ndarray:
    """(windows,): what `analyse` gives at lag 0 for a series that is 1 wherever there is sound."""
    return _windows(sounding[:, None], fps)[:, 0] @ _taper(fps) ** 2


def rates_hz(fps: int) -> np.ndarray:
    return np.fft.rfftfreq(_padded_size(fps), 1 / fps).astype(np.float32)


def per_step(values: np.ndarray, steps: int) -> np.ndarray:
    """Each half second takes the values of the window around it."""
    return values[np.arange(steps) // round(_HOP_S / STEP_S)]


def _padded_size(fps: int) -> int:
    """Long enough that no lag wraps around."""
    return (_WINDOW_S + LONGEST_LAG_S) * fps


@cache
def _taper(fps: int) -> np.ndarray:
    return np.sqrt(np.hanning(_WINDOW_S * fps + 2)[1:-1]).astype(np.float32)


def _windows(series: np.ndarray, fps: int) -> np.ndarray:
    size, hop = _WINDOW_S * fps, _HOP_S * fps
    margin = (size - hop) // 2
    padded = np.pad(series.T, ((0, 0), (margin, margin + -len(series) % hop)))
    return np.lib.stride_tricks.sliding_window_view(padded, size, 1)[:, ::hop].swapaxes(0, 1)
