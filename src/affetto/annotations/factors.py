"""Factor analysis of rated scales, and the tests for the number of factors (thesis 2.6.4).

`scores` has a row per track and a column per scale; there are no gaps and no constant columns.
"""

import warnings

import numpy as np
import pandas as pd

_SIMULATIONS = 100


def scree(scores: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """By rank: the Pearson matrix's `eigenvalue`, and what the tests compare it with.

    parallel: the 95th percentile for random data of the same size (Horn).
    coordinate: the line through the next eigenvalue and the last one (Raîche et al.).
    acceleration: the second difference.
    """
    values = np.linalg.eigvalsh(scores.corr())[::-1]
    generator = np.random.default_rng(seed)
    random = [
        np.linalg.eigvalsh(np.corrcoef(generator.standard_normal(scores.T.shape)))[::-1]
        for _ in range(_SIMULATIONS)
    ]
    following = values[1:-1]
    slope = (following - values[-1]) / np.arange(len(following), 0, -1)
    columns = {
        "eigenvalue": values,
        "parallel": np.percentile(random, 95, axis=0),
        "coordinate": np.r_[following + slope, np.nan, np.nan],
        "acceleration": np.r_[np.nan, np.diff(values, 2), np.nan],
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(values) + 1, name="factor"))


def factor_counts(scores: pd.DataFrame, *, seed: int = 0) -> dict[str, int]:
    """The number of factors that each test advises."""
    table = scree(scores, seed=seed)
    values = table["eigenvalue"]
    above_chance = values >= table["parallel"]
    fits = very_simple_structure(scores)
    # Idle factors change the fit only by chance, so the fewest that come near the best win.
    near_best = fits >= fits.max() - 0.01
    return {
        "kaiser": int((values > 1).sum()),
        "parallel_analysis": int(above_chance.cumprod().sum()),
        "optimal_coordinates": int(
            (above_chance & (values >= table["coordinate"])).cumprod().sum()
        ),
        "acceleration_factor": int(table["acceleration"].idxmax()) - 1,
        "vss_1": int(near_best[1].idxmax()),
        "vss_2": int(near_best[2].idxmax()),
        "map": int(np.argmin(average_partials(scores.corr().to_numpy()))),
    }


def most_factors(scales: int) -> int:
    """The most factors that so many scales can identify (Ledermann's bound)."""
    return int((2 * scales + 1 - np.sqrt(8 * scales + 1)) // 2)


def loadings(scores: pd.DataFrame, factors: int) -> pd.DataFrame:
    """Maximum-likelihood loadings after varimax with Kaiser's normalisation, largest first."""
    from sklearn.decomposition import FactorAnalysis
    from sklearn.exceptions import ConvergenceWarning
    from statsmodels.multivariate.factor_rotation import rotate_factors

    standard = (scores - scores.mean()) / scores.std(ddof=0)
    with warnings.catch_warnings():
        # A uniqueness that tends to zero does so slowly, long after the loadings have settled.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = FactorAnalysis(factors, svd_method="lapack", tol=1e-3).fit(standard)
    found = model.components_.T
    if factors > 1:
        length = np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-9)
        found = rotate_factors(found / length, "varimax")[0] * length
    found = found[:, np.argsort(-np.square(found).sum(0))]
    found = found * np.sign(found[np.abs(found).argmax(0), range(factors)])
    return pd.DataFrame(found, scores.columns, [f"factor {n + 1}" for n in range(factors)])


def very_simple_structure(scores: pd.DataFrame) -> pd.DataFrame:
    """By number of factors, the fit that keeps each scale's 1 or 2 largest loadings (Revelle)."""
    correlations = scores.corr().to_numpy()
    fits: dict[int, dict[int, float]] = {1: {}, 2: {}}
    for factors in range(1, min(most_factors(scores.shape[1]), 8) + 1):
        found = loadings(scores, factors).to_numpy()
        rank = np.abs(found).argsort(1)[:, ::-1].argsort(1)
        for complexity, fit in fits.items():
            simple = np.where(rank < complexity, found, 0)
            residual = correlations - simple @ simple.T
            fit[factors] = 1 - np.square(residual).sum() / np.square(correlations).sum()
    return pd.DataFrame(fits)


def average_partials(correlations: np.ndarray) -> np.ndarray:
    """The mean squared partial correlation with 0, 1, ... components removed (Velicer's MAP)."""
    values, vectors = np.linalg.eigh(correlations)
    components = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    off_diagonal = ~np.eye(len(values), dtype=bool)
    averages = []
    for removed in range(len(values) - 1):
        partial = correlations - components[:, :removed] @ components[:, :removed].T
        variance = np.diag(partial)
        if variance.min() < 1e-9:
            break
        averages.append((partial**2 / np.outer(variance, variance))[off_diagonal].mean())
    return np.array(averages)
