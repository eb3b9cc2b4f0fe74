"""The thesis's MIRToolbox, PsySound and Essentia features (3.5.1 and 6.5.1).

They follow the toolboxes' definitions, through Essentia and librosa, and not their numbers.
"""

from typing import ClassVar

import numpy as np
import soxr

from affetto.features.harmonic import harmonic_change
from affetto.features.papers import spectra
from affetto.features.papers.framewise import Frames, FramewiseSet
from affetto.features.papers.separation import chromagram, harmonic_spectrogram
from affetto.features.papers.spectra import FLOOR, RATE, Spectrogram, essentia, librosa
from affetto.features.timeline import STEP_S

_BRIGHT_HZ = 1500
_HIGH_LEVEL_WINDOW_S = 3.0
# Zwicker's exponent from a critical band's power to its specific loudness.
_LOUDNESS_EXPONENT = 0.23


class MirToolbox(FramewiseSet):
    """Families: spectrum, mfcc, loudness, rhythm, tonality and chroma."""

    version: ClassVar[int] = 1

    @property
    def rate(self) -> int:
        # Essentia's onset detector works at no other rate.
        return 44100

    def frames(self, samples: np.ndarray) -> list[Frames]:
        reduced = soxr.resample(samples, self.rate, RATE)
        short = spectra.spectrogram(reduced, size=1024, hop=512, window="hamming")
        mel_db = short.mel_db(40)
        framing = {"frame_length": short.size, "hop_length": short.hop}
        low_level = {
            "spectrum.zero_crossings": librosa().feature.zero_crossing_rate(reduced, **framing)[0],
            "mfcc.coefficient": spectra.mfcc(mel_db, count=14)[:, 1:],
            "rhythm.tempo": _tempo(mel_db, short),
        }
        harmonic = harmonic_spectrogram(reduced)
        return [
            Frames(short.times, low_level | _shape(short) | _loudness(short)),
            _beating(reduced),
            _onset_rate(samples, rate=self.rate),
            _inharmonicity(harmonic),
            *_tonality(harmonic),
        ]


def _shape(spectrum: Spectrogram) -> dict[str, np.ndarray]:
    shares = spectra.distribution(spectrum)
    centroid = spectra.centroid(spectrum)
    offsets = spectrum.frequencies - centroid[:, None]
    weighted = shares * offsets**2
    variance = weighted.sum(axis=1)
    return {
        "spectrum.centroid": centroid,
        "spectrum.spread": np.sqrt(variance),
        "spectrum.skewness": (weighted * offsets).sum(axis=1) / variance**1.5,
        "spectrum.kurtosis": (weighted * offsets**2).sum(axis=1) / variance**2,
        "spectrum.brightness": shares[:, spectrum.frequencies > _BRIGHT_HZ].sum(axis=1),
        "spectrum.rolloff85": spectra.rolloff(spectrum, share=0.85),
        "spectrum.rolloff95": spectra.rolloff(spectrum, share=0.95),
        "spectrum.flatness": spectra.flatness(shares),
        "spectrum.entropy": -(shares * np.log(shares)).sum(axis=1) / np.log(shares.shape[1]),
        "spectrum.flux": spectra.flux(spectrum),
    }


def _loudness(spectrum: Spectrogram) -> dict[str, np.ndarray]:
    """Energy, and in place of PsySound's model a sum of specific loudness over Bark bands."""
    # The power of a sine's bins under a Hamming window, over its mean square.
    rms = np.sqrt(spectrum.power.sum(axis=1) / 2.726)
    specific = spectrum.bark_power() ** _LOUDNESS_EXPONENT
    total = specific.sum(axis=1)
    return {
        "loudness.rms": rms,
        "loudness.low_energy": (rms < rms.mean()).astype(np.float32),
        "loudness.total": total,
        "loudness.sharpness": specific @ np.arange(1, specific.shape[1] + 1) / total,
        "loudness.width": (1 - specific.max(axis=1) / total) ** 2,
    }


