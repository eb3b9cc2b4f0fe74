"""The interface of a sequence model.

What a model learns is a flat dictionary of arrays, so every model is saved without pickle.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from affetto.errors import DataError
from affetto.features.context import with_context
from affetto.features.timeline import STEP_S
from affetto.models.sequence.filters import moving_average
from affetto.models.sequence.moments import Moments
from affetto.models.sequence.songs import Songs
from affetto.options import Options

State = dict[str, np.ndarray]

MIN_SONGS = 2
# Standardised features are cut here, so that unfamiliar music cannot give wild predictions.
_LIMIT_SD = 5.0


@dataclass(frozen=True)
class Training:
    """The circumstances of one fit.

    on_epoch: called with a curve's name, the epoch, and the training and validation errors.
    checkpoints: a folder in which networks keep their progress, and from which they resume.
    """

    seed: int = 0
    on_epoch: Callable[[str, int, float, float], None] | None = None
    checkpoints: Path | None = None
    name: str = ""
    """Tells apart the learning curves of a model's parts."""

    def of_part(self, part: str) -> "Training":
        return replace(self, name=f"{self.name}/{part}".lstrip("/"))


class SequenceModel(Options):
    """Predicts curves for a song of any length. Its fields are its options.

    A subclass sees standardised features and one target at a time, unless it is `joint`.
    """

    select: PositiveInt | None = None
    """Keep this many features, chosen for each target separately (thesis 4.8)."""

    context: bool = False
    """Add each feature's moving average and autoregressive filter as features (thesis 4.8.2)."""

    smooth_s: NonNegativeFloat = 0.0
    """Width of a centred moving average over the predictions."""

    joint: ClassVar[bool] = False
    """Whether curves come shaped (steps, targets): all targets at once, unless `select` is set."""

    @abstractmethod
    def learn(self, songs: Songs, training: Training) -> State:
        """Fit to standardised features."""

    @abstractmethod
    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        """One song's curve from its standardised features."""

    def fit(self, songs: Songs, training: Training | None = None) -> State:
        """Learn from songs whose curves are shaped (steps, targets)."""
        training = training or Training()
        targets = range(songs.curves[0].shape[1] if len(songs) else 1)
        if (fewest := min(len(songs.of_target(target)) for target in targets)) < MIN_SONGS:
            raise DataError(f"a model needs {MIN_SONGS} rated songs to learn from; got {fewest}")
        state = _scaling(songs.features)
        songs = replace(
            songs,
            features=[self._inputs(state, table) for table in songs.features],
            names=songs.names and songs.names * (3 if self.context else 1),
        )
        if self._at_once:
            return state | nest("all", self.learn(songs, training))
        for target in targets:
            one = songs.of_target(target)
            if self.select:
                columns = state[f"columns{target}"] = Moments.of(one.rated()).best(self.select)
                one = one.columns(columns)
            if self.joint:
                one = replace(one, curves=[curve[:, None] for curve in one.curves])
            state |= nest(f"target{target}", self.learn(one, training.of_part(f"target{target}")))
        return state | {"targets": np.array(len(targets))}

    def predict(self, state: State, features: np.ndarray) -> np.ndarray:
        """Curves shaped (steps, targets) for features shaped (steps, features)."""
        features = self._inputs(state, features)
        if self._at_once:
            curves = self.apply(part(state, "all"), features)
        else:
            curves = np.column_stack(
                [
                    self.apply(
                        part(state, f"target{target}"),
                        features[:, state[f"columns{target}"]] if self.select else features,
                    )
                    for target in range(int(state["targets"]))
                ]
            )
        return moving_average(curves, reach=round(self.smooth_s / STEP_S / 2))

    def held_out(self, songs: Songs, training: Training, *, folds: int) -> list[np.ndarray]:
        """Each training song's curve from a fit that saw none of its group, for a second stage."""
        curves: dict[int, np.ndarray] = {}
        for fitting, validating in songs.splits(folds, seed=training.seed):
            state = self.learn(songs.take(fitting), training)
            curves |= {i: self.apply(state, songs.features[i]) for i in validating}
        return [curves[i] for i in range(len(songs))]

    def _inputs(self, state: State, features: np.ndarray) -> np.ndarray:
        scaled = np.subtract(features, state["mean"], dtype=np.float32)
        scaled *= state["gain"]
        np.clip(scaled, -_LIMIT_SD, _LIMIT_SD, out=scaled)
        return with_context(scaled).astype(np.float32) if self.context else scaled

    @property
    def _at_once(self) -> bool:
        return self.joint and not self.select


def nest(name: str, state: Mapping[str, np.ndarray]) -> State:
    """A part's state, under names that `part` finds again."""
    # A NumPy scalar would be saved as a plain number, and not load as an array.
    return {f"{name}.{key}": np.asarray(value) for key, value in state.items()}


def part(state: Mapping[str, np.ndarray], name: str) -> State:
    prefix = f"{name}."
    return {key[len(prefix) :]: value for key, value in state.items() if key.startswith(prefix)}


def _scaling(tables: list[np.ndarray]) -> State:
    """Mean and reciprocal spread of each feature. Songs count alike, whatever their length."""
    mean = np.mean([table.mean(axis=0, dtype=float) for table in tables], axis=0)
    spread = np.sqrt(np.mean([np.square(table - mean).mean(axis=0) for table in tables], axis=0))
    varies = spread > 1e-6 * np.abs(mean) + 1e-30
    gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
    return {"mean": mean.astype(np.float32), "gain": gain.astype(np.float32)}
