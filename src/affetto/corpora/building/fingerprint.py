"""A fingerprint of a recording's sound, after Haitsma and Kalker (2002).

Each bit says whether the slope between two mel bands is rising or falling. That survives a change
of gain, codec or equalisation.
"""

from typing import ClassVar

import numpy as np
from scipy import ndimage

from affetto.audio.decode import Source
from affetto.features.base import Features, FeatureSet
from affetto.features.cues.frames import Frames, read_frames
from affetto.features.cues.scales import SHORT_FPS
from affetto.features.timeline import Timeline

CODES_PER_S = 16
BITS = 32

_FIRST_BAND = 1
# Smoothing lets codes agree when two copies' frames fall between each other.
_SMOOTHING_FRAMES = 9
_LAG_FRAMES = 16


class Fingerprint(FeatureSet):
    """A feature set only so that it is measured in parallel and cached like the others.

    codes: (steps, 8) words of 32 bits, 0 in silence.
    anchor: (steps,) which of the step's codes is least likely to change in another copy.
    """

    version: ClassVar[int] = 1

    def measure(self, source: Source) -> Timeline:
        return self.measure_frames(read_frames(source))

    def measure_frames(self, frames: Frames) -> Timeline:
        """For a caller that has the frames already."""
        hop = SHORT_FPS // CODES_PER_S
        bands = frames.levels[:, _FIRST_BAND : _FIRST_BAND + BITS + 1]
        slopes = ndimage.gaussian_filter1d(np.diff(bands), _SMOOTHING_FRAMES, axis=0)
        padded = np.pad(slopes, [(_LAG_FRAMES, _LAG_FRAMES), (0, 0)], mode="edge")
        change = padded[2 * _LAG_FRAMES :: hop] - padded[: -2 * _LAG_FRAMES : hop]
        change *= frames.sounding[::hop, None]
        codes = np.packbits(change > 0, axis=1).view("<u4")
        firmness = np.tanh(np.abs(change)).sum(axis=1).reshape(frames.steps, -1)
        values = {
            "codes": codes.reshape(frames.steps, -1),
            "anchor": firmness.argmax(axis=1).astype(np.uint8),
        }
        return Timeline(values, frames.sounding_at(frames.steps), frames.duration_s)

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        return {"length.seconds": np.minimum(spans[:, 1], timeline.duration_s) - spans[:, 0]}
