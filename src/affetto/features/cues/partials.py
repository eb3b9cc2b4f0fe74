"""What the middle frames keep of a spectrum: how its partials start, swell and glide."""

import numpy as np

BANDS = ("50_250", "250_500", "500_1k", "1k_2k", "2k_4k", "4k_7k")
_EDGES = np.array([3, 16, 32, 64, 128, 256, 448])
_BINS = int(_EDGES[-1]) + 8
_MEMBERS = (np.digitize(np.arange(_BINS), _EDGES)[:, None] == np.arange(1, 7)).astype(np.float32)
_LAG = 2

SIZE, RISE, FRESH, GLIDE = range(4)
"""Along the second axis of the result, all in square roots of amplitude, summed per band:

SIZE is the spectrum itself and RISE its growth over two frames. FRESH is the growth beyond the
neighbouring bins' past, which vibrato cannot cause (Böck and Widmer's SuperFlux). GLIDE is the
speed of the partials, in bins per frame, by optical flow along frequency.
"""


class PartialsReducer:
    """Reduces consecutive batches of spectra to (frames, 4, bands)."""

    def __init__(self) -> None:
        self._past = np.zeros((_LAG, _BINS), np.float32)

    def __call__(self, spectra: np.ndarray) -> np.ndarray:
        history = np.empty((len(spectra) + _LAG, _BINS), np.float32)
        history[:_LAG] = self._past
        np.sqrt(np.abs(spectra[:, :_BINS]), out=history[_LAG:])
        self._past = history[-_LAG:].copy()
        # Flat views make each shift one contiguous operation. The outermost bins are in no band.
        flat = history.ravel()
        now, previous, before = flat[_LAG * _BINS :], flat[_BINS:-_BINS], flat[: -_LAG * _BINS]
        widened = before.copy()
        np.maximum(widened[1:], before[:-1], out=widened[1:])
        np.maximum(widened[:-1], before[1:], out=widened[:-1])
        both, slope = now + previous, np.zeros_like(now)
        np.subtract(both[2:], both[:-2], out=slope[1:-1])

        def per_band(values: np.ndarray) -> np.ndarray:
            return values.reshape(-1, _BINS) @ _MEMBERS

        size = per_band(now)
        rise = size - per_band(np.minimum(now, before))
        fresh = size - per_band(np.minimum(now, widened))
        glide = -4 * per_band(slope * (now - previous)) / (per_band(slope * slope) + 1e-12)
        return np.stack([size, rise, fresh, glide], axis=1)
