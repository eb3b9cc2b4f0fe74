"""The default feature set: timbre, loudness, rhythm, articulation, melody and harmony."""

from typing import ClassVar

import numpy as np

from affetto.audio.decode import Source
from affetto.features.base import Features, FeatureSet
from affetto.features.cues import harmony, loudness, melody, notes, rhythm, timbre
from affetto.features.cues.frames import Frames, read_frames
from affetto.features.timeline import Timeline

_PARTS = (timbre, loudness, rhythm, notes, harmony, melody)


class Cues(FeatureSet):
    version: ClassVar[int] = 3

    def measure(self, source: Source) -> Timeline:
        return self.measure_frames(read_frames(source))

    def measure_frames(self, frames: Frames) -> Timeline:
        """For a caller that has other uses for the frames too."""
        values = {name: value for part in _PARTS for name, value in part.measure(frames).items()}
        return Timeline(values, frames.sounding_at(frames.steps), frames.duration_s)

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        means = timeline.means(spans)
        features: Features = {}
        for part in _PARTS:
            for name, block in part.BLOCKS.items():
                features |= block.describe(means[name])
            features |= part.describe(means)
        return features
