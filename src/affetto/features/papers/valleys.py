"""Eight descriptors that did well for arousal (thesis 4.8.2, after Pellegrini et al. 2015)."""

from typing import ClassVar

import numpy as np

from affetto.features.papers import spectra
from affetto.features.papers.framewise import Frames
from affetto.features.papers.spectra import BARK_EDGES_HZ, RATE

_VALLEY_EDGES_HZ = (*BARK_EDGES_HZ[::4], BARK_EDGES_HZ[-1])
# The share of a band that Essentia's spectral contrast takes for its valley.
_VALLEY_SHARE = 0.4


class ValleysAndFlatness(spectra.SpectralSet):
    """The spectral valley in six groups of Bark bands, and the flatness of Bark and ERB bands."""

    version: ClassVar[int] = 1

    def frames(self, samples: np.ndarray) -> list[Frames]:
        spectrum = spectra.spectrogram(samples, size=1024, hop=512)
        erb_bands = spectra.essentia().ERBBands(
            inputSize=spectrum.magnitude.shape[1], sampleRate=RATE, highFrequencyBound=RATE / 2
        )
        erb_power = np.array([erb_bands(frame) for frame in spectrum.magnitude])
        bands = spectrum.bands(_VALLEY_EDGES_HZ)
        values = {
            "valley.bark": spectra.valleys_and_peaks(bands, share=_VALLEY_SHARE)[0],
            "flatness.bark": spectra.decibels(spectra.flatness(spectrum.bark_power())),
            "flatness.erb": spectra.decibels(spectra.flatness(erb_power)),
        }
        return [Frames(spectrum.times, values)]
