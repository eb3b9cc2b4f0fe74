"""A playlist that travels from one mood to another, and M3U files."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from affetto.analysis.moods import Mood
from affetto.analysis.result import Analysis
from affetto.analysis.search import Hit
from affetto.errors import DataError
from affetto.files import replacing


def travel(analyses: Iterable[Analysis], start: Mood, end: Mood, *, count: int) -> list[Hit]:
    """A different track for each of `count` even steps along the line from `start` to `end`.

    The sum of squared distances from the steps is the least possible, from which it follows that
    the playlist never turns back. A smaller collection gives a shorter playlist.
    """
    from scipy.optimize import linear_sum_assignment

    tracks = sorted((Hit.of(track, 0.0) for track in analyses), key=lambda hit: hit.path)
    if not tracks:
        return []
    count = min(count, len(tracks))
    places = np.array([complex(hit.valence, hit.arousal) for hit in tracks])
    steps = np.linspace(start.valence + 1j * start.arousal, end.valence + 1j * end.arousal, count)
    # A step can always be served by one of its `count` nearest tracks.
    nearby = np.unique([np.argpartition(abs(places - step), count - 1)[:count] for step in steps])
    distances = abs(steps[:, None] - places[nearby])
    return [
        replace(tracks[nearby[track]], score=float(distances[step, track]))
        for step, track in zip(*linear_sum_assignment(distances**2), strict=True)
    ]


def write_m3u(hits: Iterable[Hit], path: Path) -> None:
    """Write extended M3U in UTF-8, with absolute paths. VLC plays only a segment's own span."""
    lines = ["#EXTM3U"]
    for hit in hits:
        audio = Path(hit.path).absolute()
        title = "".join(letter if letter.isprintable() else " " for letter in audio.stem)
        lines.append(f"#EXTINF:{round(hit.end_s - hit.start_s)},{title}")
        if hit.segment:
            lines.append(f"#EXTVLCOPT:start-time={hit.start_s:.1f}")
            lines.append(f"#EXTVLCOPT:stop-time={hit.end_s:.1f}")
        # M3U has no escapes: a line break in a name would start an entry of its own.
        lines.append(str(audio) if str(audio).isprintable() else audio.as_uri())
    try:
        with replacing(path) as scratch:
            scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}") from None
