"""The baseline features of "1000 Songs for Emotional Analysis of Music" (Soleymani et al. 2013)."""

from typing import ClassVar

import numpy as np

from affetto.features.papers import spectra
from affetto.features.papers.framewise import Frames
from affetto.features.papers.spectra import RATE, Spectrogram, librosa

_OCTAVE_EDGES_HZ = (0, 200, 400, 800, 1600, 3200, 6400, RATE / 2)


class Songs1000(spectra.SpectralSet):
    """Families: mfcc, contrast, shape, chroma, and beat in place of the Echo Nest's features."""

    version: ClassVar[int] = 1

    def frames(self, samples: np.ndarray) -> list[Frames]:
        spectrum = spectra.spectrogram(samples, size=2048, hop=512)
        mel_db = spectrum.mel_db(40)
        mfcc = spectra.mfcc(mel_db)
        chroma = librosa().feature.chroma_stft(S=spectrum.power.T, sr=RATE, tuning=0).T
        valleys, peaks = spectra.valleys_and_peaks(spectrum.bands(_OCTAVE_EDGES_HZ), share=0.02)
        framewise = {
            "mfcc.coefficient": mfcc,
            "contrast.valley": valleys,
            "contrast.peak": peaks,
            "shape.centroid": spectra.centroid(spectrum),
            "shape.flux": spectra.flux(spectrum),
            "shape.rolloff": spectra.rolloff(spectrum, share=0.85),
            "shape.flatness": spectra.flatness(spectrum.power),
            "chroma.pitch_class": chroma,
        }
        per_beat = {
            "beat.timbre": mfcc[:, 1:],
            "beat.pitch": chroma,
            "beat.loudness": spectra.decibels(spectrum.power.sum(axis=1)),
        }
        return [Frames(spectrum.times, framewise | _beat_means(per_beat, mel_db, spectrum))]


def _beat_means(
    values: dict[str, np.ndarray], mel_db: np.ndarray, spectrum: Spectrogram
) -> dict[str, np.ndarray]:
    """Each frame's values replaced by the mean over the beat that it falls in."""
    _, beats = librosa().beat.beat_track(
        onset_envelope=spectra.onset_strength(mel_db, spectrum), sr=RATE, hop_length=spectrum.hop
    )
    edges = librosa().util.fix_frames(beats, x_min=0, x_max=len(mel_db))
    return {
        name: librosa().util.sync(value, edges, axis=0).repeat(np.diff(edges), axis=0)
        for name, value in values.items()
    }
