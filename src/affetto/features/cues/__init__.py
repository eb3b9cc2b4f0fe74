"""The default feature set: timbre, loudness, rhythm, articulation, melody and harmony."""

from typing import ClassVar

import numpy as np

from affetto.audio.decode import Source
from affetto.features.base import Features, FeatureSet
from affetto.features.cues import harmony, loudness, melody, notes, rhythm, timbre
from affetto.features.cues.frames import LONG_FRAMES_PER_STEP, Frames, read_frames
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
        # Steps count from the first sound, and so may be up to a quarter second off the clock.
        silent = round(frames.first_frame / LONG_FRAMES_PER_STEP)
        values: dict[str, np.ndarray] = {}
        for start in range(silent, frames.steps, _STRETCH):
            before = min(start - silent, _MARGIN)
            stretch = frames.part(
                frames.first_frame + (start - before - silent) * LONG_FRAMES_PER_STEP,
                before + min(_STRETCH + _MARGIN, frames.steps - start),
            )
            measured = {"weight": stretch.sounding_at(stretch.steps)}
            for part in _PARTS:
                measured |= part.measure(stretch)
            for name, value in measured.items():
                if start == silent:
                    values[name] = np.zeros((frames.steps, *value.shape[1:]), np.float32)
                values[name][start : start + _STRETCH] = value[before : before + _STRETCH]
        weight = values.pop("weight")
        return Timeline(values, weight, frames.duration_s)

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        return self.describe_means(timeline.means(spans))

    def describe_means(self, means: dict[str, np.ndarray]) -> Features:
        features: Features = {}
        for part in _PARTS:
            for name, block in part.BLOCKS.items():
                features |= block.describe(means[name])
            features |= part.describe(means)
        return features
