"""What Affetto finds in one recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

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
    curve: Curve = field(repr=False)
    segments: list[Segment]

    def to_dict(self) -> dict[str, Any]:
        """The fields as `--format json` prints them."""
        segments = [dict(vars(segment)) for segment in self.segments]
        return vars(self) | {"curve": dict(vars(self.curve)), "segments": segments}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`, also after a trip through JSON. Other keys are ignored."""
        nested: dict[str, Any] = {
            "valence_interval": tuple(fields["valence_interval"]),
            "arousal_interval": tuple(fields["arousal_interval"]),
            "curve": Curve(**fields["curve"]),
            "segments": [Segment(**segment) for segment in fields["segments"]],
        }
        return cls(**{name: fields[name] for name in cls.__annotations__} | nested)

    def _repr_html_(self) -> str:
        from affetto.analysis.display import to_html

        return to_html(self)


@dataclass(frozen=True)
class Failure:
    """A file that could not be analysed, and why."""

    path: str
    error: str

    def to_dict(self) -> dict[str, Any]:
        """The fields as `--format json` prints them."""
        return dict(vars(self))
