"""Timbre and loudness: the spectrum's shape, how it moves, and how level varies."""

import numpy as np
from scipy import fft

from affetto.features.base import Features
from affetto.features.cues import peaks
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import MEL_BANDS, MEL_CENTRES_HZ, REGISTERS, register_means
from affetto.features.cues.series import Block, change, coarser, moving_mean, row_sums, shares

_COEFFICIENTS = 13
_DCT = fft.dct(np.eye(MEL_BANDS), norm="ortho")[:, 1 : _COEFFICIENTS + 1].astype(np.float32)
_OCTAVES = np.log2(MEL_CENTRES_HZ / 1000)
_SHAPE = np.column_stack([_OCTAVES, _OCTAVES**2, MEL_CENTRES_HZ > 1500]).astype(np.float32)
_MFCC = [f"mfcc_{number}" for number in range(1, _COEFFICIENTS + 1)]

BLOCKS = {
    "mfcc": Block("timbre", _MFCC, spread=True),
    "shape": Block("spectrum", ["centroid", "spread", "brightness", "flatness"], spread=True),
    "balance": Block("spectrum", [f"level_{name}" for name in REGISTERS], spread=True),
    "texture": Block("texture", [*peaks.TEXTURE, "detuning"], spread=True),
    "motion": Block(
        "motion", [f"{name}_{speed}" for speed in ("fast", "medium", "slow") for name in _MFCC]
    ),
    "dynamics": Block(
        "loudness", ["relative", "swell_fast", "swell_medium", "swell_slow"], spread=True
    ),
    "quiet": Block("loudness", ["quiet_share", "accent_share"]),
    "level": Block("level", ["power_db"]),
}


def measure(frames: Frames) -> dict[str, np.ndarray]:
    levels = coarser(frames.levels, 2)
    sounding = frames.sounding_at(len(levels))
    mfcc = levels @ _DCT
    amplitudes = np.exp(levels * np.float32(np.log(10) / 20))
    centroid, second_moment, brightness = (shares(amplitudes) @ _SHAPE).T
    spread = np.sqrt(np.maximum(second_moment - centroid**2, 0))
    loudness = 20 * np.log10(row_sums(amplitudes) / MEL_BANDS)
    flatness = row_sums(levels) / MEL_BANDS - loudness

    motion = []
    for factor in (1, 4, 16):
        smooth = coarser(mfcc, factor)
        moved = np.abs(change(smooth, 1, frames.sounding_at(len(smooth))))
        motion.append(frames.per_step(moved))
    fast, medium, slow = (moving_mean(loudness, width, sounding) for width in (5, 33, 161))
    columns = {
        "mfcc": [mfcc],
        "shape": [centroid, spread, brightness, flatness],
        "balance": [levels @ register_means() - loudness[:, None]],
        "texture": [frames.texture, frames.detuning],
        "motion": motion,
        "dynamics": [loudness, loudness - fast, fast - medium, medium - slow],
        "quiet": [(loudness < slow - 4).astype(np.float32), loudness > slow + 4],
        "level": [loudness + np.float32(10 * np.log10(frames.mean_power))],
    }
    return {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}


def describe(means: dict[str, np.ndarray]) -> Features:
    return {}
