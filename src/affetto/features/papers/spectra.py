"""The spectrograms and spectral descriptors that several of the papers' sets share.

Arrays of frames are shaped (frames, bins).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from types import ModuleType

import numpy as np

from affetto.extras import require
from affetto.features.papers.framewise import FramewiseSet

RATE = 22050
BARK_EDGES_HZ = (
    *(20, 100, 200, 300, 400, 510, 630, 770, 920, 1080, 1270, 1480, 1720),
    *(2000, 2320, 2700, 3150, 3700, 4400, 5300, 6400, 7700, 9500, 12000),
)
"""Zwicker's critical bands, as far as `RATE` reaches."""

FLOOR = 1e-12
"""The least power, 120 dB under full scale. It keeps logarithms and ratios finite."""


class SpectralSet(FramewiseSet):
    """A set that reads its samples at `RATE`."""

    @property
    def rate(self) -> int:
        return RATE


def librosa() -> ModuleType:
    """The librosa library."""
    return require("librosa", extra="librosa")


def essentia() -> ModuleType:
    """Essentia's algorithms, without the notices that it prints."""
    log = require("essentia", extra="essentia").log
    log.infoActive = log.warningActive = False
    return require("essentia.standard", extra="essentia")


@dataclass(frozen=True)
class Spectrogram:
    """Magnitudes of frames of `size` samples at `RATE`. A full-scale sine peaks at 1."""

    magnitude: np.ndarray
    size: int
    hop: int

    @property
    def fps(self) -> float:
        """Frames per second."""
        return RATE / self.hop

    @property
    def times(self) -> np.ndarray:
        """The centre of each frame in seconds."""
        return np.arange(len(self.magnitude)) * self.hop / RATE

    @property
    def frequencies(self) -> np.ndarray:
        """The centre of each bin in Hz."""
        return np.arange(self.magnitude.shape[1], dtype=np.float32) * RATE / self.size

    @cached_property
    def power(self) -> np.ndarray:
        """The squared magnitudes, never under `FLOOR`."""
        return np.maximum(self.magnitude**2, FLOOR)

    def mel_db(self, bands: int) -> np.ndarray:
        """The level in dB of each of `bands` mel bands."""
        bank = librosa().filters.mel(sr=RATE, n_fft=self.size, n_mels=bands, norm=1)
        return decibels(self.power @ bank.T)

    def bands(self, edges_hz: Sequence[float]) -> list[np.ndarray]:
        """The power of the bins between each two edges."""
        edges = np.searchsorted(self.frequencies, edges_hz)
        return [self.power[:, low:high] for low, high in pairwise(edges)]

    def bark_power(self) -> np.ndarray:
        """The power in each critical band."""
        return np.column_stack([band.sum(axis=1) for band in self.bands(BARK_EDGES_HZ)])


def spectrogram(samples: np.ndarray, *, size: int, hop: int, window: str = "hann") -> Spectrogram:
    """The short-time spectrum of mono samples at `RATE`."""
    taper = librosa().filters.get_window(window, size)
    spectra = librosa().stft(samples, n_fft=size, hop_length=hop, window=2 * taper / taper.sum())
    return Spectrogram(np.ascontiguousarray(np.abs(spectra).T), size, hop)


def decibels(power: np.ndarray) -> np.ndarray:
    """Power in dB of full scale."""
    return 10 * np.log10(np.maximum(power, FLOOR))


def mfcc(mel_db: np.ndarray, *, count: int = 13) -> np.ndarray:
    """The first `count` cepstral coefficients of mel levels, from the 0th on."""
    return librosa().feature.mfcc(S=mel_db.T, n_mfcc=count).T


def valleys_and_peaks(bands: list[np.ndarray], *, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The level in dB of the weakest and of the strongest `share` of each band's bins."""
    valleys, peaks = [], []
    for band in bands:
        ordered = np.sort(band, axis=1)
        count = max(1, round(share * band.shape[1]))
        valleys.append(ordered[:, :count].mean(axis=1))
        peaks.append(ordered[:, -count:].mean(axis=1))
    return decibels(np.column_stack(valleys)), decibels(np.column_stack(peaks))


def flatness(power: np.ndarray) -> np.ndarray:
    """The geometric over the arithmetic mean of each frame: near 0 for a tone, 1 if flat."""
    return librosa().feature.spectral_flatness(S=power.T, power=1, amin=FLOOR)[0]


def centroid(spectrum: Spectrogram) -> np.ndarray:
    """Each frame's mean frequency in Hz, weighted by magnitude."""
    return distribution(spectrum) @ spectrum.frequencies


def distribution(spectrum: Spectrogram) -> np.ndarray:
    """Each frame's magnitudes, scaled to add up to 1."""
    magnitude = np.sqrt(spectrum.power)
    return magnitude / magnitude.sum(axis=1, keepdims=True)


def rolloff(spectrum: Spectrogram, *, share: float) -> np.ndarray:
    """The frequency in Hz under which `share` of each frame's magnitude lies."""
    reached = np.cumsum(distribution(spectrum), axis=1) >= share
    return spectrum.frequencies[reached.argmax(axis=1)]


def flux(spectrum: Spectrogram) -> np.ndarray:
    """The Euclidean distance from each frame's magnitudes to those of the frame before."""
    magnitude = spectrum.magnitude
    return np.linalg.norm(np.diff(magnitude, axis=0, prepend=magnitude[:1]), axis=1)


def onset_strength(mel_db: np.ndarray, spectrum: Spectrogram) -> np.ndarray:
    """How much the mel levels of `spectrum` rise into each frame."""
    audible = np.maximum(mel_db, mel_db.max() - 80)
    return librosa().onset.onset_strength(S=audible.T, n_fft=spectrum.size, hop_length=spectrum.hop)
