"""The paired test by which systems are compared."""

import pandas as pd
from scipy.stats import wilcoxon


def p_of_gain(gains: pd.Series) -> float:
    """One-sided Wilcoxon signed-rank p that the gains are positive. Gaps and ties are left out."""
    gains = gains[gains.abs() > 1e-12]
    return float(wilcoxon(gains, alternative="greater").pvalue) if len(gains) else 1.0
