"""The four unsupervised methods of thesis section 5.5, and the random baseline."""

import zlib
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.cluster.hierarchy import fcluster, ward
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.spatial.distance import pdist, squareform

from affetto.features.timeline import Timeline
from affetto.segmentation.detector import Candidates, Detector, Example, Weights
from affetto.segmentation.frames import FRAMES
from affetto.segmentation.peaks import moving_median, neighbourhoods, pick
from affetto.segmentation.thesis_features import BeatFeatures

_MIN_BEATS = 16


def beat_synchronous(timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """Each beat's start, and its smoothed, standardised MFCC and HPCP, shaped (beats, 26)."""
    frames = moving_median(np.hstack([timeline.values["mfcc"], timeline.values["hpcp"]]), 2)
    times_s = timeline.values["beats_s"].astype(float)
    starts = np.rint(times_s * BeatFeatures.FRAME_RATE).astype(int)
    starts, first = np.unique(starts[starts < len(frames)], return_index=True)
    if not len(starts):
        return np.empty(0), frames[:0]
    beats = np.add.reduceat(frames, starts) / np.diff(starts, append=len(frames))[:, None]
    return times_s[first], (beats - beats.mean(axis=0)) / np.maximum(beats.std(axis=0), 1e-3)


class BeatDetector(Detector):
    """Peaks of a novelty curve over beats, scored by their height over the curve's local median."""

    features: str = "beat_features"
    peak_radius: PositiveInt = 8
    """A boundary is the curve's highest point within this many beats."""

    @abstractmethod
    def novelty(self, beats: np.ndarray, beat_s: float) -> np.ndarray:
        """How much changes at the start of each row of `beats`, which last `beat_s` each."""

    def score(self, curve: np.ndarray, beat_s: float) -> np.ndarray:
        return (curve - moving_median(curve, 32)) / max(curve.std(), 1e-9)

    def prepare(self, timeline: Timeline) -> Candidates:
        times_s, beats = beat_synchronous(timeline)
        if len(beats) < _MIN_BEATS:
            return Candidates.none()
        beat_s = float(np.median(np.diff(times_s)))
        curve = self.novelty(beats, beat_s)
        return pick(times_s, curve, self.score(curve, beat_s), radius=self.peak_radius)


class Foote(BeatDetector):
    """A Gaussian checkerboard kernel slid along the self-similarity matrix (Foote 2000)."""

    kernel_s: PositiveFloat = 20.0

    def novelty(self, beats: np.ndarray, beat_s: float) -> np.ndarray:
        half = max(2, round(self.kernel_s / beat_s / 2))
        offsets = np.arange(-half, half) + 0.5
        side = np.sign(offsets) * np.exp(-0.5 * (offsets / (half / 2)) ** 2)
        # The features are standardised, so this is the standardised Euclidean distance (Eq. 5.3).
        similarity = -squareform(pdist(np.pad(beats, [(half, half - 1), (0, 0)], "symmetric")))
        blocks = sliding_window_view(similarity, (2 * half, 2 * half)).diagonal()
        return np.einsum("i,ijt,j->t", side, blocks, side) / np.abs(side).sum() ** 2


class ConvexNMF(BeatDetector):
    """Changes in the clusters that convex NMF finds in the similarities (Nieto, Jehan 2013)."""

    rank: int = Field(4, ge=2, le=_MIN_BEATS)
    iterations: PositiveInt = 100
    median_radius: PositiveInt = 8

    def novelty(self, beats: np.ndarray, beat_s: float) -> np.ndarray:
        distances = squareform(pdist(moving_median(beats, self.median_radius)))
        similarity = np.exp(-((distances / max(distances.mean(), 1e-9)) ** 2))
        _, activations = convex_nmf(similarity, self.rank, iterations=self.iterations)
        shares = activations / np.maximum(activations.sum(axis=1, keepdims=True), 1e-12)
        return np.linalg.norm(_steps(gaussian_filter1d(shares, 2, axis=0)), axis=1)


def convex_nmf(matrix: np.ndarray, rank: int, *, iterations: int) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative W and G with X ≈ X W Gᵀ, for a non-negative X (Ding, Li, Jordan 2010)."""
    gram = matrix.T @ matrix
    clusters = fcluster(ward(pdist(matrix.T)), rank, "maxclust")
    activations = np.eye(rank)[clusters - 1] + 0.2
    mixtures = activations / activations.sum(axis=0)
    for _ in range(iterations):
        projected = gram @ mixtures
        activations *= np.sqrt(projected / (activations @ (mixtures.T @ projected) + 1e-12))
        mixtures *= np.sqrt(
            gram @ activations / (projected @ (activations.T @ activations) + 1e-12)
        )
    return mixtures, activations


class MoodTracking(BeatDetector):
    """Divergence shape between consecutive windows (Lu, Liu, Zhang 2006; Eq. 5.5 and 5.6).

    A boundary's confidence exceeds 1.5 times the mean of the 8 s on either side.
    """

    threshold: float | None = 0.0
    window_s: PositiveFloat = 16.0

    def novelty(self, beats: np.ndarray, beat_s: float) -> np.ndarray:
        width = max(2, round(self.window_s / beat_s))
        padded = np.pad(beats, [(width, width - 1), (0, 0)], "symmetric")
        windows = sliding_window_view(padded, width, axis=0)
        windows = windows - windows.mean(axis=2, keepdims=True)
        # A window has fewer beats than features, so its plain covariance has no inverse.
        covariances = windows @ windows.mT / width + 0.1 * np.eye(beats.shape[1])
        shapes = divergence_shape(covariances[:-width], covariances[width:])
        return np.exp(np.abs(shapes - shapes.mean()) / max(shapes.std(), 1e-9))

    def score(self, curve: np.ndarray, beat_s: float) -> np.ndarray:
        return curve - 1.5 * neighbourhoods(curve, round(8 / beat_s)).mean(axis=1)


def divergence_shape(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Eq. 5.5, for stacks of covariance matrices."""
    return 0.5 * np.einsum(
        "tij,tji->t", before - after, np.linalg.inv(after) - np.linalg.inv(before)
    )


class ModifiedMoodTracking(MoodTracking):
    """The thesis's version: windows of 4 s, a median filter, and maxima over 10 beats.

    A boundary's confidence exceeds both its moving average and half of the track's average.
    """

    window_s: PositiveFloat = 4.0
    peak_radius: PositiveInt = 5

    def novelty(self, beats: np.ndarray, beat_s: float) -> np.ndarray:
        return moving_median(super().novelty(beats, beat_s), 1)

    def score(self, curve: np.ndarray, beat_s: float) -> np.ndarray:
        local = neighbourhoods(curve, round(self.window_s * 4 / beat_s)).mean(axis=1)
        return curve - np.maximum(local, curve.mean() / 2)


class StructuralFeatures(BeatDetector):
    """Changes in the lags at which the music repeats (Serrà, Müller, Grosche, Arcos 2014)."""

    embedding: int = Field(3, ge=1, le=_MIN_BEATS)
    """Beats joined by delay coordinates."""
    neighbours: float = Field(0.04, gt=0, lt=1)
    """The share of all beats that count as a beat's neighbours, which sets ε in Eq. 5.7."""
    smoothing: PositiveFloat = 6.0
    """The Gaussian's deviation along time, in beats."""

    def novelty(self, beats: np.ndarray, beat_s: float) -> np.ndarray:
        count = len(beats)
        padding = [((self.embedding - 1) // 2, self.embedding // 2), (0, 0)]
        embedded = sliding_window_view(np.pad(beats, padding, "edge"), self.embedding, axis=0)
        distances = squareform(pdist(embedded.reshape(count, -1)))
        near = distances <= np.quantile(distances, self.neighbours, axis=1, keepdims=True)
        times = np.arange(count)[:, None]
        lags = (near & near.T)[times, (times + times.T) % count].astype(float)
        structure = gaussian_filter(lags, (self.smoothing, 0.5), mode=("nearest", "wrap"))
        return (_steps(structure) ** 2).sum(axis=1)


def _steps(rows: np.ndarray) -> np.ndarray:
    return np.diff(rows, axis=0, prepend=rows[:1])


class RandomBoundaries(Detector):
    """Segment lengths drawn from a Gaussian around the training tracks' mean length."""

    features: str = FRAMES
    threshold: float | None = 0.0

    def prepare(self, timeline: Timeline) -> float:
        return timeline.duration_s

    def learn(self, examples: Sequence[Example], *, seed: int) -> tuple[Weights, list[Candidates]]:
        edges = (np.unique([0, *it.boundaries_s, it.duration_s]) for it in examples)
        lengths = np.concatenate([np.diff(times) for times in edges])
        weights = {"length_s": np.array([lengths.mean(), lengths.std()]), "seed": np.array(seed)}
        return weights, [self.propose(example.prepared, weights) for example in examples]

    def propose(self, prepared: float, weights: Weights) -> Candidates:
        random = np.random.default_rng([int(weights["seed"]), zlib.crc32(f"{prepared}".encode())])
        mean, deviation = weights["length_s"]
        times_s = np.cumsum(np.maximum(random.normal(mean, deviation, int(prepared) + 1), 1))
        times_s = times_s[times_s < prepared]
        return Candidates(times_s, np.ones(len(times_s)), np.empty(0), np.empty(0))
