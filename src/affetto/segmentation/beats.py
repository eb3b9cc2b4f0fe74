"""A beat grid by dynamic programming (Ellis 2007), in NumPy alone. Times are in frames.

The grid is there to line repetitions up, not to be tapped to: its tempo is held to about one
octave, and it runs evenly through silence and through music that has no beat.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_TEMPI_BPM = np.geomspace(72, 172, 400)
_USUAL_BPM = 115
_TIGHTNESS = 400.0


def onset_strength(bands_db: np.ndarray) -> np.ndarray:
    """The rise in level at each frame of (frames, bands), standardised."""
    rises = np.zeros(len(bands_db), np.float32)
    steps = bands_db[2:] - bands_db[:-2]
    np.maximum(steps, 0, out=steps)
    rises[1:-1] = steps @ np.full(bands_db.shape[1], 1 / bands_db.shape[1], np.float32)
    return (rises - rises.mean()) / max(rises.std(), 0.05)


def beat_period(onsets: np.ndarray, *, rate: float) -> float:
    """The period at whose multiples the onsets best resemble themselves."""
    periods = 60 * rate / _TEMPI_BPM
    size = 1 << int(len(onsets) + 16 * periods[0]).bit_length()
    correlation = np.fft.irfft(np.abs(np.fft.rfft(onsets, size)) ** 2)
    lags = periods[:, None] * [0.5, 1, 2, 4, 8, 16]
    support = np.interp(lags, np.arange(size), correlation).sum(axis=1)
    return periods[np.argmax(support * np.exp(-0.5 * np.log2(_TEMPI_BPM / _USUAL_BPM) ** 2))]


def track_beats(onsets: np.ndarray, period: float) -> np.ndarray:
    """The frames that best trade strong onsets against steps of one `period`."""
    shortest, longest = round(0.8 * period), round(1.25 * period)
    steps = np.arange(longest, shortest - 1, -1)
    costs = (_TIGHTNESS * np.log(steps / period) ** 2).astype(np.float32)
    totals = np.concatenate([np.zeros(longest, np.float32), onsets])
    earlier = sliding_window_view(totals, len(steps))[: len(onsets)]
    # No frame depends on the `shortest` frames before it, so that many are settled at once.
    scores, options, penalties = totals[longest:], earlier.T, costs[:, None]
    for start in range(0, len(onsets), shortest):
        block = slice(start, start + shortest)
        scores[block] += np.maximum.reduce(np.subtract(options[:, block], penalties, order="C"))
    beats = [len(onsets) - longest + int(totals[-longest:].argmax())]
    while beats[-1] >= 0:
        beats.append(beats[-1] - steps[(earlier[beats[-1]] - costs).argmax()])
    return np.array(beats[-2::-1], int)
