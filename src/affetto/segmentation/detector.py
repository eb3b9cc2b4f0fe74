"""The interface of a boundary detector."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from affetto.features.timeline import Timeline
from affetto.options import Options

EDGE_S = 3.0
Weights = dict[str, np.ndarray]
"""What a detector has learnt. `threshold` is the score that a boundary must exceed."""


@dataclass(frozen=True)
class Candidates:
    """Possible boundaries in time order, with their scores, and the curve that they came from."""

    times_s: np.ndarray
    scores: np.ndarray
    curve_times_s: np.ndarray
    curve: np.ndarray

    @classmethod
    def none(cls) -> "Candidates":
        return cls(*np.empty((4, 0)))

    def where(self, kept: np.ndarray) -> "Candidates":
        return replace(self, times_s=self.times_s[kept], scores=self.scores[kept])


@dataclass(frozen=True)
class Example:
    """A track to learn from: what `prepare` gave, and its boundaries in seconds."""

    prepared: Any
    boundaries_s: np.ndarray
    duration_s: float
    group: str


class Detector(Options):
    """Finds boundaries. Its fields are its options."""

    version: ClassVar[int] = 1
    """Raise this when saved weights no longer mean what they did."""

    features: str
    """The entry of `feature_sets` whose timeline it reads."""
    threshold: float | None = None
    """The score that a boundary must exceed. None fits it to the training tracks."""

    @abstractmethod
    def prepare(self, timeline: Timeline) -> Any:
        """The work on one track that needs no labels, and so is shared by all folds."""

    def propose(self, prepared: Any, weights: Weights) -> Candidates:
        """Every peak, before the threshold. Without learning, `prepare` has found them."""
        return prepared

    def learn(self, examples: Sequence[Example], *, seed: int) -> tuple[Weights, list[Candidates]]:
        """The weights, and the candidates in each example by which to set the threshold."""
        return {}, [example.prepared for example in examples]

    def fit(self, examples: Sequence[Example], *, seed: int) -> Weights:
        weights, proposals = self.learn(examples, seed=seed)
        fitted = best_threshold(examples, proposals) if self.threshold is None else self.threshold
        return weights | {"threshold": np.array(fitted)}

    def detect(self, prepared: Any, weights: Weights) -> Candidates:
        candidates = self.propose(prepared, weights)
        return candidates.where(candidates.scores > weights["threshold"])

    def find(self, timeline: Timeline, weights: Weights) -> Candidates:
        """`prepare` and `detect`, for a recording that is heard only once."""
        return self.detect(self.prepare(timeline), weights)


def best_threshold(examples: Sequence[Example], proposals: Sequence[Candidates]) -> float:
    """The threshold with the best F-measure. An example with no candidates adds nothing."""
    from affetto.evaluation.segments.scoring import score_track

    scores = np.concatenate([found.scores for found in proposals])
    if not len(scores):
        return 0.0

    def quality(threshold: float) -> float:
        results = (
            score_track(it.boundaries_s, found.times_s[found.scores > threshold], it.duration_s)
            for it, found in zip(examples, proposals, strict=True)
        )
        return sum(result["f3"] + result["f05"] for result in results)

    levels = np.quantile(scores, np.linspace(0, 0.96, 33)) - 1e-9
    qualities = np.array([quality(level) for level in levels])
    # Neighbouring levels vote too, so that a lucky spike does not win.
    smoothed = np.convolve(np.pad(qualities, 2, mode="edge"), [1, 2, 3, 2, 1], mode="valid")
    return float(levels[smoothed.argmax()])


def inner(times: np.ndarray, duration_s: float) -> np.ndarray:
    """The boundaries that count: those away from both ends."""
    return times[(times > EDGE_S) & (times < duration_s - EDGE_S)]
