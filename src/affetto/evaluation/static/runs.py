"""What the static task's training hands to its evaluation."""

from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd

from affetto.evaluation.runs import BaseRun
from affetto.models.regressor import Regressor


@dataclass(frozen=True)
class Run(BaseRun):
    """predictions: `track, group, fold, target, truth, prediction, low, high`.

    regressor: trained on all the protocol's tracks.
    importance: per family and target, the R² that is lost when that family is shuffled.
    best_features: per target, the features that outlast recursive elimination.
    listeners: how much each listener trait improves the prediction of single responses.
    """

    fingerprint: str
    trials: pd.DataFrame
    regressor: Regressor
    importance: pd.DataFrame | None = None
    best_features: pd.DataFrame | None = None
    listeners: pd.DataFrame | None = None


@dataclass(frozen=True)
class StaticRuns:
    FORMAT_VERSION: ClassVar[int] = 1

    runs: list[Run] = field(default_factory=list)
