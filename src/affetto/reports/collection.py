"""A collection as one offline page: the plane, filters, and a player for each track."""

import base64
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader

from affetto.analysis.store import Track
from affetto.files import replacing

# A curve is drawn a few hundred pixels wide, so more points would only add to the page's size.
_CURVE_POINTS = 240
# A point is one signed byte, in hundredths. collection_player.js reads it.
_SILENT = -128
_TAG_LETTERS = 200


def write_report(tracks: Iterable[Track], path: Path) -> None:
    """Write the page, one track at a time. It links to the audio relative to its own folder."""
    environment = Environment(loader=PackageLoader("affetto.reports"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    entries = (_entry(track, path.parent) for track in tracks)
    page = environment.get_template("collection.html").generate(tracks=entries)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(page)


def _entry(track: Track, folder: Path) -> dict[str, Any]:
    analysis, curve = track.analysis, track.analysis.curve
    audio = Path(analysis.path) if analysis.path else None
    stride = math.ceil(len(curve.time_s) / _CURVE_POINTS) or 1
    entry = {
        "title": (track.title or (audio.stem if audio else "Audio in memory"))[:_TAG_LETTERS],
        "artist": (track.artist or "")[:_TAG_LETTERS],
        "link": _link(audio, folder) if audio else "",
        "duration": analysis.duration_s,
        "valence": analysis.valence,
        "arousal": analysis.arousal,
        "intervals": [analysis.valence_interval, analysis.arousal_interval],
        "quadrant": analysis.quadrant,
        "gems": analysis.gems,
        "cues": analysis.cues,
        "drivers": analysis.drivers,
        "step": stride * curve.time_s[0] if curve.time_s else 0,
        "curves": [_packed(curve.valence, stride), _packed(curve.arousal, stride)],
        "segments": [
            [it.start_s, it.end_s, it.valence, it.arousal, int(it.stable)]
            for it in analysis.segments
        ],
    }
    return _rounded(entry)


def _link(audio: Path, folder: Path) -> str:
    try:
        relative = Path(os.path.relpath(audio, folder))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return audio.absolute().as_uri()
    return quote(os.fsencode(relative.as_posix()))


def _packed(values: list[float | None], stride: int) -> str:
    """Means over the sound in each `stride` values, as signed bytes in Base64."""
    points = np.array([*values, *[None] * (-len(values) % stride)], float).reshape(-1, stride)
    heard = np.isfinite(points).sum(axis=1)
    means = np.nansum(points, axis=1) / np.maximum(heard, 1)
    hundredths = np.where(heard, np.rint(100 * means.clip(-1, 1)), _SILENT)
    return base64.b64encode(hundredths.astype(np.int8).tobytes()).decode()


def _rounded(value: Any) -> Any:
    """The same with two decimals. JSON has no NaN, and one would stop the whole page."""
    if isinstance(value, float):
        return round(value, 2) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return value
