"""What the long frames keep of a spectrum: its peaks by pitch, and how rough and peaky it is."""

import numpy as np

from affetto.features.cues.scales import LONG_SIZE, LOWEST_NOTE, NOTES, RATE

_BIN_HZ = RATE / LONG_SIZE
_PER_SEMITONE = 3
# One spare semitone at each end leaves room to correct the tuning.
_FINE_BINS = (NOTES + 2) * _PER_SEMITONE
_CHUNK, _CHUNKS = 16, 104
_BINS = _CHUNK * _CHUNKS
_OCTAVES = ("0_125", "125_250", "250_500", "500_1k", "1k_2k", "2k_4k", "4k_6k")
_OCTAVE_STARTS = np.array([0, 2, 4, 8, 16, 32, 64])
_OCTAVE_CHUNKS = np.diff(np.r_[_OCTAVE_STARTS, _CHUNKS]).astype(np.float32)
_ONES = np.ones(_CHUNK, np.float32)
# Peaks more than 50 dB below a frame's highest are inaudible, and codecs drop them.
_MASKED = 10**-2.5

TEXTURE = (*(f"peakiness_{octave}" for octave in _OCTAVES), "roughness", "tonal_share")


def reduce(spectra: np.ndarray) -> np.ndarray:
    """Per frame: peak amplitudes in thirds of a semitone, then the columns of `TEXTURE`."""
    count = len(spectra)
    magnitudes = np.abs(spectra[:, :_BINS])
    highest = magnitudes.max(axis=1, keepdims=True) + np.float32(1e-12)
    magnitudes += highest * np.float32(1e-4)
    logs = np.log(magnitudes)
    # The geometric mean of a stretch of bins is the noise between its partials.
    mean_logs = logs.reshape(count, _CHUNKS, _CHUNK) @ _ONES / _CHUNK
    means = magnitudes.reshape(count, _CHUNKS, _CHUNK) @ _ONES / _CHUNK
    noise = np.exp(mean_logs)
    peakiness = np.add.reduceat(np.log(means) - mean_logs, _OCTAVE_STARTS, 1) / _OCTAVE_CHUNKS

    threshold = np.maximum(2 * noise, highest * np.float32(_MASKED))
    is_peak = (magnitudes.reshape(count, _CHUNKS, _CHUNK) > threshold[..., None]).reshape(count, -1)
    is_peak[:, :10] = is_peak[:, -20:] = False
    flat, logs, is_peak = magnitudes.ravel(), logs.ravel(), is_peak.ravel()
    is_peak[1:-1] &= (flat[1:-1] > flat[:-2]) & (flat[1:-1] >= flat[2:])
    at = np.flatnonzero(is_peak)
    left, centre, right = logs[at - 1], logs[at], logs[at + 1]
    offset = 0.5 * (right - left) / (2 * centre - left - right + np.float32(1e-6))
    frame = at // _BINS
    hertz = ((at - frame * _BINS).astype(np.float32) + offset) * np.float32(_BIN_HZ)
    amplitude = flat[at] * np.exp(0.25 * (right - left) * offset) - threshold.ravel()[at // _CHUNK]

    place = (np.log2(hertz / 440) * 12 + (69 - LOWEST_NOTE + 1.5)) * _PER_SEMITONE
    cell = frame * _FINE_BINS + place.astype(int)
    fine = np.bincount(cell, amplitude, count * _FINE_BINS).reshape(count, _FINE_BINS)
    tonal_share = fine.sum(axis=1) / (means.sum(axis=1) * _CHUNK)
    roughness = _roughness(frame, hertz, amplitude, count)
    return np.column_stack([fine, peakiness, roughness, tonal_share]).astype(np.float32)


def _roughness(frame: np.ndarray, hertz: np.ndarray, size: np.ndarray, count: int) -> np.ndarray:
    """Plomp and Levelt's beating between near peaks (Sethares's curve), per unit of amplitude."""
    total = np.zeros(count)
    bandwidth = 0.24 / (0.0207 * hertz + 18.96)
    for gap in (1, 2, 3):
        # The cap keeps the exponentials from becoming denormal numbers, which are slow.
        apart = np.minimum(np.abs(hertz[gap:] - hertz[:-gap]) * bandwidth[:-gap], 8)
        beating = (np.exp(-3.51 * apart) - np.exp(-5.75 * apart)) * (frame[gap:] == frame[:-gap])
        total += np.bincount(frame[gap:], beating * np.minimum(size[gap:], size[:-gap]), count)
    return total / (np.bincount(frame, size, count) + 1e-12)


def tune(reduced: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Semitones centred on the recording's own tuning, the texture, and the share off centre."""
    fine, texture = reduced[:, :_FINE_BINS], reduced[:, _FINE_BINS:].copy()
    # The bass is left out: its peaks are too wide to tell a third of a semitone.
    thirds = np.sqrt(fine[:, 24 * _PER_SEMITONE :]).sum(axis=0).reshape(-1, _PER_SEMITONE)
    first = _PER_SEMITONE - 1 + int(thirds.sum(axis=0).argmax())
    flat, centre, sharp = (
        fine[:, first + third :: _PER_SEMITONE][:, :NOTES] for third in range(_PER_SEMITONE)
    )
    between = flat + sharp
    detuning = between[:, 24:].sum(axis=1) / ((between + centre)[:, 24:].sum(axis=1) + 1e-12)
    return centre + 0.6 * between, texture, detuning
