"""Tests of whether a factor changes ratings. Each returns None where the data cannot tell.

A factor of floats is a linear trend, and any other is a set of categories. Rows with a gap in the
rating or the factor are left out.
"""

from collections.abc import Mapping
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.optimize import minimize_scalar
from scipy.sparse.linalg import lsqr

from affetto.annotations.levels import circles
from affetto.annotations.masked import FLAT


class Outcome(NamedTuple):
    statistic: float
    df: int
    p: float


def mixed_model_test(rating: pd.Series, factor: pd.Series, track: pd.Series) -> Outcome | None:
    """The likelihood-ratio chi² of a fixed factor, with a random intercept per track (Eq. 2.5)."""
    rows = rating.notna() & factor.notna()
    design, y = _design(factor[rows]), rating[rows].to_numpy(float)
    if not design.shape[1] or len(y) < design.shape[1] + 3 or y.var() < FLAT:
        return None
    groups, ones = pd.factorize(track[rows])[0], np.ones((len(y), 1))
    gain = _deviance(y, ones, groups) - _deviance(y, np.hstack([ones, design]), groups)
    return Outcome(max(gain, 0.0), design.shape[1], float(stats.chi2.sf(gain, design.shape[1])))


def _deviance(y: np.ndarray, design: np.ndarray, groups: np.ndarray) -> float:
    """-2 log-likelihood but for a constant. Only the ratio of the two variances needs a search."""
    table = np.column_stack([design, y - y.mean()])
    size = np.bincount(groups)
    sums, squares = _indicators(groups).T @ table, table.T @ table

    def profile(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        moments = squares - (sums.T * (ratio / (1 + size * ratio))) @ sums
        fitted = moments[-1, :-1] @ np.linalg.solve(moments[:-1, :-1], moments[:-1, -1])
        return len(y) * np.log(max(moments[-1, -1] - fitted, FLAT)) + np.log1p(size * ratio).sum()

    return float(minimize_scalar(profile, bounds=(-18, 10), method="bounded").fun)


def anova_test(
    rating: pd.Series, factor: pd.Series, track: pd.Series, rater: pd.Series
) -> Outcome | None:
    """The F of a factor in the three-way ANOVA with rater and track (1000 Songs, Table 1)."""
    rows = rating.notna() & factor.notna() & rater.notna()
    design = _design(factor[rows])
    if not design.shape[1]:
        return None
    track_code, tracks = pd.factorize(track[rows])
    rater_code, raters = pd.factorize(rater[rows])
    # Sparse least squares takes out raters and tracks, whose dense table would be quadratic.
    known = sparse.hstack([_indicators(track_code), _indicators(rater_code)], format="csr")
    known = known @ sparse.diags_array(known.sum(0) ** -0.5)
    columns = [rating[rows].to_numpy(float), *design.T]
    y, *rest = (c - known @ lsqr(known, c, atol=1e-12, btol=1e-12)[0] for c in columns)
    basis, strength, _ = np.linalg.svd(np.column_stack(rest), full_matrices=False)
    basis = basis[:, strength > 1e-6]
    linked = len(np.unique(circles(track_code, rater_code, len(tracks), len(raters))))
    df = basis.shape[1]
    freedom = len(y) - (len(tracks) + len(raters) - linked) - df
    explained = np.square(y @ basis).sum()
    if not df or freedom < 1 or y @ y < FLAT:
        return None
    f = float(explained / df / (max(y @ y - explained, FLAT) / freedom))
    return Outcome(f, df, float(stats.f.sf(f, df, freedom)))


def _indicators(codes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _design(factor: pd.Series) -> np.ndarray:
    """(rows, degrees of freedom), without an intercept."""
    if factor.nunique() < 2:
        return np.empty((len(factor), 0))
    if pd.api.types.is_float_dtype(factor):
        return stats.zscore(factor.to_numpy(float))[:, None]
    return _indicators(pd.factorize(factor)[0]).toarray()[:, 1:]


def kruskal_test(groups: Mapping[str, pd.Series]) -> Outcome | None:
    """The Kruskal-Wallis H."""
    if not _comparable(groups):
        return None
    result = stats.kruskal(*groups.values())
    return Outcome(float(result.statistic), len(groups) - 1, float(result.pvalue))


def pairwise_tests(groups: Mapping[str, pd.Series], *, equal_var: bool) -> pd.DataFrame:
    """`pair, difference, p` by Tukey's HSD, or by its Games-Howell form for unequal variances."""
    rows = []
    if _comparable(groups):
        result = stats.tukey_hsd(*groups.values(), equal_var=equal_var)
        rows = [
            (f"{first} - {second}", result.statistic[i, j], result.pvalue[i, j])
            for (i, first), (j, second) in combinations(enumerate(groups), 2)
        ]
    return pd.DataFrame(rows, columns=["pair", "difference", "p"])


def dunnett_margins(groups: Mapping[str, pd.Series], *, alpha: float) -> list[float]:
    """By how much each pair of `pairwise_tests` must differ, in Dunnett's C procedure (1980).

    That is the thesis's Dunnett-Tukey-Kramer test. It decides at one level, and has no p-value.
    """
    if not _comparable(groups):
        return []
    errors = np.array([values.var() / len(values) for values in groups.values()])
    ranges = np.array([_range(alpha, len(groups), len(values) - 1) for values in groups.values()])
    pairs = map(list, combinations(range(len(groups)), 2))
    return [float(ranges[pair] @ errors[pair] / np.sqrt(2 * errors[pair].sum())) for pair in pairs]


@cache
def _range(alpha: float, groups: int, df: int) -> float:
    return float(stats.studentized_range.isf(alpha, groups, df))


def _comparable(groups: Mapping[str, pd.Series]) -> bool:
    return len(groups) > 1 and all(values.var() > FLAT for values in groups.values())


def independence_test(counts: np.ndarray) -> Outcome | None:
    """The chi² of a contingency table, without its empty rows and columns."""
    counts = counts[counts.any(1)][:, counts.any(0)]
    if min(counts.shape) < 2:
        return None
    result = stats.chi2_contingency(counts)
    return Outcome(float(result.statistic), int(result.dof), float(result.pvalue))


def uniformity_test(counts: np.ndarray) -> Outcome | None:
    """The chi² of counts against equal shares."""
    if not counts.any():
        return None
    result = stats.chisquare(counts.ravel())
    return Outcome(float(result.statistic), counts.size - 1, float(result.pvalue))


def rank_test(first: pd.Series, second: pd.Series) -> Outcome | None:
    """Spearman's rho, over the index entries that both have."""
    pairs = pd.DataFrame({"first": first, "second": second}).dropna().rank()
    return linear_test(pairs["first"], pairs["second"])


def linear_test(first: pd.Series, second: pd.Series) -> Outcome | None:
    """Pearson's r, over the index entries that both have."""
    pairs = pd.DataFrame({"first": first, "second": second}).dropna()
    if len(pairs) < 3 or not (pairs.var() > FLAT).all():
        return None
    result = stats.pearsonr(pairs["first"], pairs["second"])
    return Outcome(float(result.statistic), len(pairs) - 2, float(result.pvalue))


def paired_test(first: pd.Series, second: pd.Series) -> Outcome | None:
    """The paired t, over the index entries that both have."""
    difference = (first - second).dropna()
    if not difference.var() > FLAT:
        return None
    result = stats.ttest_1samp(difference, 0)
    return Outcome(float(result.statistic), len(difference) - 1, float(result.pvalue))


def signed_rank_test(first: pd.Series, second: pd.Series) -> Outcome | None:
    """Wilcoxon's two-sided test of pairs, as a z that is positive where `first` is the larger."""
    difference = (first - second).dropna()
    difference = difference[difference.abs() > FLAT]
    if len(difference) < 2:
        return None
    result = stats.wilcoxon(difference, alternative="greater", method="asymptotic")
    z = float(result.zstatistic)
    return Outcome(z, len(difference), float(2 * stats.norm.sf(abs(z))))


def welch_test(first: pd.Series, second: pd.Series) -> Outcome | None:
    """Welch's t for two independent groups."""
    if not _comparable({"first": first, "second": second}):
        return None
    result = stats.ttest_ind(first, second, equal_var=False)
    return Outcome(float(result.statistic), round(result.df), float(result.pvalue))
