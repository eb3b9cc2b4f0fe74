"""Features that are learned from other features (thesis 4.8.2), as scikit-learn transformers.

Both are fitted, so they belong inside the training fold. Both expect standardised input, and
keep what they learn in plain arrays.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import pdist, squareform
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import scale
from sklearn.utils.validation import check_is_fitted, validate_data

from affetto.errors import SettingsError
from affetto.extras import require


class SimilarityEmbedding(TransformerMixin, BaseEstimator):
    """A linear map under which clips of similar emotion lie close (after Liu et al. 2015).

    It is a locality preserving projection whose neighbours are found among the labels.
    `shrinkage` is a ridge, as a multiple of the mean variance of a feature.
    """

    def __init__(self, n_components: int = 10, *, shrinkage: float = 3.0) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Learn from features shaped (clips, features) and labels (clips,) or (clips, targets)."""
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2)
        distances = pdist(scale(y.reshape(len(y), -1).astype(float)), "sqeuclidean")
        similarity = squareform(np.exp(-distances / (distances.mean() or 1)))
        similarity /= similarity.sum()
        degree = similarity.sum(axis=1)
        self.mean_ = degree @ X
        # The clips span the solution, so thousands of features cost no more than the clips do.
        left, lengths, basis = np.linalg.svd(X - self.mean_, full_matrices=False)
        scores = left * lengths
        spread = scores.T * degree @ scores
        ridge = self.shrinkage * (np.trace(spread) / X.shape[1] or 1)
        shared, directions = eigh(
            scores.T @ similarity @ scores, spread + ridge * np.eye(len(spread))
        )
        # A direction counts for as much as similar clips agree on it.
        weighted = directions * np.sqrt(np.maximum(shared, 0))
        self.components_ = weighted[:, ::-1][:, : self.n_components].T @ basis
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """The embedding, shaped (clips, components), with the most telling component first."""
        check_is_fitted(self)
        return (validate_data(self, X, reset=False) - self.mean_) @ self.components_.T


class FusionAutoencoder(TransformerMixin, BaseEstimator):
    """Encodes each group of features alone, then fuses them in a sparse code (Xu et al. 2015).

    `groups` names the group of each column; without it there is one. Every group weighs the
    same in the loss, however many columns it has. Fitting needs PyTorch, transforming does not.
    """

    _GROUP_UNITS = 32
    _NOISE = 0.3
    _ACTIVITY = 0.2
    _BATCH = 256

    def __init__(
        self,
        n_components: int = 64,
        *,
        groups: Sequence[str] | None = None,
        sparsity: float = 0.1,
        steps: int = 300,
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.groups = groups
        self.sparsity = sparsity
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: None = None) -> Self:
        """Learn to restore features shaped (clips, features) from noisy copies. Needs no labels."""
        X = validate_data(self, X, dtype=np.float32)
        groups = np.zeros(X.shape[1]) if self.groups is None else np.asarray(self.groups)
        if len(groups) != X.shape[1]:
            raise SettingsError(f"groups names {len(groups)} columns; there are {X.shape[1]}")
        membership = (groups[:, None] == np.unique(groups)).astype(np.float32)
        self.group_weights_, self.group_bias_, self.fusion_weights_, self.fusion_bias_ = (
            self._train(X, membership)
        )
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """The fused code, shaped (clips, components), from -1, a unit at rest, to 1."""
        check_is_fitted(self)
        hidden = np.tanh(
            validate_data(self, X, reset=False) @ self.group_weights_ + self.group_bias_
        )
        return np.tanh(hidden @ self.fusion_weights_ + self.fusion_bias_)

    def _train(self, features: np.ndarray, membership: np.ndarray) -> list[np.ndarray]:
        """The weights and bias of both layers. `membership` is shaped (features, groups)."""
        torch = require("torch", extra="torch")
        device = "cuda" if torch.cuda.is_available() else "cpu"
        random = np.random.default_rng(self.random_state)

        def tensor(values: np.ndarray) -> Any:
            return torch.tensor(values, dtype=torch.float32, device=device)

        def layer(links: np.ndarray) -> list[Any]:
            weights = random.normal(size=links.shape) * links / np.sqrt(links.sum(axis=0))
            return [tensor(start).requires_grad_() for start in (weights, np.zeros(links.shape[1]))]

        links = membership.repeat(self._GROUP_UNITS, axis=1)
        first, first_bias = layer(links)
        fusion, fusion_bias = layer(np.ones((links.shape[1], self.n_components)))
        decoder, decoder_bias = layer(np.ones((self.n_components, len(links))))
        optimiser = torch.optim.Adam(
            [first, first_bias, fusion, fusion_bias, decoder, decoder_bias], lr=0.01
        )
        own_group = tensor(links)
        importance = tensor((membership / membership.sum(axis=0)).mean(axis=1))
        wanted = tensor(np.full(self.n_components, self._ACTIVITY))
        for _ in range(self.steps):
            clean = features[random.permutation(len(features))[: self._BATCH]]
            noisy = clean + self._NOISE * random.standard_normal(clean.shape, dtype=np.float32)
            hidden = torch.tanh(tensor(noisy) @ (first * own_group) + first_bias)
            code = torch.tanh(hidden @ fusion + fusion_bias)
            error = (code @ decoder + decoder_bias - tensor(clean)).square().mean(0) @ importance
            crowding = torch.nn.functional.binary_cross_entropy((code.mean(0) + 1) / 2, wanted)
            optimiser.zero_grad()
            (error + self.sparsity * crowding).backward()
            optimiser.step()
        learned = (first * own_group, first_bias, fusion, fusion_bias)
        return [array.detach().cpu().numpy() for array in learned]
