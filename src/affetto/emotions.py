"""The scales of emotion: the nine of GEMS, and valence and arousal from -1 to 1."""

from collections.abc import Collection

import numpy as np

GEMS = (
    *("amazement", "solemnity", "tenderness", "nostalgia", "calmness"),
    *("power", "joyful_activation", "tension", "sadness"),
)
SCALES = ["valence", "arousal"]
BOUNDS = np.array([[-1.0, -1.0], [1.0, 1.0]])
"""The low and the high ends of `SCALES`."""


def emotion_scales(scales: Collection[str]) -> list[str]:
    """A corpus's names for valence and arousal, which some call energy. Empty without both."""
    names = ["valence", "arousal" if "arousal" in scales else "energy"]
    return names if all(name in scales for name in names) else []


def to_unit_scale(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Map the ends of each scale, shaped (2, scales), to -1 and 1."""
    return 2 * (values - bounds[0]) / (bounds[1] - bounds[0]) - 1
