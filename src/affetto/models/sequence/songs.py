"""The training data of a sequence model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from affetto.evaluation.splits import assign_folds


@dataclass(frozen=True)
class Songs:
    """Songs of any lengths, one row every half second from the start of each.

    features: arrays shaped (steps, features).
    curves: arrays shaped (steps, targets), or (steps,) for one target. NaN where not rated.
    groups: for each song, what an inner split must keep together.
    names: of the features, as `family.feature`, where they are known.
    """

    features: list[np.ndarray]
    curves: list[np.ndarray]
    groups: list[str]
    names: list[str] | None = None

    def __len__(self) -> int:
        return len(self.features)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return zip(self.features, self.curves, strict=True)

    def take(self, positions: Iterable[int]) -> "Songs":
        chosen = list(positions)
        return Songs(
            [self.features[i] for i in chosen],
            [self.curves[i] for i in chosen],
            [self.groups[i] for i in chosen],
            self.names,
        )

    def columns(self, chosen: np.ndarray) -> "Songs":
        names = self.names and [self.names[column] for column in chosen]
        return replace(self, features=[table[:, chosen] for table in self.features], names=names)

    def of_target(self, target: int) -> "Songs":
        """The songs that are rated for one target, with curves shaped (steps,)."""
        one = replace(self, curves=[curve[:, target] for curve in self.curves])
        return one.take(i for i, curve in enumerate(one.curves) if np.isfinite(curve).any())

    def rated(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each song's features and curve of one target, at the rated steps only."""
        for features, curve in self:
            known = np.isfinite(curve)
            yield features[known], curve[known]

    def rows(self, *, at_most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Rated steps of one target as a table, spread evenly over the songs and within each."""
        rng = np.random.default_rng(seed)
        some = self.take(rng.permutation(len(self))[:at_most])
        tables, values = [], []
        for features, curve in some.rated():
            count = min(at_most // len(some), len(curve))
            steps = ((np.arange(count) + rng.random()) * len(curve) / count).astype(int)
            tables.append(features[steps])
            values.append(curve[steps])
        return np.vstack(tables), np.concatenate(values)

    def splits(self, folds: int, *, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Positions to fit on and to validate on, by group where there are several."""
        groups = self.groups if len(set(self.groups)) > 1 else [*map(str, range(len(self)))]
        fold = assign_folds(groups, folds, seed=seed)
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
