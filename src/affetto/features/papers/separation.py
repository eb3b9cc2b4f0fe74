"""Harmonic-percussive separation by median filters (Fitzgerald 2010), and its chromagram."""

import warnings

import numpy as np

from affetto.features.papers.spectra import RATE, Spectrogram, librosa, spectrogram

# Six whole octaves, so that no pitch class is covered more often than another (thesis 3.5.2).
LOWEST_HZ, HIGHEST_HZ = 100.0, 6400.0
# Frames of 186 ms, the thesis's 200 ms for harmony, just tell semitones apart at 100 Hz.
_SIZE, _HOP = 4096, 1024
_KERNEL = 17


def harmonic_spectrogram(samples: np.ndarray) -> Spectrogram:
    """The sustained part of mono samples at `RATE`, up to `HIGHEST_HZ`."""
    whole = spectrogram(samples, size=_SIZE, hop=_HOP)
    magnitude = whole.magnitude[:, whole.frequencies < HIGHEST_HZ]
    sustained = _median_along_rows(magnitude.T).T
    percussive = _median_along_rows(magnitude)
    mask = librosa().util.softmask(sustained, percussive, power=2)
    return Spectrogram(np.ascontiguousarray(magnitude * mask), _SIZE, _HOP)


def chromagram(
    spectrum: Spectrogram, *, low_hz: float = LOWEST_HZ, high_hz: float = HIGHEST_HZ
) -> np.ndarray:
    """The amplitude of each pitch class from C on, shaped (frames, 12), corrected for tuning."""
    # librosa infers the frame's size from the number of bins, so those cut off are put back.
    bins = librosa().util.fix_length(spectrum.magnitude.T, size=spectrum.size // 2 + 1, axis=0)
    with warnings.catch_warnings():
        # Without any pitch, librosa rightly assumes standard tuning.
        warnings.filterwarnings("ignore", "Trying to estimate tuning")
        tuning = librosa().estimate_tuning(S=bins, sr=RATE)
    used = (spectrum.frequencies >= low_hz) & (spectrum.frequencies < high_hz)
    # Each bin counts for one pitch class. Overlapping filters would pass for minor seconds.
    classes = np.rint(librosa().hz_to_midi(spectrum.frequencies[used]) - tuning).astype(int) % 12
    return np.sqrt(spectrum.power[:, used] @ np.eye(12, dtype=np.float32)[classes])


def _median_along_rows(values: np.ndarray) -> np.ndarray:
    from scipy.ndimage import median_filter

    # SciPy's running median, several times as fast as its general one, takes 1-D input only.
    half = _KERNEL // 2
    padded = np.pad(values, ((0, 0), (half, half)), mode="symmetric")
    return median_filter(padded.ravel(), _KERNEL).reshape(padded.shape)[:, half:-half]
