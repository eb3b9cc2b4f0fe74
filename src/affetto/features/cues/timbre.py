"""Timbre: the spectrum's shape, its fine texture, and how both move."""

import numpy as np

from affetto.features.base import Features
from affetto.features.cues import peaks
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import (
    MEL_BANDS,
    MEL_CENTRES_HZ,
    REGISTERS,
    SHORT_FPS,
    register_means,
)
from affetto.features.cues.series import Block, change, coarser, power_spectrum, row_sums, shares

_COEFFICIENTS = 13
_DCT = np.cos(np.pi / MEL_BANDS * np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(MEL_BANDS)))
_DCT = (_DCT / np.linalg.norm(_DCT, axis=0)).astype(np.float32)
_OCTAVES = np.log2(MEL_CENTRES_HZ / 1000)
_SHAPE = np.column_stack([_OCTAVES, _OCTAVES**2, MEL_CENTRES_HZ > 1500]).astype(np.float32)
_MFCC = [f"mfcc_{number}" for number in range(1, _COEFFICIENTS + 1)]
_SPEEDS = {"fast": 1, "medium": 4, "slow": 16}
# Ripples: how fast (from so many Hz) each scale of spectral detail (from that cosine) fluctuates.
_DETAILS = {"level": 0, "tilt": 1, "broad": 3, "formant": 7, "narrow": 13, "partial": 23}
_RIPPLES_HZ = (1, 2, 3, 5, 9, 17)
_SECOND = np.hanning(SHORT_FPS + 2)[1:-1].astype(np.float32)


def _members(starts: list[int], count: int) -> np.ndarray:
    inside = np.digitize(np.arange(count), starts)[:, None] == np.arange(1, len(starts) + 1)
    return (inside / inside.sum(axis=0)).astype(np.float32)


_BY_DETAIL = _members(list(_DETAILS.values()), MEL_BANDS)
_BY_RATE = _members(list(_RIPPLES_HZ), SHORT_FPS // 2 + 1)

BLOCKS = {
    "mfcc": Block("timbre_mfcc", _MFCC, spread=True),
    "shape": Block("timbre_shape", ["centroid", "spread", "brightness", "flatness"], spread=True),
    "balance": Block("timbre_shape", [f"share_{name}_db" for name in REGISTERS], spread=True),
    "texture": Block("timbre_texture", [*peaks.TEXTURE, "detuning"]),
    "motion": Block("timbre_motion", [f"{name}_{speed}" for speed in _SPEEDS for name in _MFCC]),
    "ripple": Block(
        "timbre_ripple", [f"{detail}_{hz}_hz" for detail in _DETAILS for hz in _RIPPLES_HZ]
    ),
}


def measure(frames: Frames) -> dict[str, np.ndarray]:
    levels = coarser(frames.levels, 2)
    mfcc = levels @ _DCT[:, 1 : _COEFFICIENTS + 1]
    amplitudes = np.exp(levels * np.float32(np.log(10) / 20))
    centroid, second_moment, brightness = (shares(amplitudes) @ _SHAPE).T
    spread = np.sqrt(np.maximum(second_moment - centroid**2, 0))
    overall = 20 * np.log10(row_sums(amplitudes) / MEL_BANDS)
    smoothed = (coarser(mfcc, factor) for factor in _SPEEDS.values())
    columns = {
        "mfcc": [mfcc],
        "shape": [centroid, spread, brightness, row_sums(levels) / MEL_BANDS - overall],
        "balance": [levels @ register_means() - overall[:, None]],
        "texture": [frames.texture, frames.detuning],
        "motion": [
            frames.per_step(np.abs(change(smooth, 1, frames.sounding_at(len(smooth)))))
            for smooth in smoothed
        ],
        "ripple": [_ripples(frames)],
    }
    return {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}


def _ripples(frames: Frames) -> np.ndarray:
    """(steps, details, rates): the spectro-temporal modulation of each second, as log power."""
    cosines = _DCT.T @ np.maximum(frames.levels, np.float32(-50)).T
    odd_step = -len(frames.levels) % SHORT_FPS
    seconds = np.pad(cosines, ((0, 0), (0, odd_step))).reshape(MEL_BANDS, -1, SHORT_FPS)
    sounding = np.pad(frames.sounding, (0, odd_step)).reshape(-1, SHORT_FPS) * _SECOND
    seconds -= (row_sums(seconds * sounding) / (row_sums(sounding) + 1e-6))[..., None]
    power = power_spectrum(seconds * sounding, SHORT_FPS) @ _BY_RATE
    power = np.einsum("csr,cd->sdr", power, _BY_DETAIL, optimize=True)
    power /= (row_sums(sounding**2) + 1e-3)[:, None, None]
    return np.log(power + 0.05).repeat(2, axis=0)[: frames.steps]


def describe(means: dict[str, np.ndarray]) -> Features:
    return {}