def _partials(spectrum: Spectrogram, *, least: float) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each frame's peaks, in Hz and magnitude, that reach `least` times its strongest bin."""
    highest_hz = float(spectrum.frequencies[-1])
    # Essentia takes the last bin for half the sample rate.
    peaks = essentia().SpectralPeaks(
        sampleRate=2 * highest_hz,
        minFrequency=50,
        maxFrequency=highest_hz,
        magnitudeThreshold=least,
    )
    strongest = np.maximum(spectrum.magnitude.max(axis=1), FLOOR)
    found = map(peaks, spectrum.magnitude / strongest[:, None])
    return [(hertz, shares * top) for (hertz, shares), top in zip(found, strongest, strict=True)]


def _beating(samples: np.ndarray) -> Frames:
    """Roughness, which grows with the level, and Essentia's dissonance, which does not."""
    spectrum = spectra.spectrogram(samples, size=2048, hop=1024)
    # The threshold lies above the window's side lobes, which would pass for partials.
    partials = _partials(spectrum, least=0.03)
    dissonance = essentia().Dissonance()
    values = {
        "loudness.roughness": np.array([_roughness(*frame) for frame in partials]),
        "tonality.dissonance": np.array([dissonance(*frame) for frame in partials]),
    }
    return Frames(spectrum.times, values)


def _roughness(hertz: np.ndarray, magnitudes: np.ndarray) -> float:
    """Sethares's fit to Plomp and Levelt's curve, summed over all pairs of ascending partials."""
    distance = np.maximum(hertz - hertz[:, None], 0) * 0.24 / (0.021 * hertz[:, None] + 19)
    return magnitudes @ (np.exp(-3.5 * distance) - np.exp(-5.75 * distance)) @ magnitudes


def _tempo(mel_db: np.ndarray, spectrum: Spectrogram) -> np.ndarray:
    """The tempo in beats per minute of the 8 s around each frame."""
    strength = spectra.onset_strength(mel_db, spectrum)
    return librosa().feature.tempo(
        onset_envelope=strength, sr=RATE, hop_length=spectrum.hop, aggregate=None
    )


def _onset_rate(samples: np.ndarray, *, rate: int) -> Frames:
    """Onsets per second in each step."""
    onsets, _ = essentia().OnsetRate()(samples)
    edges = np.arange(0, len(samples) / rate + STEP_S, STEP_S)
    per_second = np.histogram(onsets, edges)[0] / STEP_S
    return Frames(edges[:-1] + STEP_S / 2, {"rhythm.onset_rate": per_second})


def _inharmonicity(harmonic: Spectrogram) -> Frames:
    """How far the partials lie from multiples of the lowest strong one, from 0 to 1."""
    inharmonicity = essentia().Inharmonicity()
    values = np.array([inharmonicity(*frame) for frame in _partials(harmonic, least=0.1)])
    return Frames(harmonic.times, {"tonality.inharmonicity": values})


def _tonality(harmonic: Spectrogram) -> list[Frames]:
    """Harmony in frames of 200 ms (thesis 3.5.1) and in windows of 3 s (6.5.1)."""
    from scipy.ndimage import uniform_filter1d

    chroma = librosa().util.normalize(chromagram(harmonic), axis=1)
    window = round(_HIGH_LEVEL_WINDOW_S * harmonic.fps)
    # Frames overlap fourfold, so every fourth is enough for the key.
    mode, clarity = _keys(chroma[::4])
    scale, stability = _keys(uniform_filter1d(chroma, window, axis=0)[::4])
    keys = {
        "tonality.mode": mode * clarity,
        "tonality.key_clarity": clarity,
        "tonality.scale": scale,
        "tonality.stability": stability,
    }
    framewise = {
        "chroma.pitch_class": chroma,
        "tonality.hcdf": harmonic_change(chroma, fps=harmonic.fps),
    }
    return [Frames(harmonic.times, framewise), Frames(harmonic.times[::4], keys)]


def _keys(chroma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame's best key, 1 if it is major or -1 if minor, and how well it fits."""
    key = essentia().Key(profileType="krumhansl", pcpSize=12, usePolyphony=False)
    signs, strengths = np.zeros((2, len(chroma)))
    for index in np.flatnonzero(np.ptp(chroma, axis=1) > 1e-3):
        _, scale, strengths[index], _ = key(chroma[index])
        signs[index] = 1 if scale == "major" else -1
    return signs, strengths
