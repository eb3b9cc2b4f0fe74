"""Small operations on series of frames, shared by the families of cues."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affetto.features.cues.frames import Frames

TINY = np.float32(1e-9)


@dataclass(frozen=True)
class Block:
    """Columns of a timeline that are features as they stand: `<family>.<label>` is their mean.

    With `spread`, the block also holds their squares, and `<family>.<label>_sd` is a feature too.
    """

    family: str
    labels: Sequence[str]
    spread: bool = False

    def per_step(self, frames: Frames, *columns: np.ndarray) -> np.ndarray:
        values = np.column_stack(columns) if len(columns) > 1 else columns[0]
        values = values.reshape(len(values), len(self.labels))
        means = frames.per_step(values)
        return np.hstack([means, frames.per_step(values * values)]) if self.spread else means

    def describe(self, means: np.ndarray) -> dict[str, np.ndarray]:
        names = [f"{self.family}.{label}" for label in self.labels]
        values = means[:, : len(names)]
        features = dict(zip(names, values.T, strict=True))
        if self.spread:
            spreads = np.sqrt(np.maximum(means[:, len(names) :] - values**2, 0))
            features |= dict(zip((f"{name}_sd" for name in names), spreads.T, strict=True))
        return features


def moving_mean(values: np.ndarray, width: int, weights: np.ndarray) -> np.ndarray:
    """The centred mean of `width` frames along the first axis, counting each by its weight."""
    table = values.reshape(len(values), -1)
    before = width // 2 + 1
    sums = np.zeros((len(values) + width, table.shape[1] + 1))
    sums[before : before + len(values), 0] = weights
    sums[before : before + len(values), 1:] = table * weights[:, None]
    np.cumsum(sums, axis=0, out=sums)
    inside = (sums[width:] - sums[:-width]).astype(np.float32)
    return (inside[:, 1:] / np.maximum(inside[:, :1], 1e-6)).reshape(values.shape)


def change(values: np.ndarray, lag: int, sounding: np.ndarray) -> np.ndarray:
    """Each frame minus the one `lag` before, and 0 where either lies outside the music."""
    difference = np.zeros_like(values)
    np.subtract(values[lag:], values[:-lag], out=difference[lag:])
    difference[lag:][(sounding[lag:] < 1) | (sounding[:-lag] < 1)] = 0
    return difference


def moving_max(values: np.ndarray, reach: int) -> np.ndarray:
    """The highest value within `reach` frames."""
    highest = values.copy()
    for lag in range(1, reach + 1):
        np.maximum(highest[lag:], values[:-lag], out=highest[lag:])
        np.maximum(highest[:-lag], values[lag:], out=highest[:-lag])
    return highest


def power_spectrum(values: np.ndarray, size: int) -> np.ndarray:
    """Along the last axis, padded to `size`. The forward norm keeps NumPy in single precision."""
    return (np.abs(np.fft.rfft(values, size, norm="forward")) * np.float32(size)) ** 2


def local_peaks(values: np.ndarray, reach: int) -> np.ndarray:
    """Whether each frame is the highest within `reach` frames."""
    is_peak = np.ones(values.shape, bool)
    for lag in range(1, reach + 1):
        is_peak[lag:] &= values[lag:] > values[:-lag]
        is_peak[:-lag] &= values[:-lag] >= values[lag:]
    return is_peak


def coarser(values: np.ndarray, factor: int) -> np.ndarray:
    """Means of `factor` frames at a time."""
    grouped = values.reshape(len(values) // factor, factor, -1)
    means = np.full(factor, 1 / factor, np.float32) @ grouped
    return means.reshape(-1, *values.shape[1:])


def row_sums(values: np.ndarray) -> np.ndarray:
    """Several times faster than `sum` on short rows."""
    return values @ np.ones(values.shape[-1], values.dtype)


def shares(values: np.ndarray) -> np.ndarray:
    return values / (row_sums(values)[..., None] + TINY)


def entropy(values: np.ndarray) -> np.ndarray:
    """Of each row as a distribution: 0 for one column alone, 1 for all alike."""
    share = shares(values)
    return -row_sums(share * np.log(share + TINY)) / np.float32(np.log(values.shape[-1]))


def softmax(values: np.ndarray) -> np.ndarray:
    return shares(np.exp(values - values.max(axis=-1, keepdims=True)))
