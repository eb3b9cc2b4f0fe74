"""Judging ways to combine curves by how well some raters' curve predicts the other raters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from affetto.annotations import masked
from affetto.annotations.cleaning import run_steps
from affetto.annotations.consensus import fit_consensus
from affetto.annotations.panel import ORIENTATION_S, Panel, Stack, joined
from affetto.annotations.steps import BiasShift, CronbachFilter, RaterFilter, Step
from affetto.annotations.study import Study

METHODS = ["plain mean", "2015 recipe", "consensus"]
METRICS = ["rmse", "r", "ccc"]
_PARTS = 5


def held_out_scores(study: Study, *, folds: int = _PARTS, seed: int = 0) -> pd.DataFrame:
    """A row per `target, method, track, fold`: `METRICS`, averaged over the raters left out.

    Each fold hides a fifth of every song's raters, and their static ratings where ids match.
    `selected` says whether the 2015 recipe keeps the song; it asks for four raters, not five.
    The scores, and the recipe, use the times from 15 s on.
    """
    panels = study.panels
    late = {scale: panel.with_values(_after_orientation) for scale, panel in panels.items()}
    empty = pd.DataFrame(columns=["target", "method", "track", "fold", "selected", *METRICS])
    if not panels:
        return empty
    parts = _deal(panels, seed)
    recipe: dict[str, Step] = {
        "raters": RaterFilter(min_raters=4),
        "cronbach": CronbachFilter(),
        "shift": BiasShift(target="static"),
    }
    tables = []
    for fold in range(folds):
        hidden = parts.index[parts == fold].to_numpy()
        seen = {scale: _blank(panel, hidden) for scale, panel in panels.items()}
        ratings = _without(study.ratings, next(iter(panels.values())), hidden)
        candidates = {scale: _blank(panel, hidden) for scale, panel in late.items()}
        selected = run_steps(replace(study, ratings=ratings, panels=candidates, log=[]), recipe)
        dropped = selected.dropped("curves")
        for scale, panel in late.items():
            if not seen[scale].has_several_raters:
                continue
            tracks = panel.tracks[joined(stack.tracks for stack in panel.stacks)]
            keys = {"target": scale, "track": tracks, "fold": fold}
            for method, curves in _combinations(seen[scale], selected.panels[scale]):
                scores = pd.DataFrame(keys | _scores(panel, hidden, curves))
                tables.append(scores.assign(method=method, selected=~tracks.isin(dropped)))
    return pd.concat(tables, ignore_index=True).dropna() if tables else empty


def compare(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean scores by `target, songs, method`, on all songs and on those that the recipe keeps.

    `X_gain` is the difference from the plain mean, and `X_margin` its 95% margin over songs.
    """
    rows = []
    for songs, part in {"all": scores, "selected": scores[scores["selected"]]}.items():
        by_song = part.groupby(["target", "method", "track"])[METRICS].mean()
        for target in part["target"].unique():
            for method in METHODS:
                own = by_song.loc[target, method]
                gain = own - by_song.loc[target, METHODS[0]]
                row = {"target": target, "songs": songs, "method": method, "tracks": len(own)}
                row |= own.mean().to_dict() | gain.mean().add_suffix("_gain").to_dict()
                rows.append(row | (1.96 * gain.sem()).add_suffix("_margin").to_dict())
    return pd.DataFrame(rows)


def _after_orientation(stack: Stack) -> np.ndarray:
    return np.where(stack.time_s >= ORIENTATION_S, stack.values, np.nan)


def _pairs(panel: Panel, stack: Stack) -> np.ndarray:
    """A number for each track and rater, the same on every scale."""
    return stack.tracks[:, None] * len(panel.raters) + stack.raters


def _deal(panels: dict[str, Panel], seed: int) -> pd.Series:
    """By pair, its fold: each song's raters are shuffled and dealt out in turn."""
    pairs = np.unique(joined(_pairs(p, stack) for p in panels.values() for stack in p.stacks))
    shuffled = pd.Series(np.random.default_rng(seed).permutation(pairs))
    turn = shuffled.groupby(shuffled // len(next(iter(panels.values())).raters)).cumcount()
    return pd.Series(turn.to_numpy() % _PARTS, shuffled).sort_index()


def _among(pairs: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return np.searchsorted(hidden, pairs, "right") > np.searchsorted(hidden, pairs)


def _blank(panel: Panel, hidden: np.ndarray) -> Panel:
    return panel.with_values(
        lambda stack: np.where(
            _among(_pairs(panel, stack), hidden)[..., None], np.nan, stack.values
        )
    )


def _without(ratings: pd.DataFrame, panel: Panel, hidden: np.ndarray) -> pd.DataFrame:
    if "rater" not in ratings:
        return ratings
    track = panel.tracks.get_indexer(ratings["track"])
    rater = panel.raters.get_indexer(ratings["rater"])
    return ratings[(rater < 0) | ~_among(track * len(panel.raters) + rater, hidden)]


def _combinations(seen: Panel, selected: Panel) -> Iterator[tuple[str, list[np.ndarray]]]:
    means = [masked.mean(stack.values, -2) for stack in seen.stacks]
    filtered = [masked.mean(stack.values, -2) for stack in selected.stacks]
    yield METHODS[0], means
    yield METHODS[1], [np.where(np.isnan(f), m, f) for f, m in zip(filtered, means, strict=True)]
    yield METHODS[2], fit_consensus(seen).values


def _scores(panel: Panel, hidden: np.ndarray, curves: list[np.ndarray]) -> dict[str, np.ndarray]:
    scores: dict[str, list[np.ndarray]] = {metric: [] for metric in METRICS}
    for stack, curve in zip(panel.stacks, curves, strict=True):
        song, rater = np.nonzero(_among(_pairs(panel, stack), hidden))
        truth = stack.values[song, rater] + 0 * curve[song]
        guess = curve[song] + 0 * truth
        error = masked.mean((truth - guess) ** 2)
        covariance = masked.mean(masked.centred(truth) * masked.centred(guess))
        r = masked.correlation(truth, guess)
        ccc = masked.ratio(2 * covariance, 2 * covariance + error, 0.0)
        for metric, values in zip(METRICS, (np.sqrt(error), r, ccc), strict=True):
            table = np.full(stack.raters.shape, np.nan)
            table[song, rater] = values + 0 * error
            scores[metric].append(masked.mean(table))
    return {metric: joined(values) for metric, values in scores.items()}
