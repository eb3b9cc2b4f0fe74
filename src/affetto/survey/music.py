"""The study's tracks, and the copies of them that are served: MP3s with no tags or pictures."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track as with_progress

from affetto.audio import decode
from affetto.audio.containers import open_container
from affetto.corpora.cells import cell_error
from affetto.corpora.schemas import validate
from affetto.corpora.tables import ALIASES, find_table, read_table
from affetto.corpora.tracks import files_by_stem, paths_of, spelt_alike
from affetto.errors import AudioError, DataError
from affetto.files import replacing
from affetto.text import printable

MIN_DURATION_S, MAX_DURATION_S = 2, 20 * 60
_VERSION = 1
_RATE = 44_100
_BITS_PER_CHANNEL = 96_000
_LARGEST_MP3_FRAME = 1441
_PEAKS = 1000
_DESCRIBED = ("artist", "title", "genre")


@dataclass(frozen=True)
class Track:
    """`raters` is the track's own target, if it has one."""

    source: Path
    artist: str | None = None
    title: str | None = None
    genre: str | None = None
    split: str | None = None
    raters: int | None = None


@dataclass(frozen=True)
class Clip:
    """`peaks` run from 0 to 1, at even steps over the clip."""

    path: Path
    duration_s: float
    peaks: list[float] | None


def find_tracks(folder: Path, *, without: Collection[Path] = ()) -> dict[str, Track]:
    """The tracks that tracks.csv lists or, without one, every audio file with its tags."""
    files = files_by_stem(folder / "audio" if (folder / "audio").is_dir() else folder)
    for name, path in files.items():
        if printable(name) != name:
            raise DataError(f"{path}: rename it, as its name is not plain text")
    if listing := find_table(folder, "tracks"):
        table = read_table(listing, required=["track"], aliases=ALIASES).drop_duplicates()
        targets = {"raters": (1, 10_000)} if "raters" in table else {}
        table = validate(table, listing, filled=["track"], unique=["track"], ranges=targets)
        table["source"] = paths_of(table["track"], files)
        for line, name in table["track"][table["source"].isna()].items():
            raise cell_error(listing, line, "track", f"there is no audio file for {name!r}")
    else:
        rows = [{"track": name, "source": path, **_tags(path)} for name, path in files.items()]
        table = pd.DataFrame(rows)
    table = table.reindex(columns=["track", "source", *_DESCRIBED, "split", "raters"])
    # The export joins a listener's genres with a bar, and its reader also splits at , and ;
    genres = table["genre"].astype("str").str.replace(r"\s*[|;,]\s*", " / ", regex=True)
    table["genre"] = spelt_alike(genres.astype("str"))
    tracks = {}
    for row in table.astype(object).where(table.notna(), None).to_dict("records"):
        name, source, raters = row.pop("track"), Path(row.pop("source")), row.pop("raters")
        if source.resolve() not in without:
            tracks[name] = Track(source, raters=raters and int(raters), **row)
    if not tracks:
        raise DataError(f"{folder} is not a folder with audio files to rate")
    return tracks


def _tags(path: Path) -> dict[str, str | None]:
    with _naming(path):
        tags = decode.read_tags(path)
    return {name: tags.get(name, "").strip() or None for name in _DESCRIBED}


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (AudioError, av.FFmpegError, ValueError) as error:
        raise DataError(f"{path} cannot be served: {error}") from None


def prepare(
    sources: Mapping[str, Path], cache: Path, *, waveforms: bool = False
) -> dict[str, Clip]:
    """Copies that are already in `cache` are used again."""
    console = Console(stderr=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clips = pool.map(lambda source: _clip(source, cache, waveforms), sources.values())
        shown = with_progress(
            clips,
            "Preparing the audio",
            total=len(sources),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        return dict(zip(sources, shown, strict=True))


def _clip(source: Path, cache: Path, waveform: bool) -> Clip:
    if not source.is_file():
        raise DataError(f"{source} cannot be served: there is no such file")
    status = source.stat()
    identity = ascii((_VERSION, str(source.resolve()), status.st_size, status.st_mtime_ns))
    path = cache / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.mp3"
    with _naming(source):
        if not path.exists():
            with replacing(path) as scratch:
                _write_bare(source, scratch)
        with open_container(path) as container:
            duration_s = round((container.duration or 0) / av.time_base, 2)
        return Clip(path, duration_s, _peaks(path) if waveform else None)


def _write_bare(source: Path, target: Path) -> None:
    bare = {"id3v2_version": "0"}
    with open_container(source) as sound, av.open(str(target), "w", options=bare) as copy:
        is_mp3 = sound.streams.audio[0].codec_context.name.startswith("mp3")
        seconds = 0.0
        for packet in (_copied if is_mp3 else _encoded)(sound, copy):
            assert packet.time_base is not None
            seconds += float((packet.duration or 0) * packet.time_base)
            if seconds > MAX_DURATION_S:
                raise AudioError(f"it is longer than the limit of {MAX_DURATION_S // 60} minutes")
            copy.mux(packet)
    if seconds < MIN_DURATION_S:
        raise AudioError(f"it is shorter than {MIN_DURATION_S} seconds")


def _copied(
    sound: av.container.InputContainer, copy: av.container.OutputContainer
) -> Iterator[av.Packet]:
    """An MP3's own frames, which spares time and a second loss."""
    stream = copy.add_stream_from_template(sound.streams.audio[0])
    for packet in sound.demux(sound.streams.audio[0]):
        # A tag between two frames, as joined files have, arrives at the front of a packet.
        if packet.size <= _LARGEST_MP3_FRAME and bytes(packet).startswith(b"\xff"):
            packet.stream = stream
            yield packet


def _encoded(
    sound: av.container.InputContainer, copy: av.container.OutputContainer
) -> Iterator[av.Packet]:
    channels = min(2, sound.streams.audio[0].channels)
    stream = copy.add_stream("mp3", rate=_RATE, layout="stereo" if channels == 2 else "mono")
    stream.bit_rate = channels * _BITS_PER_CHANNEL  # Constant, so that seeking is exact.
    for frame in sound.decode(audio=0):
        frame.pts = None
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _peaks(path: Path) -> list[float]:
    stored = path.with_suffix(".json")
    if not stored.exists():
        sound = np.abs(decode.load(path, rate=8000))
        peaks = np.maximum.reduceat(sound, np.arange(_PEAKS) * len(sound) // _PEAKS).astype(float)
        with replacing(stored) as scratch:
            scratch.write_text(json.dumps((peaks / (peaks.max() or 1)).round(2).tolist()))
    return json.loads(stored.read_text())
