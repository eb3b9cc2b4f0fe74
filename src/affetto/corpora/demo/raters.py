"""Simulated raters, some of them biased, late or careless."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from affetto.corpora.demo.music import Section

GENRES = ("ambient", "chamber", "electronic", "pop")

# Raters take these in turn, so even a small panel has each kind.
_KINDS = ("steady", "biased", "steady", "late", "steady", "careless", "biased", "late")
_STEP_S = 0.5
_SCALES = ("valence", "arousal")


@dataclass(frozen=True)
class Rater:
    """`bias` and `gain` are shaped (2,), for valence and arousal from -1 to 1."""

    name: str
    kind: str
    bias: np.ndarray
    gain: np.ndarray
    lag_s: float
    listener: dict[str, Any]

    @classmethod
    def draw(cls, number: int, rng: np.random.Generator) -> "Rater":
        """The panel's rater with this number, counted from 0."""
        kind = _KINDS[number % len(_KINDS)]
        offset = rng.choice([-0.3, 0.3], 2) if kind == "biased" else 0
        return cls(
            name=f"simulated-{number + 1:02}",
            kind=kind,
            bias=offset + rng.normal(0, 0.05, 2),
            gain=rng.uniform(0.75, 1.1, 2),
            lag_s=rng.uniform(3, 5) if kind == "late" else rng.uniform(0.5, 1.5),
            listener={
                "age": int(rng.integers(18, 70)),
                "gender": rng.choice(["female", "male"]),
                "english": rng.choice(["intermediate", "advanced"]),
                "preferred_genres": "|".join(rng.choice(GENRES, 2, replace=False)),
            },
        )

    def rate(self, sections: list[Section], genre: str, rng: np.random.Generator) -> dict[str, Any]:
        """A row of ratings from 1 to 9. A good mood raises valence, and liking confidence."""
        lengths = [section.end_s - section.start_s for section in sections]
        emotion = np.average(_emotions(sections), axis=0, weights=lengths)
        mood = int(rng.integers(1, 6))
        values = self._heard(emotion, rng, noise=0.17) + np.array([0.04 * (mood - 3), 0])
        preferred = genre in self.listener["preferred_genres"].split("|")
        liking = _point(0.3 * emotion[0] + 0.35 * preferred + rng.normal(0, 0.35), 5)
        return {
            **dict(zip(_SCALES, (_point(value, 9) for value in values), strict=True)),
            "liking": liking,
            "liked": int(liking >= 4),
            "disliked": int(liking <= 2),
            "confidence": _point(0.15 * (liking - 1) + rng.normal(0, 0.35), 5),
            "mood": mood,
            "time_of_day": int(rng.integers(8, 23)),
            **self.listener,
        }

    def follow(self, sections: list[Section], rng: np.random.Generator) -> pd.DataFrame:
        """Curves at 2 Hz. The pointer rests in the centre during the orientation time."""
        time_s = np.arange(0, sections[-1].end_s, _STEP_S)
        if self.kind == "careless":
            aim = 4 * _smooth(rng.normal(0, 0.6, (len(time_s), 2)), 12)
        else:
            starts = [section.start_s for section in sections[1:]]
            heard = self._heard(_emotions(sections), rng, noise=0.1)
            aim = heard[np.searchsorted(starts, time_s - self.lag_s, side="right")]
            aim = aim + _smooth(rng.normal(0, 0.25, aim.shape), 3)
        aim[time_s < self.lag_s + rng.uniform(1, 5)] = 0
        values = _smooth(aim, 1).clip(-1, 1).round(3)
        return pd.DataFrame({"time_s": time_s, **dict(zip(_SCALES, values.T, strict=True))})

    def divide(self, sections: list[Section], rng: np.random.Generator) -> pd.DataFrame:
        """Segments with ratings from 1 to 9, whose boundaries are a little off."""
        starts = np.array([section.start_s for section in sections])
        shortest = min(section.end_s - section.start_s for section in sections)
        errors = rng.normal(0.1 * self.lag_s, 0.25, len(starts) - 1)
        starts[1:] += errors.clip(-shortest / 3, shortest / 3)
        edges = np.r_[starts, sections[-1].end_s].round(2)
        values = self._heard(_emotions(sections), rng, noise=0.12)
        ratings = pd.DataFrame(values, columns=_SCALES).map(_point, points=9)
        return pd.DataFrame({"start_s": edges[:-1], "end_s": edges[1:]}).join(ratings)

    def _heard(self, emotions: np.ndarray, rng: np.random.Generator, *, noise: float) -> np.ndarray:
        if self.kind == "careless":
            return rng.uniform(-0.8, 0.8, emotions.shape)
        return self.gain * emotions + self.bias + rng.normal(0, noise, emotions.shape)


def _emotions(sections: list[Section]) -> np.ndarray:
    return np.array([(section.valence, section.arousal) for section in sections])


def _point(value: float, points: int) -> int:
    """A value from -1 to 1 as the nearest point of a scale that starts at 1."""
    return round(1 + (np.clip(value, -1, 1) + 1) / 2 * (points - 1))


def _smooth(values: np.ndarray, seconds: float) -> np.ndarray:
    from scipy.signal import lfilter

    keep = np.exp(-_STEP_S / seconds)
    return lfilter([1 - keep], [1, -keep], values, axis=0)
