"""The baselines and the linear methods of the MediaEval benchmark (thesis 4.6)."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from affetto.models.sequence.base import SequenceModel, State, Training, nest, part
from affetto.models.sequence.moments import Moments, on_line
from affetto.models.sequence.songs import Songs


class MeanCurve(SequenceModel):
    """The mean of the training ratings, at every moment."""

    def learn(self, songs: Songs, training: Training) -> State:
        return {"mean": np.array(np.nanmean(np.concatenate(songs.curves)))}

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return np.full(len(features), state["mean"])


class LinearRegression(SequenceModel):
    """Multiple linear regression of each step. With `smooth_s`, Gupta and Narayanan's LR+S."""

    penalty: PositiveFloat = 1e-6
    """Ridge penalty per row. The default only settles features that repeat one another."""

    def learn(self, songs: Songs, training: Training) -> State:
        return Moments.of(songs.rated()).ridge(self.penalty)

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return on_line(state, features)


class PartialLeastSquares(SequenceModel):
    """PLS regression, from the covariances alone: the table of all steps is never built."""

    components: PositiveInt = 4

    def learn(self, songs: Songs, training: Training) -> State:
        # For one target, PLS is least squares within the Krylov space of xx and xy (Helland 1988).
        moments = Moments.of(songs.rated())
        krylov = moments.xy[:, None]
        for _ in range(self.components - 1):
            basis = np.linalg.qr(krylov).Q
            krylov = np.column_stack([basis, moments.xx @ basis[:, -1]])
        basis = np.linalg.qr(krylov).Q
        within = np.linalg.lstsq(basis.T @ moments.xx @ basis, basis.T @ moments.xy)[0]
        return moments.line(basis @ within)

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return on_line(state, features)


class MultiLevelRegression(SequenceModel):
    """One regression for a song's level, another for each step's deviation from it."""

    level_penalty: PositiveFloat = 1.0
    deviation_penalty: PositiveFloat = 1.0

    def learn(self, songs: Songs, training: Training) -> State:
        levels = Moments.of(
            (features.mean(axis=0)[None], np.nanmean(curve)[None]) for features, curve in songs
        )
        deviations = Moments.of((x - x.mean(axis=0), y - y.mean()) for x, y in songs.rated())
        return nest("level", levels.ridge(self.level_penalty)) | nest(
            "deviation", deviations.ridge(self.deviation_penalty)
        )

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        usual = features.mean(axis=0)
        level = on_line(part(state, "level"), usual)
        return level + on_line(part(state, "deviation"), features - usual)
