"""Finding tracks and segments by emotion. Each search reads the collection once, in flat memory."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from affetto.analysis.moods import Mood
from affetto.analysis.result import Analysis


@dataclass(frozen=True)
class Hit:
    """A track, or where `segment` is true a part of one.

    `score` is a distance, or in a search of tracks for a GEMS emotion the share who feel it.
    """

    path: str
    start_s: float
    end_s: float
    valence: float
    arousal: float
    score: float
    segment: bool = False

    @classmethod
    def of(cls, track: Analysis, score: float) -> "Hit":
        """The whole of `track`."""
        return cls(track.path or "", 0.0, track.duration_s, track.valence, track.arousal, score)


def find_tracks(analyses: Iterable[Analysis], mood: Mood, *, count: int) -> list[Hit]:
    """The tracks nearest to `mood` or, for a GEMS emotion, those that most listeners feel it in."""
    if mood.gems:
        hits = (Hit.of(it, it.gems[mood.gems]) for it in analyses if mood.gems in it.gems)
        return heapq.nsmallest(count, hits, key=lambda hit: (-hit.score, hit.path))
    return _nearest((Hit.of(it, _distance(mood, it.valence, it.arousal)) for it in analyses), count)


def find_alike(analyses: Iterable[Analysis], example: Analysis, *, count: int) -> list[Hit]:
    """The other tracks nearest to `example` in valence, arousal and the GEMS emotions together."""

    def distance(track: Analysis) -> float:
        return math.hypot(
            track.valence - example.valence,
            track.arousal - example.arousal,
            *(track.gems[name] - example.gems[name] for name in example.gems if name in track.gems),
        )

    return _nearest((Hit.of(it, distance(it)) for it in analyses if it.path != example.path), count)


def find_segments(
    analyses: Iterable[Analysis], mood: Mood, *, count: int, min_length_s: float = 10.0
) -> list[Hit]:
    """The stable segments nearest to `mood`: each track's best, so that none fills the list."""

    def segments(track: Analysis) -> Iterator[Hit]:
        for it in track.segments:
            if it.valence is None or it.arousal is None:
                continue
            if it.stable and it.end_s - it.start_s >= min_length_s:
                score = _distance(mood, it.valence, it.arousal)
                path = track.path or ""
                yield Hit(path, it.start_s, it.end_s, it.valence, it.arousal, score, segment=True)

    return _nearest((hit for track in analyses for hit in _nearest(segments(track), 1)), count)


def _distance(mood: Mood, valence: float, arousal: float) -> float:
    return math.hypot(valence - mood.valence, arousal - mood.arousal)


def _nearest(hits: Iterable[Hit], count: int) -> list[Hit]:
    return heapq.nsmallest(count, hits, key=lambda hit: (hit.score, hit.path))
