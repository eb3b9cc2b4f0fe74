"""Tracks with their features and labels, ready to learn from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from affetto.models.regressor import Scaler

MIN_TRACKS = 15
"""No static model is trained on fewer."""


@dataclass(frozen=True)
class Examples:
    """`features` and `labels` share their index. `groups` and `weights` are shaped (tracks,)."""

    features: pd.DataFrame
    labels: pd.DataFrame
    groups: np.ndarray
    weights: np.ndarray
    errors: pd.DataFrame | None = field(default=None, kw_only=True)
    """The labels' standard errors, where `weights` come from them."""

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self, chosen: np.ndarray | slice) -> "Examples":
        """The tracks where the boolean `chosen` is true, or those of a slice."""
        labels = self.labels[chosen]
        errors = None if self.errors is None else self.errors[chosen]
        # Weights follow the labels' variance, in which the tracks left out must have no say.
        weights = self.weights[chosen] if errors is None else weights_from_errors(labels, errors)
        return Examples(self.features[chosen], labels, self.groups[chosen], weights, errors=errors)

    def without_each(self, folds: np.ndarray) -> dict[int, "Examples"]:
        """The tracks outside each fold. They are kept, so that a search scales them only once."""
        if (key := folds.tobytes()) not in self._outside_folds:
            self._outside_folds[key] = {fold: self.rows(folds != fold) for fold in np.unique(folds)}
        return self._outside_folds[key]

    @cached_property
    def _outside_folds(self) -> dict[bytes, dict[int, "Examples"]]:
        return {}

    def columns(self, names: list[str]) -> "Examples":
        return replace(self, features=self.features[names])

    @cached_property
    def scaler(self) -> Scaler:
        return Scaler.fit(list(self.features), self.features.to_numpy(float))

    @cached_property
    def inputs(self) -> np.ndarray:
        """The standardised features."""
        return self.scaler.transform(self.features.to_numpy(float))

    @cached_property
    def label_mean(self) -> np.ndarray:
        return self.labels.to_numpy(float).mean(axis=0)

    @cached_property
    def label_scale(self) -> np.ndarray:
        return np.maximum(self.labels.to_numpy(float).std(axis=0), 1e-9)

    @cached_property
    def outputs(self) -> np.ndarray:
        """The standardised labels."""
        return (self.labels.to_numpy(float) - self.label_mean) / self.label_scale

    @cached_property
    def families(self) -> dict[str, np.ndarray]:
        """The columns of each feature family."""
        family = pd.Series([family_of(name) for name in self.features])
        return {str(name): columns for name, columns in family.groupby(family).indices.items()}


def family_of(feature: str) -> str:
    """`cues/timbre` for `cues/timbre.flatness`. A user's own table counts as one family."""
    return "table" if feature.startswith("table/") else feature.partition(".")[0]


def musical_family(family: str) -> str:
    """Families that start with one word belong together: `harmony_chords` and `harmony_mode`."""
    return family.partition("_")[0]


def weights_from_errors(labels: pd.DataFrame, errors: pd.DataFrame) -> np.ndarray:
    """A weight per track, with mean 1: the inverse of its label noise plus the model's own error.

    The noise is pooled over targets, because the error of a share depends on the share itself.
    The model's own error is taken as a quarter of the labels' variance.
    """
    noise = (errors**2 / labels.var().clip(lower=1e-12)).mean(axis=1)
    precision = 1 / (0.25 + noise.fillna(noise.max()).fillna(0).to_numpy())
    return precision / precision.mean()
