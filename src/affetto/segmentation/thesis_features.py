"""The inputs of the thesis's detectors (sections 5.5 and 6.3)."""

from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from affetto.audio.decode import Source, stream
from affetto.errors import AudioError
from affetto.features.papers import spectra
from affetto.features.timeline import Timeline
from affetto.segmentation.frames import FrameSet, timeline_of

RATE = 44100
MAX_DURATION_S = 30 * 60
"""These methods hold a whole recording, and a matrix of all its pairs of beats."""


def _samples(source: Source) -> np.ndarray:
    blocks, length = [], 0
    for block in stream(source, rate=RATE):
        blocks.append(block)
        length += len(block)
        if length > MAX_DURATION_S * RATE:
            raise AudioError(
                f"it is longer than the {MAX_DURATION_S // 60} minutes that the thesis's "
                "detectors take; the default detector has no such limit"
            )
    return np.concatenate(blocks)


class BeatFeatures(FrameSet):
    """Essentia's beats, and its MFCC and HPCP in half-overlapping windows of 100 ms."""

    version: ClassVar[int] = 1
    FRAME_RATE: ClassVar[int] = 20

    def measure(self, source: Source) -> Timeline:
        essentia = spectra.essentia()
        samples = _samples(source)
        hop = RATE // self.FRAME_RATE
        size = 4608  # The next size above 100 ms at which the FFT is fast.
        window = essentia.Windowing(type="blackmanharris62", zeroPadding=size - 2 * hop)
        spectrum = essentia.Spectrum(size=size)
        mfcc = essentia.MFCC(inputSize=size // 2 + 1, numberCoefficients=14)
        peaks = essentia.SpectralPeaks(minFrequency=40, maxFrequency=5000, orderBy="magnitude")
        hpcp = essentia.HPCP()
        cepstra, profiles = [], []
        for frame in sliding_window_view(np.pad(samples, hop), 2 * hop)[::hop]:
            magnitudes = spectrum(window(np.array(frame)))
            cepstra.append(mfcc(magnitudes)[1])
            profiles.append(hpcp(*peaks(magnitudes)))
        beats = essentia.BeatTrackerDegara()(samples) if samples.any() else np.empty(0)
        values = {"mfcc": np.array(cepstra), "hpcp": np.array(profiles), "beats_s": beats}
        return timeline_of(values, len(samples) / RATE)


class MelSpectrogram(FrameSet):
    """Log-mel bands from 80 Hz up, standardised, as maxima over 12 frames.

    16 s of pink noise stand before and after the recording, scaled as the recording is.
    """

    version: ClassVar[int] = 1
    FRAME_RATE: ClassVar[float] = RATE / 1024 / 12
    PADDING: ClassVar[int] = round(16 * FRAME_RATE)

    bands: int = Field(50, ge=30, le=128)
    high_hz: float = Field(5000, ge=2000, le=RATE / 2)

    def measure(self, source: Source) -> Timeline:
        samples = _samples(source)
        # Even steps on the mel scale.
        edges = np.geomspace(700 + 80, 700 + self.high_hz, self.bands + 2) - 700
        music = _log_mel(np.pad(samples, (1024, 1024 * 13)), edges)
        noise = _log_mel(_pink_noise((self.PADDING * 12 + 1) * 1024), edges)
        padded = np.concatenate([noise, music[: len(music) // 12 * 12], noise])
        scaled = (padded - music.mean(axis=0)) / np.maximum(music.std(axis=0), 0.1)
        pooled = scaled.reshape(-1, 12, scaled.shape[1]).max(axis=1)
        return timeline_of({"mel": pooled.astype(np.float32)}, len(samples) / RATE)


def _log_mel(samples: np.ndarray, edges: np.ndarray) -> np.ndarray:
    from scipy.fft import rfft

    bins = np.fft.rfftfreq(2048, 1 / RATE)
    bank = np.array(
        [np.interp(bins, corners, [0, 1, 0]) for corners in sliding_window_view(edges, 3)]
    )
    frames = sliding_window_view(samples, 2048)[::1024] * np.hanning(2048).astype(np.float32)
    return np.log(np.abs(rfft(frames)) @ bank.T.astype(np.float32) + 1e-2)


def _pink_noise(length: int, *, level_db: float = -70) -> np.ndarray:
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(length))
    frequencies = np.maximum(np.fft.rfftfreq(length, 1 / RATE), 20)
    noise = np.fft.irfft(spectrum / np.sqrt(frequencies), length)
    return (noise / noise.std() * 10 ** (level_db / 20)).astype(np.float32)
