"""A trained sequence model and its saved format, and the features that it takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from affetto.errors import DataError
from affetto.features.base import FeatureSet
from affetto.features.timeline import Timeline
from affetto.models.saved_types import from_entry
from affetto.models.sequence.base import SequenceModel

Measured = Mapping[str, tuple[FeatureSet, Timeline]]
"""One recording: each feature set with its timeline, by the set's name."""


def step_features(
    measured: Measured, windows_s: Sequence[tuple[float, float]]
) -> tuple[list[str], np.ndarray]:
    """Names, as `set/family.name@before,after`, and values shaped (steps, features).

    Each window reaches that many seconds before and after the end of each half second.
    """
    steps = min(len(timeline.weight) for _, timeline in measured.values())
    names, blocks = [], []
    for name, (feature_set, timeline) in measured.items():
        for before_s, after_s in windows_s:
            spans = timeline.windows(before_s=before_s, after_s=after_s)[:steps]
            described = feature_set.describe(timeline, spans)
            names += [f"{name}/{feature}@{before_s:g},{after_s:g}" for feature in described]
            blocks.append(np.array(list(described.values()), np.float32))
    return names, np.ascontiguousarray(np.vstack(blocks).T)


@dataclass(frozen=True)
class CurvePredictor:
    """`entry` names the model's class and options, as `to_entry` gives them.

    `bounds`, shaped (2, targets), are the ends of each scale.
    """

    FORMAT_VERSION: ClassVar[int] = 1

    entry: dict[str, Any]
    state: dict[str, np.ndarray]
    targets: list[str]
    bounds: np.ndarray
    names: list[str]
    windows_s: list[tuple[float, float]]
    about: dict[str, Any] = field(default_factory=dict)
    """Where it comes from: corpus, credit, caveat, model, and features with their versions."""

    def curves(self, measured: Measured) -> np.ndarray:
        """One recording's curves, shaped (steps, targets), at the `times` of its timelines."""
        for name, version in self.about.get("versions", {}).items():
            if name in measured and measured[name][0].version != version:
                raise DataError(
                    f"this model was trained on version {version} of {name}, and this release of "
                    f"Affetto has version {measured[name][0].version}: train it again"
                )
        return self.predict(*step_features(measured, self.windows_s))

    def predict(self, names: list[str], features: np.ndarray) -> np.ndarray:
        """One song's curves, from named features shaped (steps, features)."""
        if names != self.names:
            position = {name: index for index, name in enumerate(names)}
            if missing := [name for name in self.names if name not in position]:
                raise DataError(
                    f"the model needs {len(missing)} more features, such as {missing[0]}"
                )
            features = features[:, [position[name] for name in self.names]]
        model = from_entry(self.entry, SequenceModel)
        return np.clip(model.predict(self.state, features), *self.bounds)
