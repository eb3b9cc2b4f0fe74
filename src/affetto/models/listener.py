"""From the share of all listeners who feel an emotion to one listener's chance (thesis ch. 7)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from affetto.errors import SettingsError

# A predicted share of 0 still leaves some listener who feels it.
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class ListenerModel:
    """A logistic regression per target, on the share's log-odds and the listener's traits.

    `coefficients` is shaped (2 + traits, targets), in the order of `design`.
    """

    typical: dict[str, float]
    """Each trait's mean, which also stands in where a trait is not given."""
    coefficients: np.ndarray

    def predict(self, shares: ArrayLike, **traits: ArrayLike) -> np.ndarray:
        """Chances shaped like `shares`, (..., targets). A trait has one value per row, or one."""
        if unknown := traits.keys() - self.typical.keys():
            raise SettingsError(
                f"the listener model knows {', '.join(self.typical)}; got {', '.join(unknown)}"
            )
        terms = design(np.asarray(shares, float), traits, self.typical)
        return 1 / (1 + np.exp(-np.einsum("...tk,kt->...t", terms, self.coefficients)))


def design(
    shares: np.ndarray, traits: Mapping[str, ArrayLike], typical: Mapping[str, float]
) -> np.ndarray:
    """(..., targets, terms): 1, the share's log-odds, and how far each trait is from typical."""
    shares = np.clip(shares, _LEAST_SHARE, 1 - _LEAST_SHARE)
    apart = [
        np.nan_to_num(np.asarray(traits.get(name, mean), float) - mean)[..., None]
        for name, mean in typical.items()
    ]
    return np.stack(np.broadcast_arrays(1.0, np.log(shares / (1 - shares)), *apart), axis=-1)
