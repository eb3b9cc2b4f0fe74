"""Picking peaks from a novelty curve. Widths are in samples of the curve."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from affetto.segmentation.detector import Candidates


def distance_to(boundaries: np.ndarray, times: np.ndarray) -> np.ndarray:
    """From each of `times` to the nearest boundary; infinite where there is none."""
    return np.abs(times[:, None] - boundaries.astype(float)).min(axis=1, initial=np.inf)


def neighbourhoods(curve: np.ndarray, radius: int) -> np.ndarray:
    """Each sample with `radius` samples on either side, mirrored at the ends, on a last axis."""
    padding = [(radius, radius)] + [(0, 0)] * (curve.ndim - 1)
    return sliding_window_view(np.pad(curve, padding, mode="symmetric"), 2 * radius + 1, axis=0)


def moving_median(curve: np.ndarray, radius: int) -> np.ndarray:
    return np.median(neighbourhoods(curve, radius), axis=-1)


def local_maxima(curve: np.ndarray, radius: int) -> np.ndarray:
    """The indices that are highest within `radius`. A plateau counts once, at its start."""
    windows = sliding_window_view(np.pad(curve, radius, constant_values=-np.inf), 2 * radius + 1)
    peaks = np.flatnonzero(windows.argmax(axis=1) == radius)
    return peaks[(peaks > 0) & (peaks < len(curve) - 1)]


def pick(times_s: np.ndarray, curve: np.ndarray, scores: np.ndarray, *, radius: int) -> Candidates:
    """The local maxima of `curve`, each with its entry of `scores`."""
    peaks = local_maxima(curve, radius)
    return Candidates(times_s[peaks], scores[peaks], times_s, curve)


def thesis_peaks(times_s: np.ndarray, curve: np.ndarray, *, rate: float) -> Candidates:
    """Maxima in a window of 8 s, scored by their height over the threshold of Eq. 6.1.

    That threshold is the median over 10 s plus two thirds of the track's mean output.
    """
    threshold = moving_median(curve, round(5 * rate)) + 2 / 3 * curve.mean()
    return pick(times_s, curve, curve - threshold, radius=round(4 * rate))
