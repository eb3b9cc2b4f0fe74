"""The layout of `scores.csv`, and bootstrap intervals over groups."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

COLUMNS = [
    *("task", "protocol", "features", "model", "target", "metric"),
    *("value", "ci_low", "ci_high", "default"),
]


def bootstrap_weights(groups: ArrayLike, *, seed: int, resamples: int = 1000) -> np.ndarray:
    """How often each row counts, shaped (1 + resamples, rows), when whole groups are redrawn.

    The first row is all ones, so a metric computed along the last axis starts with its own value.
    """
    names, members = np.unique(np.asarray(groups), return_inverse=True)
    chances = np.full(len(names), 1 / len(names))
    counts = np.random.default_rng(seed).multinomial(len(names), chances, size=resamples)
    return np.vstack([np.ones(len(names)), counts])[:, members]


def with_interval(values: np.ndarray) -> dict[str, float]:
    """A metric computed under `bootstrap_weights`, as its value and 95% percentile interval."""
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return {"value": float(values[0]), "ci_low": float(low), "ci_high": float(high)}


def score_table(scores: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """Scores for reading: a column per metric, each cell a value with its interval."""
    cells = [f"{r.value:z.3f} [{r.ci_low:z.3f},\xa0{r.ci_high:z.3f}]" for r in scores.itertuples()]
    wide = scores.assign(cell=cells).pivot_table("cell", rows, "metric", "first", sort=False)
    return wide.reset_index()
