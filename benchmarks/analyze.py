"""Speed and memory of `affetto analyze`, side by side with Essentia's MusicExtractor.

    python benchmarks/analyze.py FOLDER_OF_60_S_MP3S [--only speed cold cores long many]

Run it on Linux, on an idle machine with at least two cores. It takes about seven minutes.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from costs import Cost, cost

from affetto.workers.process import ONE_THREAD

ANALYZE = [sys.executable, "-m", "affetto", "analyze", "--format", "json"]
ESSENTIA = [
    sys.executable,
    "-c",
    "import sys, essentia; essentia.log.infoActive = False; import essentia.standard as es\n"
    "for file in sys.argv[1:]: es.MusicExtractor()(file)",
]
# The shortest part of a 128 kb/s MP3 that is long enough to analyse: 4 s.
SHORT_BYTES = 64_000
# A machine's speed drifts, so the two sides take turns.
ROUNDS = 4


def copies(files: list[Path], count: int, folder: Path) -> Path:
    """Hard links: each is a file of its own to Affetto, and takes no room."""
    for number in range(count):
        link = folder / f"{number // 100}" / f"{number}.mp3"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(files[number % len(files)])
    return folder


def speed(clips: list[Path], scratch: Path) -> None:
    """CPU time for each further clip, which leaves out both programs' start-up."""
    few, ours, theirs = clips[:4], [*ANALYZE, "--jobs", 1], ESSENTIA
    our_s = their_s = 0.0
    for number in range(ROUNDS):
        folder = copies(few, 1 + 10 * len(few), scratch / str(number))
        one = copies(few, 1, scratch / f"one{number}")
        our_s += (cost(*ours, folder).cpu_s - cost(*ours, one).cpu_s) / (10 * len(few) * ROUNDS)
        spent = cost(*theirs, few[0], *few).cpu_s - cost(*theirs, few[0]).cpu_s
        their_s += spent / (len(few) * ROUNDS)
    print(f"CPU per clip: {our_s:.3f} s, Essentia {their_s:.2f} s: {their_s / our_s:.1f} times")


def cold(clips: list[Path], scratch: Path) -> None:
    pairs = [(cost(*ANALYZE, "--no-cache", clip), cost(*ESSENTIA, clip)) for clip in clips[:3]]
    for kind in ("wall_s", "cpu_s"):
        ours, theirs = (
            statistics.median(getattr(run, kind) for run in runs)
            for runs in zip(*pairs, strict=True)
        )
        print(f"Cold start, {kind}: {ours:.2f}, Essentia {theirs:.2f}: {ours / theirs:.2f} of it")
    print(f"--help: {cost(*ANALYZE, '--help').wall_s:.2f} s")


def cores(clips: list[Path], scratch: Path) -> None:
    count = 200
    run = [*ANALYZE, "--no-cache", copies(clips, count, scratch), "--jobs"]
    pairs = [(cost(*run, 1).wall_s, cost(*run, 2).wall_s) for _ in range(ROUNDS)]
    one, two = map(statistics.mean, zip(*pairs, strict=True))
    print(f"{count} clips: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f} times")


def long(clips: list[Path], scratch: Path) -> None:
    with (path := scratch / "long.mp3").open("wb") as file:
        for minute in range(120):
            file.write(clips[minute % len(clips)].read_bytes())
    run = cost(*ANALYZE, path, watch=True)
    print(f"Two hours: {run.cpu_s:.1f} s of CPU; {memory(run)}")


def many(clips: list[Path], scratch: Path) -> None:
    (short := scratch / "short.mp3").write_bytes(clips[0].read_bytes()[:SHORT_BYTES])
    for count in (1000, 10_000):
        folder = copies([short], count, scratch / str(count))
        run, again = cost(*ANALYZE, folder, watch=True), cost(*ANALYZE, folder)
        print(
            f"{count} files of 4 s: {memory(run)}; {run.wall_s:.1f} s, again {again.wall_s:.1f} s"
        )


def memory(run: Cost) -> str:
    return f"{run.largest_mb:.0f} MB in the largest process, {run.total_mb:.0f} MB in all"


def main() -> None:
    measures = {each.__name__: each for each in (speed, cold, cores, long, many)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
    arguments = parser.parse_args()
    originals = sorted(arguments.folder.rglob("*.mp3"))
    if not originals:
        parser.error(f"{arguments.folder} holds no MP3s")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(ONE_THREAD, AFFETTO_CACHE=str(scratch / "cache"))
        spread = originals[:: max(len(originals) // 4, 1)]
        clips = [Path(shutil.copy(clip, scratch / f"{n}.mp3")) for n, clip in enumerate(spread)]
        for measure in arguments.only:
            (scratch / measure).mkdir()
            measures[measure](clips, scratch / measure)


if __name__ == "__main__":
    main()
