"""A small study of synthetic music, to try each task and to copy from."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy.io import wavfile

from affetto.corpora.demo.music import RATE, Section, Style, synthesise
from affetto.corpora.demo.raters import GENRES
from affetto.errors import DataError
from affetto.files import replacing

_CONSENT = (
    "This is a demonstration, and its music is synthetic.\n\n"
    "Your answers are stored under a random id. You may stop, or delete them, at any time."
)
_MARK = "# Affetto's demo study. docs/study-file.md explains the settings.\n"
# The check clip turns from slow and quiet to fast and loud halfway.
_EXPECTED = {
    "game": {"sadness": [0, 0]},
    "continuous": {"arousal": "rises"},
    "scales": {"tempo": [3, 10]},
}


def write_demo(folder: Path, task: str, *, tracks: int = 16, duration_s: float = 20) -> Path:
    """The study file of `task` in `folder`. What is there from an earlier call is kept."""
    path = folder / f"{task}.yml"
    earlier = any(f.read_bytes().startswith(_MARK.encode()) for f in folder.glob("*.yml"))
    if not earlier and (folder.is_file() or any(folder.glob("*"))):
        raise DataError(f"{folder} is not an empty folder: name a new one for the demo")
    if not path.exists():
        with replacing(path) as scratch:
            study = yaml.safe_dump(_study(task, duration_s), sort_keys=False)
            scratch.write_text(_MARK + study, encoding="utf-8")
    if not (folder / "music" / "tracks.csv").exists():
        _write_music(folder, tracks, duration_s)
    return path


def _study(task: str, duration_s: float) -> dict[str, Any]:
    expected = _EXPECTED.get(task, {"boundaries_s": [duration_s / 2]})
    return {
        "title": "How does this music feel?",
        "consent": _CONSENT,
        "caveat": "The audio is synthetic.",
        "music": "music",
        "task": {"kind": task},
        "listen_s": 3,
        "checks": [{"audio": "rising.wav", "expect": expected}],
    }


def _write_music(folder: Path, tracks: int, duration_s: float) -> None:
    rng = np.random.default_rng(0)
    (folder / "music" / "audio").mkdir(parents=True, exist_ok=True)

    def write(path: Path, emotions: Any, turn_s: float) -> None:
        sections = [Section(0, turn_s, *emotions[0]), Section(turn_s, duration_s, *emotions[1])]
        sound = synthesise(sections, Style.draw(rng), rng)
        wavfile.write(path, RATE, (sound * 32767).astype(np.int16))

    write(folder / "rising.wav", [(0.7, -0.7), (0.8, 0.9)], duration_s / 2)
    rows = []
    for number in range(1, tracks + 1):
        path = folder / "music" / "audio" / f"demo-{number:02}.wav"
        write(path, rng.uniform(-0.9, 0.9, (2, 2)), duration_s * rng.uniform(0.35, 0.65))
        genre = GENRES[number % len(GENRES)]
        rows.append([path.stem, f"synthetic-{number:02}", f"Synthetic track {number}", genre])
    with replacing(folder / "music" / "tracks.csv") as scratch:
        table = pd.DataFrame(rows, columns=["track", "artist", "title", "genre"])
        table.to_csv(scratch, index=False)
