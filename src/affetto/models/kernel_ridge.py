"""Kernel ridge regression with one RBF kernel per feature family.

The kernel mixes the families' sum, which lets each speak alone, with their product, which lets
them interact. Targets are fitted along their principal components, each with the penalty that
has the highest marginal likelihood: what related scales share is learned from all of them, and
what is mostly rater noise is shrunk away.
"""

from dataclasses import dataclass

import numpy as np
from optuna.distributions import FloatDistribution
from pydantic import Field
from scipy.linalg import solve_triangular
from sklearn.utils import gen_batches

from affetto.models.examples import Examples, musical_family
from affetto.models.regressor import Kernel, Regressor
from affetto.models.static import StaticModel, expansion
from affetto.models.tuning import Params, Space

_EVENNESS = 0.33
_PENALTIES = np.geomspace(0.003, 100, 46)
# Copies of one recording make the kernel singular.
_JITTER = 1e-8
_ROWS_AT_ONCE = 1024


class KernelRidge(StaticModel):
    product_only: bool = False
    """Leaves out the sum, which makes predictions several times quicker."""
    landmarks: int = Field(default=2000, ge=10)
    """With more tracks, the kernel is approximated through so many of them (Nyström's method)."""

    def space(self, examples: Examples) -> Space:
        space = {"gamma": FloatDistribution(0.1, 0.35, log=True)}
        if len(examples.families) > 1 and not self.product_only:
            space["interaction"] = FloatDistribution(0.2, 1)
        return space

    def fit(self, examples: Examples, params: Params) -> Regressor:
        kernels, shares = _kernels(examples, params)
        if len(examples) <= self.landmarks:
            support, dual = examples.inputs, _solve(examples, kernels, shares).dual
        else:
            chosen = np.random.default_rng(0).choice(len(examples), self.landmarks, replace=False)
            support = examples.inputs[chosen]
            dual = _solve_through(support, examples, kernels, shares)
        coefficients = shares[:, None, None] * dual
        return expansion(examples, kernels, coefficients, intercept=dual.sum(0), support=support)

    def held_out(self, examples: Examples, params: Params, folds: np.ndarray) -> np.ndarray:
        """In closed form, from one decomposition for all folds."""
        if len(examples) > self.landmarks:
            return super().held_out(examples, params, folds)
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


def _gram(
    rows: np.ndarray, support: np.ndarray, kernels: list[Kernel], shares: np.ndarray
) -> np.ndarray:
    gram = np.ones((len(rows), len(support)))  # The constant fits the intercept.
    for kernel, share in zip(kernels, shares, strict=True):
        gram += share * kernel(rows, support)
    return gram


def _solve(examples: Examples, kernels: list[Kernel], shares: np.ndarray) -> _Solution:
    gram = _gram(examples.inputs, examples.inputs, kernels, shares)
    root = np.sqrt(examples.weights)[:, None]
    values, vectors = np.linalg.eigh(root * gram * root.T)
    basis = root * vectors
    axes = np.linalg.svd(examples.outputs, full_matrices=False)[2]
    projected = basis.T @ examples.outputs @ axes.T
    misfit = projected.T**2 @ (1 / (values[:, None] + _PENALTIES))
    gains = _likeliest_gains(values, misfit, tracks=len(examples))
    return _Solution(basis, gains, basis @ (gains * projected), axes)


def _solve_through(
    landmarks: np.ndarray, examples: Examples, kernels: list[Kernel], shares: np.ndarray
) -> np.ndarray:
    """The landmarks' coefficients: a ridge regression of all tracks on their likeness to them."""
    among = _gram(landmarks, landmarks, kernels, shares)
    lower = np.linalg.cholesky(among + _JITTER * np.eye(len(among)))
    root = np.sqrt(examples.weights)[:, None]
    axes = np.linalg.svd(examples.outputs, full_matrices=False)[2]
    components = root * examples.outputs @ axes.T
    scatter, moments = np.zeros(among.shape), np.zeros((len(among), len(axes)))
    for rows in gen_batches(len(examples), _ROWS_AT_ONCE):
        likeness = root[rows] * _gram(examples.inputs[rows], landmarks, kernels, shares)
        whitened = solve_triangular(lower, likeness.T, lower=True)
        scatter += whitened @ whitened.T
        moments += whitened @ components[rows]
    values, vectors = np.linalg.eigh(scatter)
    projected = vectors.T @ moments
    explained = projected.T**2 @ (1 / (values[:, None] + _PENALTIES))
    misfit = ((components**2).sum(axis=0)[:, None] - explained) / _PENALTIES
    gains = _likeliest_gains(values, misfit, tracks=len(examples))
    return solve_triangular(lower.T, vectors @ (gains * projected)) @ axes


def _likeliest_gains(values: np.ndarray, misfit: np.ndarray, *, tracks: int) -> np.ndarray:
    """1 / (eigenvalue + penalty), with each component's penalty of highest marginal likelihood.

    `misfit` is y'(K + penalty)⁻¹y, shaped (components, penalties). K's other eigenvalues are 0.
    """
    variances = values[:, None] + _PENALTIES
    volume = np.log(variances).sum(axis=0) + (tracks - len(values)) * np.log(_PENALTIES)
    return 1 / variances[:, (tracks * np.log(misfit + 1e-300) + volume).argmin(axis=1)]
