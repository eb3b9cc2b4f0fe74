"""The thesis's interval and chord features (3.5.2), after harmonic-percussive separation."""

from typing import ClassVar

import numpy as np

from affetto.features import harmonic
from affetto.features.base import Features
from affetto.features.papers.framewise import Frames
from affetto.features.papers.separation import chromagram, harmonic_spectrogram
from affetto.features.papers.spectra import FLOOR, SpectralSet

_BASS_HZ = {"low_hz": 50.0, "high_hz": 200.0}
_KINDS = {"intervals": harmonic.INTERVALS, "chords": tuple(harmonic.CHORDS)}


class Harmonic(SpectralSet):
    """The shares of six intervals, by duration and loudness, and of nine chords, by duration."""

    version: ClassVar[int] = 1

    def frames(self, samples: np.ndarray) -> list[Frames]:
        spectrum = harmonic_spectrogram(samples)
        chroma = chromagram(spectrum)
        change = harmonic.harmonic_change(chroma, fps=spectrum.fps)
        pieces = harmonic.piece_means(chroma, change)
        bass = harmonic.piece_means(chromagram(spectrum, **_BASS_HZ), change)
        # Where nothing plays that low, the bass chromagram is noise and must not choose the root.
        bass *= bass.max(axis=1, keepdims=True) > 0.1 * pieces.max(axis=1, keepdims=True)
        values = {
            "intervals": harmonic.interval_weights(pieces),
            "chords": harmonic.chord_types(harmonic.chord_fits(pieces, bass)),
        }
        return [Frames(spectrum.times, values)]

    def summarise(self, name: str, mean: np.ndarray, deviation: np.ndarray) -> Features:
        shares = mean / np.maximum(mean.sum(axis=1, keepdims=True), FLOOR)
        return {f"{name}.{kind}": share for kind, share in zip(_KINDS[name], shares.T, strict=True)}
