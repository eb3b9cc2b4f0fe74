"""Joining features to rated curves, and choosing each protocol's tracks."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from affetto.corpora.corpus import Corpus
from affetto.corpora.tracks import with_groups
from affetto.errors import DataError, SettingsError
from affetto.evaluation.dynamic.settings import Design, DynamicSettings, Selection
from affetto.evaluation.dynamic.submissions import read_features
from affetto.evaluation.runs import Entries
from affetto.evaluation.splits import NEVER_TESTED, assign_folds, copies_of
from affetto.features.base import FeatureSet
from affetto.features.tables import TABLE, FeatureTables
from affetto.features.timeline import STEP_S
from affetto.models.sequence.songs import Songs
from affetto.models.sequence.trained import step_features
from affetto.options import build

logger = logging.getLogger(__name__)

# Ratings may outlast the audio by this much; the last prediction then holds.
_OVERHANG_S = 5.0


@dataclass(frozen=True)
class Steps:
    """One feature set: each track's values, shaped (steps, features), and their names."""

    names: list[str]
    values: dict[str, np.ndarray]

    def songs(self, curves: pd.DataFrame, targets: list[str], groups: pd.Series) -> Songs:
        """The tracks that index `groups`, with each rating at its nearest step."""
        rows = curves.groupby("track").indices
        times, rated = curves["time_s"].to_numpy(), curves[targets].to_numpy(float)
        tables = [self.values[track] for track in groups.index]
        on_steps = [
            _on_steps(times[rows[track]], rated[rows[track]], len(table))
            for track, table in zip(groups.index, tables, strict=True)
        ]
        songs = Songs(tables, on_steps, list(groups), self.names)
        return songs.take(i for i, curve in enumerate(on_steps) if np.isfinite(curve).any())


def scored_points(curves: pd.DataFrame, targets: list[str], *, start_s: float) -> pd.DataFrame:
    """`track, time_s, target, truth`: the raters' plain mean from `start_s` on."""
    means = {f"{target}_mean": target for target in targets}
    late = curves.loc[curves["time_s"] >= start_s, ["track", "time_s", *means]]
    points = late.rename(columns=means).melt(["track", "time_s"], None, "target", "truth")
    return points.dropna(ignore_index=True)


@threadpool_limits.wrap(1)  # On products this small, threads only wait for one another.
def load_steps(
    name: str,
    points: pd.DataFrame,
    tables: FeatureTables,
    settings: DynamicSettings,
    feature_sets: Entries,
) -> Steps:
    """The features called `name`, for the tracks of `points` that have them."""
    if name in settings.feature_files:
        if name in feature_sets:
            raise SettingsError(f"dynamic.feature_files: {name!r} is the name of a feature set")
        return Steps(*read_features(settings.feature_files[name], points))
    if TABLE in (parts := name.split("+")):
        raise SettingsError(f"dynamic: {TABLE!r} has one row per clip, so it cannot give curves")
    sets = {part: build(feature_sets, part, FeatureSet, key="feature_sets") for part in parts}
    ends = points.groupby("track")["time_s"].max()
    shared = set(ends.index).intersection(tables.table(name).index)
    # Every set lists its tracks in the corpus's order.
    streams = [(found for found in tables.timelines(part) if found[0] in shared) for part in sets]
    names: list[str] = []
    values = {}
    for found in zip(*streams, strict=True):
        track, duration_s = found[0][0], found[0][1].duration_s
        if ends[track] > duration_s + _OVERHANG_S:
            logger.warning("%s is rated to %g s, but lasts %.1f s", track, ends[track], duration_s)
        measured = {part: (sets[part], line) for part, (_, line) in zip(sets, found, strict=True)}
        own_names, values[track] = step_features(measured, settings.windows_s)
        if names and own_names != names:
            raise DataError(f"track {track} has other features in {name} than the tracks before it")
        names = own_names
    return Steps(names, values)


def assign_tracks(
    corpus: Corpus, usable: pd.Index, design: Design, *, folds: int, seed: int
) -> pd.DataFrame | None:
    """`group` and `fold` by track, or None where the design leaves nothing to train or test on."""
    tracks = corpus.tracks
    if design.group_by:
        if design.group_by not in tracks:
            return None
        # Copies of a recording stay together, as do the tracks of each of the corpus's own groups.
        linked = tracks.assign(recording=tracks["group"], audio=pd.Series(dtype="str"))
        tracks = with_groups(linked, by=design.group_by)
    tracks = tracks[tracks["track"].isin(usable)].set_index("track").sort_index()
    training = _chosen(tracks, design.train)
    if not design.test:
        tracks = tracks[training]
        if tracks["group"].nunique() < 3:
            return None
        return tracks[["group"]].assign(fold=assign_folds(tracks["group"], folds, seed=seed))
    testing = _chosen(tracks, design.test)
    training = training & ~testing & ~copies_of(tracks, testing.to_numpy())
    if not testing.any() or training.sum() < 3:
        return None
    return tracks[["group"]].assign(fold=np.where(testing, 0, NEVER_TESTED))[training | testing]


def tested_points(points: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """The `points` that `design` tests, with their `group` and `fold`."""
    testing = design[design["fold"] != NEVER_TESTED]
    return points.join(testing, on="track", how="inner").reset_index(drop=True)


def _chosen(tracks: pd.DataFrame, selection: Selection) -> pd.Series:
    columns = tracks.reindex(columns=list(selection)).astype("str")
    return (columns.isin(selection) if selection else columns).all(axis=1)


def _on_steps(times: np.ndarray, rated: np.ndarray, steps: int) -> np.ndarray:
    nearest = np.maximum(np.rint(times / STEP_S).astype(int) - 1, 0)
    sums, counts = np.zeros((2, steps + 1, rated.shape[1]))
    np.add.at(sums, nearest.clip(max=steps), np.nan_to_num(rated))
    np.add.at(counts, nearest.clip(max=steps), np.isfinite(rated))
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)[:steps]
