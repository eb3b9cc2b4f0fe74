"""Does knowing a listener's mood, age and liking improve the prediction of their response?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from affetto.annotations import listeners
from affetto.corpora.corpus import Corpus
from affetto.evaluation.metrics import weighted_mean
from affetto.evaluation.scores import bootstrap_weights, with_interval
from affetto.models.listener import ListenerModel, design


def sessions_of(corpus: Corpus, targets: list[str]) -> pd.DataFrame | None:
    """Yes-or-no responses with the listeners' traits, by track. None if there are no such."""
    ratings = corpus.ratings
    if ratings is None or not ratings.reindex(columns=targets).isin([0, 1]).all(axis=None):
        return None
    traits = pd.DataFrame(
        {
            "mood": listeners.numbers(ratings, "mood"),
            "age": listeners.numbers(ratings, "age"),
            "liking": listeners.liking(ratings),
        }
    )
    traits = traits.loc[:, traits.nunique() > 1].drop(columns=targets, errors="ignore")
    if traits.columns.empty:
        return None
    return ratings[targets].join(traits).set_axis(ratings["track"])


def fit_listeners(sessions: pd.DataFrame, shares: pd.DataFrame, traits: list[str]) -> ListenerModel:
    """`shares` holds held-out predictions for some tracks; only their sessions are used."""
    sessions = sessions[sessions.index.isin(shares.index)]
    typical = sessions[traits].mean().fillna(0).to_dict()
    terms = design(shares.loc[sessions.index].to_numpy(), dict(sessions[traits]), typical)
    coefficients = np.zeros((terms.shape[2], shares.shape[1]))
    coefficients[1] = 1  # A target that nobody chose keeps its share.
    for column, target in enumerate(shares):
        if sessions[target].nunique() > 1:
            learner = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
            coefficients[:, column] = learner.fit(terms[:, column], sessions[target]).coef_[0]
    return ListenerModel(typical, coefficients)


def compare_listeners(
    sessions: pd.DataFrame,
    folds: Mapping[int, tuple[pd.DataFrame, pd.DataFrame]],
    groups: pd.Series,
    *,
    seed: int,
) -> pd.DataFrame:
    """A row per set of traits: held-out `log_loss` and `auc`, and the loss saved, with interval.

    Each fold holds the predicted shares of its training tracks (from inner folds), and of its
    test tracks. `groups` is indexed by track.
    """
    targets = list(next(iter(folds.values()))[0])
    traits = list(sessions.columns.drop(targets))
    choices = {"nothing": [], **{trait: [trait] for trait in traits}, ", ".join(traits): traits}
    tested = [sessions[sessions.index.isin(test.index)] for _, test in folds.values()]
    truth = pd.concat(tested)[targets]
    weights = bootstrap_weights(groups[truth.index], seed=seed)
    varied = (truth.nunique() > 1).to_numpy()
    rows, losses = [], {}
    for name, known in choices.items():
        chances = np.vstack(
            [
                fit_listeners(sessions, training, known).predict(
                    test.loc[heard.index], **heard[known]
                )
                for (training, test), heard in zip(folds.values(), tested, strict=True)
            ]
        )
        losses[name] = -np.log(np.where(truth == 1, chances, 1 - chances)).mean(axis=1)
        saved = with_interval(weighted_mean(losses["nothing"] - losses[name], weights))
        auc = roc_auc_score(truth.loc[:, varied], chances[:, varied]) if varied.any() else 0.5
        rows.append({"known": name, "auc": auc, "log_loss": losses[name].mean(), **saved})
    return pd.DataFrame(rows).rename(columns={"value": "loss_saved"})
