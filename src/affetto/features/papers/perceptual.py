"""The nine cues of thesis Table 3.3, estimated from the audio, as a feature set."""

import numpy as np

from affetto.features.base import Features
from affetto.features.cues import Cues
from affetto.features.cues.perceptual import PERCEPTUAL
from affetto.features.timeline import Timeline


class PerceptualCues(Cues):
    """One family, `perceptual`, with one feature of `cues` for each cue."""

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        features = super().describe(timeline, spans)
        return {f"perceptual.{cue}": features[name] for cue, name in PERCEPTUAL.items()}
