"""The thesis's interval and chord features (3.5.2), from any chromagram.

A chromagram is shaped (frames, 12), starts at C and holds amplitudes. It is cut at the peaks of
Harte and Sandler's harmonic change function (HCDF), and each piece gets one interval and one chord.
"""

from functools import cache

import numpy as np

INTERVALS = ("minor_second", "major_second", "minor_third", "major_third", "fourth", "tritone")
"""Each also stands for its inversion."""

CHORDS = {
    "major": (0, 4, 7),
    "minor": (0, 3, 7),
    "seventh": (0, 4, 7, 10),
    "major_seventh": (0, 4, 7, 11),
    "minor_seventh": (0, 3, 7, 10),
    "diminished": (0, 3, 6),
    "augmented": (0, 4, 8),
    "sixth": (0, 4, 7, 9),
    "minor_sixth": (0, 3, 7, 9),
}

_SMOOTHING_S = 0.125
# Triads are far more common than the rest, which must fit better by this much to be chosen.
_HANDICAP = np.array([0, 0, 0.03, 0.05, 0.03, 0.06, 0.08, 0.06, 0.08], np.float32)
_BASS_WEIGHT = 0.25
_CIRCLES = np.outer(np.arange(12), [7 * np.pi / 6, 3 * np.pi / 2, 2 * np.pi / 3])
_TONAL_CENTROID = np.hstack([np.sin(_CIRCLES), np.cos(_CIRCLES)]) * [1, 1, 0.5, 1, 1, 0.5]


def harmonic_change(chroma: np.ndarray, *, fps: float) -> np.ndarray:
    """The HCDF: how far the smoothed tonal centroid moves around each frame."""
    centroids = chroma / (chroma.sum(axis=1, keepdims=True) + 1e-12) @ _TONAL_CENTROID
    reach = max(1, round(2 * _SMOOTHING_S * fps))
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (_SMOOTHING_S * fps)) ** 2)
    padded = np.pad(centroids, ((reach + 1, reach + 1), (0, 0)), "edge")
    smooth = np.lib.stride_tricks.sliding_window_view(padded, len(bell), 0) @ (bell / bell.sum())
    return np.linalg.norm(smooth[2:] - smooth[:-2], axis=1)


def piece_means(values: np.ndarray, hcdf: np.ndarray) -> np.ndarray:
    """Each frame's values replaced by their mean between the surrounding peaks of the HCDF."""
    is_peak = (hcdf[1:-1] > hcdf[:-2]) & (hcdf[1:-1] >= hcdf[2:])
    starts = np.r_[0, np.flatnonzero(is_peak) + 1]
    lengths = np.diff(np.r_[starts, len(values)])
    means = np.add.reduceat(values, starts) / lengths[:, None].astype(values.dtype)
    return means.repeat(lengths, axis=0)


def interval_weights(pieces: np.ndarray) -> np.ndarray:
    """(frames, 6): the loudness of the two strongest pitch classes, under their interval.

    `pieces` is a chromagram after `piece_means`. Shares of the sum over time are the features.
    """
    strongest = np.argsort(pieces, axis=1)[:, -2:]
    apart = np.abs(strongest[:, 0] - strongest[:, 1])
    loudness = np.take_along_axis(pieces, strongest, axis=1).sum(axis=1, keepdims=True)
    return np.eye(len(INTERVALS), dtype=np.float32)[np.minimum(apart, 12 - apart) - 1] * loudness


def chord_fits(chroma: np.ndarray, bass: np.ndarray | None = None) -> np.ndarray:
    """(frames, chord types, roots): how well each chord explains each frame.

    A bass chromagram favours the chords on its note, which alone tells C6 from Am7.
    """
    fits = (standardised(chroma) @ _chord_templates()).reshape(-1, len(CHORDS), 12)
    fits -= _HANDICAP[:, None]
    if bass is not None:
        fits += _BASS_WEIGHT * standardised(bass)[:, None, :]
    return fits


def chord_types(fits: np.ndarray) -> np.ndarray:
    """(frames, 9): 1 under the best chord's type. The mean over time is each type's share."""
    best = fits.reshape(len(fits), -1).argmax(axis=1)
    return np.eye(len(CHORDS), dtype=np.float32)[best // 12]


def standardised(profiles: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and length 1, so that their products are correlations."""
    centred = profiles - profiles.mean(axis=-1, keepdims=True)
    lengths = np.sqrt(np.einsum("...i,...i", centred, centred))
    return centred / (lengths[..., None] + np.float32(1e-12))


def transpositions(profiles: np.ndarray) -> np.ndarray:
    """(12, profiles * 12): each standardised profile, given for C, on every root."""
    rolled = [np.roll(profile, root) for profile in standardised(profiles) for root in range(12)]
    return np.column_stack(rolled).astype(np.float32)


@cache
def _chord_templates() -> np.ndarray:
    notes = np.array([np.isin(np.arange(12), chord) for chord in CHORDS.values()], float)
    # A note's third partial sounds a fifth above it.
    return transpositions(notes + 0.2 * np.roll(notes, 7, axis=1))
