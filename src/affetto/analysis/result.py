"""What Affetto finds in one recording."""

from dataclasses import dataclass

QUADRANTS = {
    (True, True): "happy",
    (False, True): "tense",
    (False, False): "sad",
    (True, False): "calm",
}
"""By whether valence and arousal are at least 0."""


@dataclass(frozen=True)
class Curve:
    """A value for the half second that ends at each time. Silence is None."""

    time_s: list[float]
    valence: list[float | None]
    arousal: list[float | None]


@dataclass(frozen=True)
class Segment:
    """`strength` is that of the boundary at its start. A silent segment has no emotion."""

    start_s: float
    end_s: float
    stable: bool
    valence: float | None
    arousal: float | None
    strength: float


@dataclass(frozen=True)
class Analysis:
    """Valence and arousal run from -1 to 1, with 0 neutral, and come with 90% intervals.

    gems: for each of the nine GEMS emotions, the expected share of listeners who feel it.
    cues: tempo, key, mode and the other perceptual cues.
    drivers: for `valence` and `arousal`, the cues that moved it most, in words.
    """

    path: str | None
    duration_s: float
    valence: float
    arousal: float
    valence_interval: tuple[float, float]
    arousal_interval: tuple[float, float]
    quadrant: str
    gems: dict[str, float]
    cues: dict[str, float | str]
    drivers: dict[str, list[str]]
    curve: Curve
    segments: list[Segment]
