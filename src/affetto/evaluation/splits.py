"""Folds that keep each group (an artist, a film, copies of one recording) together."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from affetto.errors import DataError

if TYPE_CHECKING:  # `affetto analyze` imports this module, and must start quickly.
    import pandas as pd

NEVER_TESTED = -1
"""The fold of the tracks that a given split only trains on."""


def assign_folds(groups: ArrayLike, folds: int, *, seed: int) -> np.ndarray:
    """Each row's fold. With fewer groups than `folds`, each group is a fold.

    Groups go, in a seeded order, to the fold that is smallest so far. The result does not depend
    on the order of the rows.
    """
    _, members, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise DataError("the tracks all belong to one group, so they cannot be split into folds")
    load = np.zeros(min(folds, len(sizes)))
    fold_of_group = np.empty(len(sizes), int)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        fold_of_group[group] = load.argmin()
        load[fold_of_group[group]] += sizes[group]
    return fold_of_group[members]


def copies_of(tracks: "pd.DataFrame", tested: np.ndarray) -> np.ndarray:
    """Whether each track is the same `recording` as a tested one. Given splits ignore that."""
    recordings = tracks.reindex(columns=["recording"])["recording"]
    return recordings.isin(recordings[tested].dropna()).to_numpy()
