"""The demo corpus: synthetic music and simulated raters, written in the open format."""

import itertools
import json
import logging
import shutil
import tempfile
from pathlib import Path

import av
import numpy as np
import pandas as pd

from affetto.corpora.demo.music import RATE, Section, Style, synthesise
from affetto.corpora.demo.raters import GENRES, Rater
from affetto.corpora.settings import Demo
from affetto.errors import DataError

logger = logging.getLogger(__name__)

VERSION = 1
"""Raise this when the music or the raters change, so that stored copies are made again."""

_RECIPE = "recipe.json"
_SEGMENT_RATERS = 3
_EXTREME = 0.9


def ensure_demo(folder: Path, demo: Demo) -> None:
    """Make the corpus in `folder`, unless it is there with the same settings.

    The folder appears whole or not at all. One that holds anything else is left alone.
    """
    recipe = json.dumps({"format_version": VERSION, **demo.model_dump()})
    stamp = folder / _RECIPE
    if stamp.is_file() and stamp.read_text() == recipe:
        return
    if not stamp.is_file() and any(folder.glob("*")):
        raise DataError(f"{folder} is not a demo corpus that Affetto made: move it, or rename it")
    logger.info("Synthesising %d tracks in %s", demo.tracks, folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".demo-", dir=folder.parent))
    try:
        _write(scratch / "new", demo)
        (scratch / "new" / _RECIPE).write_text(recipe)
        if folder.exists():
            folder.rename(scratch / "old")
        (scratch / "new").rename(folder)
    finally:
        shutil.rmtree(scratch)


def _write(folder: Path, demo: Demo) -> None:
    (folder / "audio").mkdir(parents=True)
    panel_rng, artists_rng, tracks_rng = np.random.default_rng(demo.seed).spawn(3)
    panel = [Rater.draw(number, panel_rng) for number in range(demo.raters)]
    styles = [Style.draw(artists_rng) for _ in range(0, demo.tracks, demo.tracks_per_artist)]
    tracks, ratings, curves, segments = [], [], [], []
    for number, rng in enumerate(tracks_rng.spawn(demo.tracks)):
        track, artist = f"demo-{number + 1:03}", number // demo.tracks_per_artist
        tags = {
            "artist": f"synthetic-{artist + 1:02}",
            "title": f"Synthetic track {number + 1}",
            "genre": GENRES[artist % len(GENRES)],
        }
        tracks.append({"track": track, **tags})
        sections = _sections(demo.duration_s * rng.uniform(0.945, 1.055), rng)
        sound = synthesise(sections, styles[artist], rng)
        _write_flac(folder / "audio" / f"{track}.flac", sound, tags)
        raters = [panel[at] for at in rng.permutation(len(panel))[: demo.raters_per_track]]
        for rater in raters:
            ids = {"track": track, "rater": rater.name}
            ratings.append(ids | rater.rate(sections, tags["genre"], rng))
            curves.append(rater.follow(sections, rng).assign(**ids))
        for rater in [rater for rater in raters if rater.kind != "careless"][:_SEGMENT_RATERS]:
            segments.append(rater.divide(sections, rng).assign(track=track, rater=rater.name))
    pd.DataFrame(tracks).to_csv(folder / "tracks.csv", index=False)
    pd.DataFrame(ratings).to_csv(folder / "ratings.csv", index=False)
    for name, parts in (("curves", curves), ("segments", segments)):
        pd.concat(parts).set_index(["track", "rater"]).to_csv(folder / f"{name}.csv")


def _sections(duration_s: float, rng: np.random.Generator) -> list[Section]:
    """Two or three sections around the track's own emotion, each clearly unlike the one before.

    The last boundary lies late, because curves are scored from 15 s on.
    """
    shares = [rng.uniform(0.45, 0.7)]
    if rng.random() < 0.5:
        shares = [rng.uniform(0.25, 0.42), rng.uniform(0.62, 0.77)]
    edges = np.round(duration_s * np.r_[0, shares, 1], 2).tolist()
    centre = rng.uniform(-0.62, 0.62, 2)
    angle = rng.uniform(0, 2 * np.pi)
    sections = []
    for start_s, end_s in itertools.pairwise(edges):
        emotion = centre + rng.uniform(0.3, 0.5) * np.array([np.cos(angle), np.sin(angle)])
        sections.append(Section(start_s, end_s, *emotion.clip(-_EXTREME, _EXTREME).tolist()))
        angle += np.pi + rng.uniform(-1, 1)
    return sections


def _write_flac(path: Path, sound: np.ndarray, tags: dict[str, str]) -> None:
    frame = av.AudioFrame.from_ndarray((sound * 32767).astype(np.int16)[None], "s16", "mono")
    frame.sample_rate = RATE
    with av.open(str(path.absolute()), "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream("flac", rate=RATE, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
