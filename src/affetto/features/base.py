"""The interface of a feature set."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from affetto.audio.decode import Source
from affetto.features.timeline import Timeline
from affetto.options import Options

Features = dict[str, np.ndarray]
"""Values shaped (spans,), by names of the form `family.feature`."""


class FeatureSet(Options):
    """Measures a recording once, then describes any spans of it. Its fields are its options."""

    version: ClassVar[int]
    """Raise this when `measure` changes: it is part of the cache's key."""

    source_column: ClassVar[str] = "audio"
    """The column of a corpus's tracks that names the file to measure."""

    @abstractmethod
    def measure(self, source: Source) -> Timeline:
        """The costly, cached part. Raises `AudioError` for a recording that it cannot use."""

    @abstractmethod
    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        """Finite features for each (start_s, end_s) row of `spans`."""

    def describe_clip(self, timeline: Timeline) -> dict[str, float]:
        """The features of the whole recording."""
        features = self.describe(timeline, timeline.whole)
        return {name: float(values[0]) for name, values in features.items()}
