"""Speed and memory of the feature sets in conf/, decoding included.

    python benchmarks/feature_sets.py FOLDER_OF_MP3S [--sets NAME...] [--long-minutes 10]

Each set runs on one thread in a process of its own. Speed is seconds of music per second of CPU
time, after a first run that loads the libraries. Memory is the peak of that whole process.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import yaml
from threadpoolctl import threadpool_limits

from affetto.audio.decode import Samples, load
from affetto.features.base import FeatureSet
from affetto.options import build

CONF = Path(__file__).parents[1] / "conf/base"
RATE = 44100


def registered() -> dict[str, dict]:
    """The sets that measure audio, without those that only choose families of another."""
    entries = {}
    for path in sorted(CONF.glob("parameters*.yml")):
        entries |= yaml.safe_load(path.read_text()).get("feature_sets", {})
    return {
        name: entry
        for name, entry in entries.items()
        if "families" not in entry
        and build(entries, name, FeatureSet, key="feature_sets").source_column == "audio"
    }


def speed(feature_set: FeatureSet, sources: list) -> float:
    start, seconds = time.process_time(), 0.0
    for source in sources:
        timeline = feature_set.measure(source)
        feature_set.describe_clip(timeline)
        seconds += timeline.duration_s
    return seconds / (time.process_time() - start)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def run(name: str, files: list[Path], long_minutes: float) -> str:
    feature_set = build(registered(), name, FeatureSet, key="feature_sets")
    first = load(files[0], rate=RATE)
    count = len(feature_set.describe_clip(feature_set.measure(Samples(first[: 5 * RATE], RATE))))
    with threadpool_limits(1):
        cells = [name, count, f"{speed(feature_set, files):.0f}x", f"{peak_megabytes():.0f}"]
        if long_minutes:
            long = Samples(np.resize(first, round(long_minutes * 60 * RATE)), RATE)
            cells += [f"{speed(feature_set, [long]):.0f}x", f"{peak_megabytes():.0f}"]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=list(registered()), default=list(registered()))
    parser.add_argument("--files", type=int, default=4, help="how many of the MP3s to use")
    parser.add_argument("--long-minutes", type=float, default=0, help="also time one long signal")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.rglob("*.mp3"))[: arguments.files]
    if not files:
        parser.error(f"{arguments.folder} has no MP3s")
    long = " speed, long | MB, long |" if arguments.long_minutes else ""
    print(f"| set | features | speed | MB |{long}")
    for name in arguments.sets:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(run, name, files, arguments.long_minutes).result(), flush=True)


if __name__ == "__main__":
    main()
