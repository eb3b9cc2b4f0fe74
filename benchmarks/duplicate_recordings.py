"""Duplicates by sound: what is found in a folder, how copies survive, and the time at scale.

Usage: python benchmarks/duplicate_recordings.py FOLDER [--copies 60] [--cache FOLDER]
"""

import argparse
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from affetto.audio.decode import AUDIO_SUFFIXES, load
from affetto.corpora.building.duplicates import group_recordings
from affetto.corpora.building.fingerprint import BITS, Fingerprint
from affetto.features.batch import extract
from affetto.features.cache import load_timeline
from affetto.features.timeline import Timeline

CODECS = [("libmp3lame", "mp3", 22050), ("aac", "m4a", 32000), ("libopus", "opus", 48000)]
COPY_S = 30


def degraded(source: Path, number: int, folder: Path, rng: np.random.Generator) -> Timeline:
    """30 s from a random start, up to 20 dB softer, at 48 kb/s."""
    codec, suffix, rate = CODECS[number % len(CODECS)]
    sound = load(source, rate=rate)
    start = rng.integers(max(len(sound) - COPY_S * rate, 1))
    sound = sound[start : start + COPY_S * rate] * np.float32(10 ** rng.uniform(-1, 0))
    path = folder / f"copy.{suffix}"
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, rate=rate, layout="mono", bit_rate=48000)
        frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
        frame.sample_rate = rate
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return Fingerprint().measure(path)


def made_up(real: list[Timeline], rng: np.random.Generator) -> Timeline:
    """Four real fingerprints in a row, made into other music by rotating and flipping bits."""
    parts = [real[at] for at in rng.integers(len(real), size=4)]
    codes, anchor = (
        np.concatenate([it.values[key] for it in parts]) for key in ("codes", "anchor")
    )
    turn, mask = np.uint32(rng.integers(1, BITS)), rng.integers(2**BITS, dtype=np.uint32)
    codes = np.where(codes, (codes << turn | codes >> (BITS - turn)) ^ mask, codes)
    return Timeline({"codes": codes, "anchor": anchor}, np.ones(len(codes)), len(codes) / 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=60)
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    files = sorted(path for path in arguments.folder.rglob("*") if path.suffix in AUDIO_SUFFIXES)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        cache = arguments.cache or Path(scratch)
        _, listing = extract({str(it): it for it in files}, Fingerprint(), cache=cache, jobs=1)
        real = [load_timeline(Path(entry)) for entry in listing["entry"]]
        sources = rng.choice(len(files), arguments.copies, replace=False)
        copies = [degraded(files[at], n, Path(scratch), rng) for n, at in enumerate(sources)]
    for at, first in enumerate(group_recordings(real)):
        if at != first:
            print(*(files[it].relative_to(arguments.folder) for it in (first, at)), sep=" = ")
    for count in (0, 1000, 10_000):
        fingerprints = real + copies + [made_up(real, rng) for _ in range(count)]
        start = time.process_time()
        groups = np.array(group_recordings(fingerprints))
        seconds = time.process_time() - start
        found = (groups[len(real) :][: len(copies)] == groups[sources]).sum()
        print(
            f"with {count} made-up songs: {found} of {len(copies)} copies found, "
            f"{len(groups) - len(set(groups)) - found} other duplicates, {seconds:.1f} s"
        )


if __name__ == "__main__":
    main()
