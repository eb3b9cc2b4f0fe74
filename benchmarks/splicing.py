"""Test recordings with known emotional boundaries, spliced from rated clips."""

from collections.abc import Sequence

import numpy as np

_LEVEL = 0.05


def playlists(ratings: np.ndarray, *, length: int, seed: int) -> list[np.ndarray]:
    """Deal the rows of `ratings` into lists of `length`, using each at most once.

    Half of the time the next clip is the one rated most like the last, and otherwise any.
    Plain shuffling would leave few joints at which the sound changes and the emotion does not.
    """
    random = np.random.default_rng(seed)
    left = list(random.permutation(len(ratings)))
    dealt = []
    while len(left) >= length:
        chosen = [left.pop()]
        while len(chosen) < length:
            distances = np.abs(ratings[left] - ratings[chosen[-1]]).max(axis=1)
            chosen.append(left.pop(distances.argmin() if random.random() < 0.5 else -1))
        dealt.append(np.array(chosen))
    return dealt


def splice(
    clips: Sequence[np.ndarray], *, rate: int, crossfade_s: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """The clips at one RMS level, joined by equal-power crossfades, and each joint's middle."""
    overlap = round(crossfade_s * rate)
    rise = np.sin(np.linspace(0, np.pi / 2, overlap))
    starts = np.cumsum([0, *(len(clip) - overlap for clip in clips)])
    joined = np.zeros(starts[-1] + overlap, np.float32)
    for start, clip in zip(starts[:-1], clips, strict=True):
        faded = clip * (_LEVEL / max(clip.std(), 1e-9))
        faded[:overlap] *= rise
        faded[len(faded) - overlap :] *= rise[::-1]
        joined[start : start + len(faded)] += faded
    return joined, (starts[1:-1] + overlap / 2) / rate


def emotional_joints(joints_s: np.ndarray, ratings: np.ndarray, *, least: float) -> np.ndarray:
    """The joints at which some rating, shaped (clips, scales), differs by `least` or more."""
    return joints_s[np.abs(np.diff(ratings, axis=0)).max(axis=1) >= least]
