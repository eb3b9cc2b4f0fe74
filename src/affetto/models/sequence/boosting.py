"""Gupta and Narayanan's (2015) two boosted methods, and the combination of their three."""

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from affetto.features.timeline import STEP_S
from affetto.models.sequence.base import SequenceModel, State, Training, nest, part
from affetto.models.sequence.linear import LinearRegression
from affetto.models.sequence.songs import Songs


class LeastSquaresBoosting(SequenceModel):
    """Boosted regression trees on single steps, then smoothing."""

    smooth_s: NonNegativeFloat = 10.0
    trees: PositiveInt = 150
    depth: int = Field(default=3, ge=1, le=12)
    learning_rate: PositiveFloat = 0.05
    max_rows: PositiveInt = 5000

    def learn(self, songs: Songs, training: Training) -> State:
        from sklearn.ensemble import GradientBoostingRegressor

        table, values = songs.rows(at_most=self.max_rows, seed=training.seed)
        forest = GradientBoostingRegressor(
            n_estimators=self.trees,
            max_depth=self.depth,
            learning_rate=self.learning_rate,
            subsample=0.5,
            max_features="sqrt",
            init="zero",
            random_state=training.seed,
        ).fit(table, values - values.mean())
        trees = [estimator.tree_ for estimator in forest.estimators_[:, 0]]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            # A leaf leads to itself, so that every tree can be walked for `depth` steps.
            children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
        return {
            "roots": roots,
            "children": np.vstack(children),
            "feature": np.concatenate([tree.feature.clip(0) for tree in trees]),
            "threshold": np.concatenate([tree.threshold for tree in trees]),
            "value": self.learning_rate * np.concatenate([tree.value.ravel() for tree in trees]),
            "offset": np.array(values.mean()),
        }

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        nodes = np.tile(state["roots"], (len(features), 1))
        for _ in range(self.depth):
            tested = np.take_along_axis(features, state["feature"][nodes], axis=1)
            nodes = state["children"][nodes, (tested > state["threshold"][nodes]).astype(int)]
        return state["offset"] + state["value"][nodes].sum(axis=1)


class SingleFeatureFilters(SequenceModel):
    """Boosting in which each round filters the one feature that best explains the residual."""

    rounds: PositiveInt = 40
    learning_rate: float = Field(default=0.2, gt=0, le=1)
    lags_s: tuple[NonNegativeFloat, ...] = Field(default=(0, 1, 2, 4, 6, 9), min_length=1)
    """The filter's taps: how long ago each one reads the feature."""

    def learn(self, songs: Songs, training: Training) -> State:
        table, values = np.vstack(songs.features), np.concatenate(songs.curves)
        starts = np.cumsum([0, *map(len, songs.curves[:-1])])
        taps = np.vstack(
            [start + self._taps(len(y)) for start, y in zip(starts, songs.curves, strict=True)]
        )[np.isfinite(values)]
        residual = values[np.isfinite(values)].astype(float)
        products = np.array([(lagged := column[taps]).T @ lagged for column in table.T], float)
        inverses = np.linalg.inv(products + 1e-3 * len(taps) * np.eye(len(self.lags_s)))
        filters = np.zeros((table.shape[1], len(self.lags_s)))
        offset = 0.0
        for _ in range(self.rounds):
            offset += residual.mean()
            residual -= residual.mean()
            shifted = [np.bincount(rows, residual, len(table)) for rows in taps.T]
            overlap = (np.array(shifted, np.float32) @ table).T
            fitted = np.einsum("fkl,fl->fk", inverses, overlap)
            best = (fitted * overlap).sum(axis=1).argmax()
            filters[best] += self.learning_rate * fitted[best]
            residual -= self.learning_rate * table[:, best][taps] @ fitted[best]
        return {"filters": filters, "offset": np.array(offset + residual.mean())}

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        by_tap = np.take_along_axis(features @ state["filters"], self._taps(len(features)), axis=0)
        return state["offset"] + by_tap.sum(axis=1)

    def _taps(self, steps: int) -> np.ndarray:
        """The row that each tap reads at each step, shaped (steps, taps)."""
        lags = np.rint(np.array(self.lags_s) / STEP_S).astype(int)
        return np.maximum(np.arange(steps)[:, None] - lags, 0)


class Combination(SequenceModel):
    """The unweighted mean of smoothed regression, smoothed boosting and single-feature filters."""

    regression: LinearRegression = LinearRegression(penalty=1.0, smooth_s=10.0)
    boosting: LeastSquaresBoosting = LeastSquaresBoosting()
    filters: SingleFeatureFilters = SingleFeatureFilters()

    joint = True

    def learn(self, songs: Songs, training: Training) -> State:
        state: State = {}
        for name, model in self._members.items():
            state |= nest(name, model.fit(songs, training))
        return state

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        members = self._members.items()
        return np.mean([model.predict(part(state, name), features) for name, model in members], 0)

    @property
    def _members(self) -> dict[str, SequenceModel]:
        return {"regression": self.regression, "boosting": self.boosting, "filters": self.filters}
