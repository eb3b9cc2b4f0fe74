"""Size and speed of the collection page and of search, on made-up four-minute tracks.

Usage: python benchmarks/collection_page.py [--keep FOLDER] [TRACKS ...]
Needs Playwright and chromium.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from affetto.analysis.moods import WORDS
from affetto.analysis.playlist import travel
from affetto.analysis.result import QUADRANTS, Analysis, Curve, Segment
from affetto.analysis.search import find_tracks
from affetto.analysis.store import FOLDER_VARIABLE, Key, Track, analysed, open_store
from affetto.emotions import GEMS
from affetto.features.cues.perceptual import PERCEPTUAL
from affetto.reports.collection import write_report

STEPS, SEGMENTS = 480, 10
FILTER = """(text) => {
  const field = document.querySelector("[name=text]");
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
}"""


def made_up(count: int, folder: Path) -> Iterator[Track]:
    rng = np.random.default_rng(0)
    times = (0.5 * np.arange(1, STEPS + 1)).tolist()
    for number in range(count):
        centre = rng.normal(0, 0.33, (2, 1))
        curves = (centre + rng.normal(0, 0.015, (2, STEPS)).cumsum(axis=1)).clip(-1, 1).round(3)
        valence, arousal = curves.mean(axis=1).tolist()
        parts = curves.reshape(2, SEGMENTS, -1).mean(axis=2).T.tolist()
        analysis = Analysis(
            str(folder / f"{number} A title of usual length.mp3"),
            *(times[-1], valence, arousal),
            *((value - 0.3, value + 0.3) for value in (valence, arousal)),
            QUADRANTS[valence >= 0, arousal >= 0],
            gems={name: rng.uniform(0, 0.6) for name in GEMS},
            cues={name: rng.random() for name in PERCEPTUAL}
            | {"tempo_bpm": rng.uniform(60, 180), "key": "F#", "mode": "minor"},
            drivers={name: ["a few words on a cue"] * 3 for name in ("valence", "arousal")},
            curve=Curve(times, *curves.tolist()),
            segments=[
                Segment(24.0 * at, 24.0 * (at + 1), at != 3, *part, 1.0)
                for at, part in enumerate(parts)
            ],
        )
        yield Track(analysis, f"A title of usual length {number}", f"Artist {number // 12}")


def browser_seconds(page: Page, report: Path) -> dict[str, float]:
    """The CPU time of the page's main thread."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(it["value"] for it in metrics if it["name"] == "TaskDuration")

    page.goto(report.as_uri())
    page.locator("#rows button").first.wait_for()
    marks = [spent()]
    for text in ("a", "ar"):  # Both match every track, which is the most to draw.
        page.evaluate(FILTER, text)
        marks.append(spent())
    return {"load": marks[0], "first key": marks[1] - marks[0], "next key": marks[2] - marks[1]}


def measure(count: int, folder: Path, page: Page) -> None:
    os.environ[FOLDER_VARIABLE] = str(folder)
    folder.mkdir(parents=True)
    with open_store() as store:
        for track in made_up(count, folder):
            path = Path(str(track.analysis.path))
            path.touch()
            store.put(Key.of(path, "made up"), track)

    def stored() -> Iterator[Analysis]:
        return (track.analysis for track in analysed(curves=False))

    report = folder / "out.html"
    seconds = {}
    for name, work in {
        "write": lambda: write_report(analysed(), report),
        "search": lambda: find_tracks(stored(), WORDS["calm"], count=20),
        "playlist": lambda: travel(stored(), WORDS["sad"], WORDS["happy"], count=20),
    }.items():
        start = time.process_time()
        work()
        seconds[name] = time.process_time() - start
    seconds |= browser_seconds(page, report)
    figures = ", ".join(f"{name} {value:.2f} s" for name, value in seconds.items())
    print(f"{count} tracks: {report.stat().st_size / 1e6:.1f} MB, {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in arguments.tracks:
            folder = Path(arguments.keep or scratch).resolve() / str(count)
            measure(count, folder, browser.new_context(offline=True).new_page())


if __name__ == "__main__":
    main()
