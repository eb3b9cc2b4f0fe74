"""Kernel ridge regression with one RBF kernel per feature family.

The kernel mixes the families' sum, which lets each speak alone, with their product, which lets
them interact. Targets are fitted along their principal components, each with the penalty that
has the highest marginal likelihood: what related scales share is learned from all of them, and
what is mostly rater noise is shrunk away.
"""

from dataclasses import dataclass

import numpy as np
from optuna.distributions import FloatDistribution

from affetto.models.examples import Examples, musical_family
from affetto.models.regressor import Kernel, Regressor
from affetto.models.static import StaticModel, expansion
from affetto.models.tuning import Params, Space

_EVENNESS = 0.33
_PENALTIES = np.geomspace(0.003, 100, 46)


class KernelRidge(StaticModel):
    product_only: bool = False
    """Leaves out the sum, which makes predictions several times quicker."""

    def space(self, examples: Examples) -> Space:
        space = {"gamma": FloatDistribution(0.1, 0.35, log=True)}
        if len(examples.families) > 1 and not self.product_only:
            space["interaction"] = FloatDistribution(0.2, 1)
        return space

    def fit(self, examples: Examples, params: Params) -> Regressor:
        kernels, shares = _kernels(examples, params)
        dual = _solve(examples, kernels, shares).dual
        return expansion(examples, kernels, shares[:, None, None] * dual, intercept=dual.sum(0))

    def held_out(self, examples: Examples, params: Params, folds: np.ndarray) -> np.ndarray:
        """In closed form, from one decomposition for all folds."""
        errors = _solve(examples, *_kernels(examples, params)).held_out_errors(folds)
        return examples.labels.to_numpy(float) - errors * examples.label_scale


@dataclass(frozen=True)
class _Solution:
    """Component c's regularised kernel has the inverse `basis @ diag(gains[:, c]) @ basis.T`."""

    basis: np.ndarray
    gains: np.ndarray
    component_dual: np.ndarray
    axes: np.ndarray

    @property
    def dual(self) -> np.ndarray:
        return self.component_dual @ self.axes

    def held_out_errors(self, folds: np.ndarray) -> np.ndarray:
        errors = np.empty(self.component_dual.shape)
        for fold in np.unique(folds):
            rows = folds == fold
            basis = self.basis[rows]
            for component, gains in enumerate(self.gains.T):
                block = (basis * gains) @ basis.T
                errors[rows, component] = np.linalg.solve(
                    block, self.component_dual[rows, component]
                )
        return errors @ self.axes


def _kernels(examples: Examples, params: Params) -> tuple[list[Kernel], np.ndarray]:
    """The product of the families' kernels, then each alone, with their shares of the mix."""
    families = list(examples.families.values())
    # Between counting every family alike, and every musical family (all of harmony, say) alike.
    musical = [musical_family(name) for name in examples.families]
    weights = np.array([musical.count(name) ** -_EVENNESS for name in musical])
    weights /= weights.sum()
    sizes = np.array([len(part) for part in families])
    per_column = np.repeat(weights / sizes, sizes)
    product = Kernel("rbf", np.concatenate(families), params["gamma"], shares=per_column)
    interaction = params.get("interaction", 1.0)
    if interaction == 1:
        return [product], np.ones(1)
    alone = [Kernel("rbf", part, params["gamma"]) for part in families]
    return [product, *alone], np.array([interaction, *(1 - interaction) * weights])


def _solve(examples: Examples, kernels: list[Kernel], shares: np.ndarray) -> _Solution:
    gram = np.ones((len(examples), len(examples)))  # The constant fits the intercept.
    for kernel, share in zip(kernels, shares, strict=True):
        gram += share * kernel(examples.inputs, examples.inputs)
    root = np.sqrt(examples.weights)[:, None]
    values, vectors = np.linalg.eigh(root * gram * root.T)
    basis = root * vectors
    axes = np.linalg.svd(examples.outputs, full_matrices=False)[2]
    projected = basis.T @ examples.outputs @ axes.T
    variances = values[:, None] + _PENALTIES
    misfit = len(values) * np.log(projected.T**2 @ (1 / variances) + 1e-300)
    gains = 1 / variances[:, (misfit + np.log(variances).sum(axis=0)).argmin(axis=1)]
    return _Solution(basis, gains, basis @ (gains * projected), axes)
