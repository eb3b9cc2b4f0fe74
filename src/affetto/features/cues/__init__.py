"""The default feature set: timbre, loudness, rhythm, articulation, melody and harmony."""

from typing import ClassVar

import numpy as np

from affetto.audio.decode import Source
from affetto.features.base import Features, FeatureSet
from affetto.features.cues import harmony, loudness, melody, notes, rhythm, timbre
from affetto.features.cues.frames import Frames, read_frames
from affetto.features.timeline import Timeline

_PARTS = (timbre, loudness, rhythm, notes, harmony, melody)
# Long recordings are measured five minutes at a time, with enough around each to hide the cuts.
_STRETCH, _MARGIN = 600, 24


class Cues(FeatureSet):
    version: ClassVar[int] = 4

    def measure(self, source: Source) -> Timeline:
        return self.measure_frames(read_frames(source))

    def measure_frames(self, frames: Frames) -> Timeline:
        """For a caller that has other uses for the frames too."""
        values: dict[str, np.ndarray] = {}
        for start in range(0, frames.steps, _STRETCH):
            before = min(start, _MARGIN)
            stretch = frames.part(start - before, start + _STRETCH + _MARGIN)
            for part in _PARTS:
                for name, value in part.measure(stretch).items():
                    if start == 0:
                        values[name] = np.empty((frames.steps, *value.shape[1:]), np.float32)
                    values[name][start : start + _STRETCH] = value[before : before + _STRETCH]
        return Timeline(values, frames.sounding_at(frames.steps), frames.duration_s)

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        means = timeline.means(spans)
        features: Features = {}
        for part in _PARTS:
            for name, block in part.BLOCKS.items():
                features |= block.describe(means[name])
            features |= part.describe(means)
        return features
