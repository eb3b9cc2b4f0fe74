"""Loudness: how the level swells and falls, and the level itself.

The family `level` is the only one that changes with playback gain.
"""

import numpy as np

from affetto.features.base import Features
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import REGISTERS, register_means
from affetto.features.cues.series import Block, change, coarser, moving_mean, row_sums

_SWELLS = ("fast", "medium", "slow")

BLOCKS = {
    "dynamics": Block(
        "loudness_dynamics", ["relative", *(f"swell_{speed}" for speed in _SWELLS)], spread=True
    ),
    "quiet": Block("loudness_dynamics", ["quiet_share", "accent_share"]),
    "surge": Block("loudness_surge", list(REGISTERS), spread=True),
    "level": Block("level", ["intensity", *(f"{name}_db" for name in REGISTERS)]),
}


def measure(frames: Frames) -> dict[str, np.ndarray]:
    # Perceived loudness grows with about the fourth root of the power in each band.
    specific = np.sqrt(np.sqrt(coarser(frames.mel, 2) / np.float32(frames.mean_power)))
    registers = specific @ register_means()
    loudness = 40 * np.log10(row_sums(specific) / specific.shape[1] + 0.03)
    sounding = frames.sounding_at(len(loudness))
    fast, medium, slow = (moving_mean(loudness, width, sounding) for width in (5, 33, 161))
    absolute = np.column_stack([loudness, 40 * np.log10(registers + 0.03)]) + frames.level_db
    columns = {
        "dynamics": [loudness, loudness - fast, fast - medium, medium - slow],
        "quiet": [(loudness < slow - 4).astype(np.float32), loudness > slow + 4],
        "surge": [np.maximum(change(specific, 1, sounding), 0) @ register_means()],
        "level": [absolute],
    }
    return {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}


def describe(means: dict[str, np.ndarray]) -> Features:
    return {}
