"""Frames for boundary detectors, as feature sets so that they pass through the cache."""

import math
from typing import ClassVar

import numpy as np

from affetto.audio.decode import Source
from affetto.features.base import Features, FeatureSet
from affetto.features.cues.frames import Frames, read_frames
from affetto.features.timeline import STEP_S, Timeline

FRAMES = "segment_frames"
"""The entry of `feature_sets` for `SegmentFrames`."""


class FrameSet(FeatureSet):
    """Keeps frames at their own rate, not per half second: a detector reads them unsummarised."""

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        start, end = np.clip(spans, 0, timeline.duration_s).T
        return {"frames.duration_s": end - start}


def timeline_of(values: dict[str, np.ndarray], duration_s: float) -> Timeline:
    steps = max(1, math.ceil(duration_s / STEP_S))
    return Timeline(values, np.ones(steps, np.float32), duration_s)


class SegmentFrames(FrameSet):
    """The frames of `cues`, free of gain: mel `levels`, `pitch`, and a `level_db` per step."""

    version: ClassVar[int] = 1

    def measure(self, source: Source) -> Timeline:
        return self.measure_frames(read_frames(source))

    def measure_frames(self, frames: Frames) -> Timeline:
        power = frames.power.reshape(frames.steps, -1).mean(axis=1) / frames.mean_power
        values = {
            "levels": frames.levels,
            "pitch": frames.pitch * np.float32(frames.mean_power**-0.5),
            "level_db": 10 * np.log10(power + 1e-6),
        }
        return timeline_of(values, frames.duration_s)
