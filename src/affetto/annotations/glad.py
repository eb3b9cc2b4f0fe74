"""GLAD: true labels, raters' expertise and items' difficulty from yes-or-no answers.

Whitehill et al. (2009), thesis Eq. 2.4: a rater of expertise `a` answers an item of difficulty
`1 / b` rightly with probability `sigmoid(a * b)`. An item is one tick box of one track.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from affetto.annotations.levels import rater_ids


@dataclass(frozen=True)
class Glad:
    """probability (of a true yes), difficulty: by track and box. expertise: by rater."""

    probability: pd.DataFrame
    difficulty: pd.DataFrame
    expertise: pd.Series


def glad(ratings: pd.DataFrame, boxes: list[str]) -> Glad:
    """Fit with even odds on a label, and normal priors N(1, 1) on `a` and on `log b`.

    The true labels are summed out and the posterior is maximised directly. That has the fixed
    points of the paper's EM, and needs fewer passes.
    """
    track, tracks = pd.factorize(ratings["track"])
    rater, raters = pd.factorize(rater_ids(ratings))
    answers = ratings[boxes].to_numpy(float)
    row, box = np.nonzero(~np.isnan(answers))
    sign, rater, item = 2 * answers[row, box] - 1, rater[row], track[row] * len(boxes) + box
    items = len(tracks) * len(boxes)

    def evidence(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        ease = np.exp(parameters[len(raters) :])[item]
        vote = sign * parameters[rater] * ease
        return ease, vote, np.bincount(item, vote, items)

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        ease, vote, log_odds = evidence(parameters)
        likelihood = log_expit(-vote).sum() - log_expit(-log_odds).sum()
        slope = expit(log_odds)[item] - expit(vote)
        gradient = np.concatenate(
            [
                np.bincount(rater, slope * sign * ease, len(raters)),
                np.bincount(item, slope * vote, items),
            ]
        )
        return np.square(parameters - 1).sum() / 2 - likelihood, parameters - 1 - gradient

    start = np.concatenate([np.ones(len(raters)), np.zeros(items)])
    best = minimize(cost, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
    answered = np.bincount(item, minlength=items) > 0

    def by_track(values: np.ndarray) -> pd.DataFrame:
        table = np.where(answered, values, np.nan).reshape(-1, len(boxes))
        return pd.DataFrame(table, tracks.rename("track"), boxes)

    return Glad(
        probability=by_track(expit(evidence(best)[2])),
        difficulty=by_track(np.exp(-best[len(raters) :])),
        expertise=pd.Series(best[: len(raters)], raters.rename("rater"), name="expertise"),
    )
