"""The segments task's settings."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from affetto.corpora.corpus import Corpus
from affetto.emotions import emotion_scales
from affetto.errors import SettingsError
from affetto.evaluation.runs import Entries
from affetto.evaluation.segments.scoring import CONSENSUS
from affetto.options import Options, build
from affetto.segmentation.detector import Detector
from affetto.segmentation.frames import FRAMES

BASELINE = "random_boundaries"


class SegmentSettings(Options):
    """See conf/base/parameters_segments.yml."""

    model: str
    compare_models: list[str]
    extra_features: list[str]
    folds: int = Field(ge=2)
    reference: str
    structural_raters: list[str]
    other_references: bool
    rating_scale: tuple[float, float] | None
    min_change: float = Field(ge=0, le=2)
    emotion_model: str
    emotion_corpora: list[str]
    emotion_trials: int = Field(ge=1)
    export: list[Literal["txt", "lab", "svl", "jams"]]

    @field_validator("rating_scale")
    @classmethod
    def _rising(cls, ends: tuple[float, float] | None) -> tuple[float, float] | None:
        if ends and ends[0] >= ends[1]:
            raise ValueError(f"give [low, high]; got {list(ends)}")
        return ends

    def wanted_features(self, corpus: Corpus) -> list[str]:
        if corpus.segments is None or corpus.tracks["audio"].isna().all():
            return []
        filters = self.emotion_corpora or emotion_scales(corpus.scales)
        return [FRAMES, *self.extra_features, *(["cues"] if filters else [])]

    def marks_emotion(self, raters: Iterable[str]) -> bool:
        """Whether the reference, given a corpus's `raters`, is of emotion and not of structure."""
        heard = set(raters) if self.reference == CONSENSUS else {self.reference}
        return bool(heard - set(self.structural_raters))

    def detectors(self, models: Entries) -> dict[str, Detector]:
        """The headline detector, those that it is compared with, and the baseline."""
        names = [self.model, *self.compare_models, BASELINE]
        detectors = {name: build(models, name, Detector, key="models") for name in names}
        for name, detector in detectors.items():
            if detector.features not in (FRAMES, *self.extra_features):
                raise SettingsError(f"{name} needs {detector.features} in segments.extra_features")
        return detectors
