"""Median spectral band energy (thesis 4.8.1, after Kumar et al. 2014)."""

from typing import ClassVar

import numpy as np

from affetto.features.papers import spectra
from affetto.features.papers.framewise import Frames


class MedianBandEnergy(spectra.SpectralSet):
    """The median level of 40 mel bands, which is high only where sound fills most of them.

    It is given in dB of full scale, and in dB of the strongest band.
    """

    version: ClassVar[int] = 1

    def frames(self, samples: np.ndarray) -> list[Frames]:
        spectrum = spectra.spectrogram(samples, size=1024, hop=512)
        levels = spectrum.mel_db(40)
        median = np.median(levels, axis=1)
        values = {"bandwidth.median": median, "bandwidth.relative": median - levels.max(axis=1)}
        return [Frames(spectrum.times, values)]
