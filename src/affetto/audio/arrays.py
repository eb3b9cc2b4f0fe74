"""Arrays as other libraries hand them over, turned into `Samples`."""

import numpy as np
from numpy.typing import ArrayLike

from affetto.audio.decode import Samples, check_rate
from affetto.errors import AudioError

_MOST_CHANNELS = 64


def as_samples(array: ArrayLike, rate: float) -> Samples:
    """`array` is (samples,), (channels, samples) or (samples, channels), of floats or integers."""
    check_rate(rate)
    values = np.asarray(array)
    if values.dtype.kind not in "fiu":
        raise AudioError(f"samples must be floats or integers; got {values.dtype}")
    if values.size == 0:
        raise AudioError("the array is empty")
    if values.ndim not in (1, 2) or (values.ndim == 2 and min(values.shape) > _MOST_CHANNELS):
        raise AudioError(
            "samples must be shaped (samples,), (channels, samples) or (samples, channels); "
            f"got {values.shape}"
        )
    if values.ndim == 2 and values.shape[0] > values.shape[1]:
        values = values.T
    return Samples(values if values.dtype.kind == "f" else _to_floats(values), round(rate))


def _to_floats(values: np.ndarray) -> np.ndarray:
    bits = 8 * values.itemsize
    if values.dtype.kind == "i" and bits > 16:
        # A wide type often holds narrower samples, which would pass for silence at its full scale.
        needed = max(int(values.max()), -int(values.min()) - 1).bit_length() + 1
        bits = next(width for width in (16, 24, 32, 64) if width >= needed)
    floats = values.astype(np.float32)
    floats *= np.float32(2.0 ** (1 - bits))
    if values.dtype.kind == "u":
        floats -= 1
    return floats
