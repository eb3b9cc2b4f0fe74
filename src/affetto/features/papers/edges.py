"""Edge-orientation histograms of the mel spectrogram (thesis 4.8.1, after Cai et al. 2015)."""

from typing import ClassVar

import numpy as np

from affetto.features.papers import spectra
from affetto.features.papers.framewise import Frames

_REGISTERS = ("low", "lower_middle", "upper_middle", "high")
_BANDS = 16 * len(_REGISTERS)
_DIRECTIONS = 8
_RANGE_DB = 80


class EdgeHistograms(spectra.SpectralSet):
    """In four registers, the Sobel gradient's strength in each of eight directions.

    Direction 0 is a level that rises in time (an attack) and 4 one that falls. 2 and 6 are the
    lower and upper edges of held notes, and the odd ones are glides.
    """

    version: ClassVar[int] = 1

    def frames(self, samples: np.ndarray) -> list[Frames]:
        from scipy.ndimage import sobel

        spectrum = spectra.spectrogram(samples, size=1024, hop=512)
        image = spectrum.mel_db(_BANDS)
        image = np.maximum(image, image.max() - _RANGE_DB)
        in_time, in_frequency = sobel(image, axis=0), sobel(image, axis=1)
        turns = np.arctan2(in_frequency, in_time) / (2 * np.pi)
        direction = np.rint(turns * _DIRECTIONS).astype(int) % _DIRECTIONS
        strength = np.hypot(in_time, in_frequency)
        votes = np.eye(_DIRECTIONS, dtype=np.float32)[direction] * strength[..., None]
        registers = np.split(votes, len(_REGISTERS), axis=1)
        values = {
            f"edges.{name}": register.mean(axis=1)
            for name, register in zip(_REGISTERS, registers, strict=True)
        }
        return [Frames(spectrum.times, values)]
