"""Least squares from sums of products, gathered song by song in constant memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Moments:
    """Means and covariances of features x and one target y."""

    mean_x: np.ndarray
    mean_y: float
    xx: np.ndarray
    xy: np.ndarray

    @classmethod
    def of(cls, blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> "Moments":
        """From blocks of rows: x shaped (rows, features) and y shaped (rows,)."""
        products = np.zeros(())
        for x, y in blocks:
            table = np.column_stack([x, y.astype(float), np.ones(len(y))])
            products = products + table.T @ table
        products /= products[-1, -1]
        mean = products[-1, :-1]
        covariance = products[:-1, :-1] - np.outer(mean, mean)
        return cls(mean[:-1], float(mean[-1]), covariance[:-1, :-1], covariance[:-1, -1])

    def line(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """These weights, with the offset that makes the mean error zero."""
        return {"weights": weights, "offset": np.array(self.mean_y - self.mean_x @ weights)}

    def ridge(self, penalty: float) -> dict[str, np.ndarray]:
        """The line that minimises the mean squared error plus `penalty` times |weights|²."""
        return self.line(np.linalg.solve(self.xx + penalty * np.eye(len(self.xy)), self.xy))

    def best(self, count: int) -> np.ndarray:
        """Columns chosen one by one for relevance to y, less their overlap with those chosen.

        This is the quotient form of minimum redundancy, maximum relevance (Ding and Peng 2005).
        """
        spread = np.sqrt(np.maximum(np.diag(self.xx), 1e-12))
        relevance = np.square(self.xy / spread)
        overlap = np.full(len(spread), 1e-3)
        chosen: list[int] = []
        for _ in range(min(count, len(spread))):
            merit = relevance / overlap
            merit[chosen] = -1
            chosen.append(best := int(merit.argmax()))
            overlap += np.abs(self.xx[best]) / (spread * spread[best])
        return np.array(chosen)


def on_line(line: dict[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    return x @ line["weights"] + line["offset"]
