"""MediaEval's ranking (thesis 4.5.4).

Systems are ordered by the mean of the first metric. Neighbours tie unless a one-sided Wilcoxon
signed-rank test over the songs has p < 0.05. The second metric orders each run of ties in the same
way, and those that it cannot tell apart either share a rank.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from affetto.evaluation.dynamic.scoring import ERRORS
from affetto.evaluation.significance import p_of_gain

SIGNIFICANCE = 0.05


def p_better(one: pd.Series, other: pd.Series, metric: str) -> float:
    """The p-value for `one` being better than `other`, on the songs that both have scores for."""
    return p_of_gain(other - one if metric in ERRORS else one - other)


def rank(songs: pd.DataFrame, *, system: str, by: Sequence[str]) -> pd.Series:
    """Each system's rank, best first, from one target's per-song scores. Ties go 1, 2, 2, 4."""
    tiers = [list(songs[system].unique())]
    for metric in by:
        scores = songs.pivot(index="track", columns=system, values=metric).dropna()
        tiers = [finer for tier in tiers for finer in _tiers(scores[tier], metric)]
    firsts = np.cumsum([1, *map(len, tiers[:-1])])
    ranks = {name: first for first, tier in zip(firsts, tiers, strict=True) for name in tier}
    return pd.Series(ranks, name="rank").rename_axis(system)


def leaderboard(songs: pd.DataFrame, *, system: str, by: Sequence[str]) -> pd.DataFrame:
    """`target`, the column named by `system`, and `rank`, best first for each target."""
    boards = [
        rank(part, system=system, by=by).reset_index().assign(target=target)
        for target, part in songs.dropna(subset=list(by)).groupby("target", sort=False)
    ]
    return pd.concat(boards, ignore_index=True)[["target", "rank", system]]


def _tiers(scores: pd.DataFrame, metric: str) -> list[list[str]]:
    order = scores.mean().sort_values(ascending=metric in ERRORS, kind="stable").index
    tiers = [[order[0]]]
    for above, below in pairwise(order):
        if p_better(scores[above], scores[below], metric) < SIGNIFICANCE:
            tiers.append([])
        tiers[-1].append(below)
    return tiers
