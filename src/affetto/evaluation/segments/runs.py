"""What the segments task's training hands to its evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from affetto.evaluation.runs import IDENTITY
from affetto.segmentation.detector import Candidates, Detector

FILTERED = "+filter"
"""Ends a detector's name where its boundaries have passed the emotion filter."""


@dataclass(frozen=True)
class SegmentRuns:
    """Everything here is out of fold.

    predictions: per model, reference (`target`) and track: `truth` and `prediction`, in seconds.
    found: per model and track: `prediction`, and the novelty `curve` at `curve_times_s`.
    segments: the chosen model's segments.
    rated: the filter's predictions for the annotators' own segments, from `predict_rated`.
    """

    FORMAT_VERSION: ClassVar[int] = 1

    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    found: pd.DataFrame = field(default_factory=pd.DataFrame)
    segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    fingerprint: str = ""
    rated: pd.DataFrame = field(default_factory=pd.DataFrame)


def found_table(
    found: Mapping[str, Mapping[str, Candidates]],
    tracks: pd.DataFrame,
    detectors: Mapping[str, Detector],
) -> pd.DataFrame:
    rows = [
        {"model": name, "features": detectors[name.removesuffix(FILTERED)].features, "track": track}
        | {"prediction": it.times_s, "curve_times_s": it.curve_times_s}
        | {"curve": it.curve.astype(float)}
        for name, by_track in found.items()
        for track, it in sorted(by_track.items())
    ]
    return pd.DataFrame(rows).join(tracks[["group", "fold", "duration_s"]], on="track")


def prediction_table(
    found: pd.DataFrame, targets: Mapping[str, Mapping[str, np.ndarray]]
) -> pd.DataFrame:
    truths = pd.DataFrame(
        [(name, track, times) for name, own in targets.items() for track, times in own.items()],
        columns=["target", "track", "truth"],
    )
    columns = ["track", "group", "fold", "duration_s", "target", "truth", "prediction", *IDENTITY]
    return truths.merge(found, on="track")[columns]
