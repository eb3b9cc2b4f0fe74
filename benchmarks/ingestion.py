"""Times reading DEAM, beside one pandas call per file, and at ten times its size.

Usage: python benchmarks/ingestion.py FOLDER [CURVES], where FOLDER/deam holds the per-rater
annotations. CURVES, a curves.csv in the open format, is also timed at ten times its size.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from affetto.corpora.readers import read_corpus

FACTOR = 10
ID_STEP = 10_000


def per_file(deam: Path) -> None:
    """Only parse the files of curves: no checks, no reshaping, no other table."""
    for path in deam.glob("annotations/*each rater/dynamic*/*/*.csv"):
        pd.read_csv(path)


def enlarge(deam: Path, target: Path) -> None:
    """Write a DEAM in which every song occurs `FACTOR` times, under new ids."""
    for path in [*deam.glob("metadata/*.csv"), *deam.glob("annotations/*each rater/**/*.csv")]:
        copy = target / path.relative_to(deam)
        copy.parent.mkdir(parents=True, exist_ok=True)
        offsets = range(0, FACTOR * ID_STEP, ID_STEP)
        if path.stem.isdigit():
            for offset in offsets:
                copy.with_stem(str(int(path.stem) + offset)).symlink_to(path.resolve())
            continue
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        at = int(header.startswith("workerID"))
        rows = [line.split(",") for line in lines]
        lines = [
            ",".join([*row[:at], str(int(row[at]) + offset), *row[at + 1 :]])
            for offset in offsets
            for row in rows
        ]
        copy.write_text("\n".join([header, *lines]), encoding="utf-8")


def enlarge_curves(curves: Path, target: Path) -> None:
    """Write the file's rows `FACTOR` times, under new ids. `track` must be its first column."""
    header, *lines = curves.read_text(encoding="utf-8").splitlines(keepends=True)
    target.mkdir()
    with (target / "curves.csv").open("w", encoding="utf-8") as file:
        file.write(header)
        file.writelines(f"{copy}-{line}" for copy in range(FACTOR) for line in lines)


def report(label: str, work: Callable[[], object]) -> None:
    """Print the CPU time of `work`, and the process's peak memory so far (as Linux counts it)."""
    start = time.process_time()
    work()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label:<28}{time.process_time() - start:6.1f} s{peak_mb:7.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("curves", type=Path, nargs="?")
    arguments = parser.parse_args()
    raw = arguments.folder
    report("first reading, with imports", lambda: read_corpus("deam", raw))
    report("DEAM", lambda: read_corpus("deam", raw))
    report("a pandas call per file", lambda: per_file(raw / "deam"))
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.curves:
            enlarge_curves(arguments.curves, Path(scratch, "own"))
            report(f"curves.csv x {FACTOR}", lambda: read_corpus("own", scratch))
        enlarge(raw / "deam", Path(scratch, "deam"))
        report(f"DEAM x {FACTOR}", lambda: read_corpus("deam", scratch))
