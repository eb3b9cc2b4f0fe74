"""The plain ways from ratings to a label and its standard error."""

import numpy as np
import pandas as pd

from affetto.annotations import masked
from affetto.annotations.panel import Panel, joined

_PRIOR_RATERS = 2


def standard_error(variance: np.ndarray, raters: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """The error of a mean, with its raters' variance drawn towards the corpus's `pooled` one.

    So one rater, or two who happen to agree, do not make a label look exact.
    """
    freedom = np.maximum(raters - 1, 0)
    drawn = (freedom * masked.filled(variance) + _PRIOR_RATERS * pooled) / (freedom + _PRIOR_RATERS)
    return np.sqrt(masked.ratio(drawn, raters))


def mean_ratings(answers: pd.DataFrame, tracks: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each track's mean (thesis Eq. 2.2) and its error, which needs some track with two raters."""
    sessions = answers.groupby(tracks, sort=False)
    means, variance = sessions.mean(), sessions.var().to_numpy()
    error = standard_error(variance, sessions.count().to_numpy(), masked.mean(variance, 0))
    return means, pd.DataFrame(error, means.index, means.columns)


def per_choice(choices: pd.DataFrame) -> pd.DataFrame:
    """Share each session's one vote among its ticks (thesis Eq. 2.3). No tick gives zeros."""
    return choices.div(choices.sum(axis=1).clip(lower=1), axis=0)


def mean_curves(panel: Panel) -> pd.DataFrame:
    """`track, time_s, value, error, sd`, by `Panel.per_time`. One rater has a spread of 0."""
    table = panel.per_time({"value": [masked.mean(stack.values, -2) for stack in panel.stacks]})
    variance = joined(masked.variance(stack.values, -2) for stack in panel.stacks)
    raters = joined(masked.count(stack.values, -2) for stack in panel.stacks)
    error = standard_error(variance, raters, masked.mean(variance))
    return table.assign(error=error, sd=np.sqrt(masked.filled(variance)))
