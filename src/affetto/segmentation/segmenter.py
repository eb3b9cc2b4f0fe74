"""A trained segmenter, and its saved format. With the default detector it needs NumPy alone."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from affetto.audio.decode import Source
from affetto.errors import DataError
from affetto.features.base import FeatureSet
from affetto.features.cues import Cues
from affetto.features.cues.frames import Frames, read_frames
from affetto.features.cues.scales import SHORT_FPS
from affetto.features.timeline import Timeline
from affetto.models.regressor import Regressor
from affetto.models.saved_types import from_entry, to_entry
from affetto.segmentation.detector import Detector, Weights, inner
from affetto.segmentation.emotion import MIN_CHANGE, Emotion, Segment, emotion_in, segments_between
from affetto.segmentation.frames import SegmentFrames


@dataclass(frozen=True)
class Segmenter:
    """`parts` holds the `detector` and its `features`, as `to_entry` gives them."""

    FORMAT_VERSION: ClassVar[int] = 1

    parts: dict[str, dict[str, Any]]
    weights: Weights
    versions: dict[str, int]
    """Of the code whose output it was trained on."""
    emotion: Regressor | None = None
    """Valence and arousal from `cues`."""
    min_change: float = MIN_CHANGE
    about: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, detector: Detector, features: FeatureSet, weights: Weights, **rest: Any
    ) -> "Segmenter":
        parts = {"detector": to_entry(detector), "features": to_entry(features)}
        versions = {"detector": detector.version, "features": features.version}
        return cls(parts, weights, versions | {"cues": Cues.version}, **rest)

    @cached_property
    def detector(self) -> Detector:
        detector = from_entry(self.parts["detector"], Detector)
        self._check("detector", detector.version)
        return detector

    @cached_property
    def features(self) -> FeatureSet:
        features = from_entry(self.parts["features"], FeatureSet)
        self._check("features", features.version)
        return features

    def segment(self, source: Source, *, min_change: float | None = None) -> list[Segment]:
        """The segments of a file or of samples. A higher `min_change` gives fewer."""
        frames, emotion, measured = read_frames(source), None, None
        if self.emotion is not None:
            self._check("cues", Cues.version)
            emotion = emotion_in(Cues().measure_frames(frames), Cues(), self.emotion)
        if not isinstance(self.features, SegmentFrames):
            measured = self.features.measure(source)
        return self.segment_frames(frames, emotion, min_change=min_change, measured=measured)

    def segment_frames(
        self,
        frames: Frames,
        emotion: Emotion | None,
        *,
        min_change: float | None = None,
        measured: Timeline | None = None,
    ) -> list[Segment]:
        """For a caller that has the frames. A detector on other features needs those `measured`."""
        timeline = SegmentFrames().measure_frames(frames)
        found = self.detector.find(measured or timeline, self.weights)
        # Silence around the music joins the first and last segments.
        start_s, end_s = np.flatnonzero(frames.sounding)[[0, -1]] / SHORT_FPS
        return segments_between(
            start_s + inner(found.times_s - start_s, end_s - start_s),
            frames.duration_s,
            level_db=timeline.values["level_db"],
            emotion=emotion,
            min_change=self.min_change if min_change is None else min_change,
        )

    def _check(self, part: str, version: int) -> None:
        if self.versions[part] != version:
            raise DataError(
                f"this segmenter was trained on version {self.versions[part]} of its {part}, "
                f"and this release of Affetto has version {version}: train it again"
            )
