"""Static models: one value per track and target. A new model is a subclass and an entry in conf."""

import math
from abc import abstractmethod
from typing import Literal

import numpy as np
from optuna.distributions import FloatDistribution
from pydantic import Field
from sklearn import linear_model, svm

from affetto.models.examples import Examples
from affetto.models.regressor import Kernel, Regressor
from affetto.models.tuning import Params, Space
from affetto.options import Options

# Its matrix takes 200 MB, and time grows faster still.
_MOST_TRACKS_IN_A_KERNEL = 5000


class StaticModel(Options):
    """How to fit a `Regressor`, and which of its parameters to tune."""

    search: Literal["optuna", "grid"] = "optuna"
    grid_points: int = Field(default=3, ge=2)
    eliminate: bool = False
    """Recursive feature elimination, inside each training fold."""

    def space(self, examples: Examples) -> Space:
        """The ranges to search. The middle of each is tried first."""
        return {}

    @abstractmethod
    def fit(self, examples: Examples, params: Params) -> Regressor:
        """Learn from `examples`, with one point of `space`."""

    def held_out(self, examples: Examples, params: Params, folds: np.ndarray) -> np.ndarray:
        """Each track's prediction by a model that was fitted without the track's fold."""
        predictions = np.empty(examples.labels.shape)
        for fold, others in examples.without_each(folds).items():
            fitted = self.fit(others, params)
            predictions[folds == fold] = fitted.predict(examples.features[folds == fold])
        return predictions


def expansion(
    examples: Examples,
    kernels: list[Kernel],
    coefficients: np.ndarray,
    *,
    intercept: np.ndarray | float = 0.0,
    support: np.ndarray | None = None,
) -> Regressor:
    """The regressor, in the labels' units, for a fit to the standardised inputs and outputs."""
    return Regressor(
        targets=list(examples.labels),
        scaler=examples.scaler,
        kernels=kernels,
        support=examples.inputs if support is None else support,
        coefficients=coefficients * examples.label_scale,
        intercept=examples.label_mean + intercept * examples.label_scale,
    )


def committee(examples: Examples) -> list[np.ndarray]:
    """Random parts that each fit in a kernel, for models whose predictions are then averaged."""
    parts = math.ceil(len(examples) / _MOST_TRACKS_IN_A_KERNEL)
    shuffled = np.random.default_rng(0).permutation(len(examples))
    return [np.sort(rows) for rows in np.array_split(shuffled, parts)]


class Mean(StaticModel):
    """The baseline: the mean of the training labels."""

    def fit(self, examples: Examples, params: Params) -> Regressor:
        coefficients = np.empty((0, 0, examples.labels.shape[1]))
        return expansion(examples, [], coefficients, support=examples.inputs[:0])


class Linear(StaticModel):
    """Linear regression. Features can outnumber tracks, so it has a ridge penalty by default."""

    penalised: bool = True

    def space(self, examples: Examples) -> Space:
        return {"penalty": FloatDistribution(0.02, 50, log=True)} if self.penalised else {}

    def fit(self, examples: Examples, params: Params) -> Regressor:
        width, targets = examples.inputs.shape[1], examples.labels.shape[1]
        learner = (
            linear_model.Ridge(params["penalty"] * width)
            if self.penalised
            else linear_model.LinearRegression()
        )
        learner.fit(examples.inputs, examples.outputs, examples.weights)
        return expansion(
            examples,
            [Kernel("linear", np.arange(width), gamma=float(width))],
            np.eye(targets)[None],
            intercept=learner.intercept_,
            support=learner.coef_.reshape(targets, width),
        )


class SVR(StaticModel):
    """Support vector regression (LIBSVM), with the same parameters for every target."""

    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    degree: int = Field(default=3, ge=2, le=5)

    def space(self, examples: Examples) -> Space:
        space = {
            "C": FloatDistribution(0.1, 10, log=True),
            "epsilon": FloatDistribution(0.05, 0.8, log=True),
        }
        if self.kernel != "linear":
            space["gamma"] = FloatDistribution(0.1, 2.5, log=True)
        return space

    def fit(self, examples: Examples, params: Params) -> Regressor:
        columns = np.arange(examples.inputs.shape[1])
        kernel = Kernel(self.kernel, columns, params.get("gamma", 1.0), self.degree)
        coefficients = np.zeros(examples.outputs.shape)
        intercept = np.zeros(examples.outputs.shape[1])
        for rows in (parts := committee(examples)):
            gram = kernel(examples.inputs[rows], examples.inputs[rows])
            for target, outputs in enumerate(examples.outputs[rows].T):
                learner = svm.SVR(kernel="precomputed", C=params["C"], epsilon=params["epsilon"])
                learner.fit(gram, outputs, examples.weights[rows])
                coefficients[rows[learner.support_], target] = learner.dual_coef_[0] / len(parts)
                intercept[target] += learner.intercept_[0] / len(parts)
        return expansion(examples, [kernel], coefficients[None], intercept=intercept)
