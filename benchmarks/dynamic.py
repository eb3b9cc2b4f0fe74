"""Time and peak memory of the dynamic task at DEAM's full size.

    python benchmarks/dynamic.py --raw FOLDER --scratch FOLDER [--params KEY=VALUE,...]

It needs only DEAM's annotations and metadata, in FOLDER/deam. The audio is generated (1.5 GB), so
the scores of this run mean nothing. It runs in a copy of the project, whose feature cache a second
run with the same scratch folder reuses.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from affetto.bundles import load_bundle
from affetto.corpora.readers import deam, read_corpus
from affetto.evaluation.dynamic.runs import DynamicRuns
from affetto.models.sequence.trained import CurvePredictor

ROOT = Path(__file__).parents[1]
RATE = 8000


def generate(raw: Path, folder: Path) -> None:
    """A copy of DEAM in which each song is random plucked chords, as long as its ratings."""
    for part in ("annotations", "metadata"):
        if not (folder / part).exists():
            shutil.copytree(raw / "deam" / part, folder / part, copy_function=shutil.copyfile)
    (folder / deam.AUDIO).mkdir(exist_ok=True)
    time_s = np.arange(RATE // 2) / RATE
    pitches = 110 * 2 ** (np.arange(36) / 12)
    notes = (np.sin(2 * np.pi * pitches[:, None] * time_s) * np.exp(-6 * time_s)).astype("f4")
    for track, end_s in read_corpus("deam", raw).curves.groupby("track")["time_s"].max().items():
        rng = np.random.default_rng(int(track))
        shape = (int(2 * max(end_s, 45)), len(notes))
        played = (rng.random(shape) < 0.3 * rng.random(len(notes))) * rng.uniform(500, 2000)
        with wave.open(str(folder / deam.AUDIO / f"{track}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((played.astype("f4") @ notes).astype("<i2").tobytes())


def run(project: Path, params: str) -> None:
    """The default models and the two kernel methods, from ingestion to their report."""
    for part in ("conf/base", "src"):
        shutil.copytree(ROOT / part, project / part, dirs_exist_ok=True)
    (project / "conf/local").mkdir(exist_ok=True)
    usual = yaml.safe_load((ROOT / "conf/base/parameters_dynamic.yml").read_text())["dynamic"]
    local = {"dynamic": {"compare_models": [*usual["compare_models"], "step_svr", "gpr"]}}
    (project / "conf/local/parameters.yml").write_text(yaml.safe_dump(local))
    shutil.copy(ROOT / "pyproject.toml", project)
    command = [sys.executable, "-m", "kedro", "run", "--pipelines", "deam"]
    command += ["--to-outputs", "deam.sections_dynamic", "--params", params]
    subprocess.run(command, cwd=project, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, peak {usage.ru_maxrss / 1e6:.2f} GB")
    runs = load_bundle(DynamicRuns, project / "data/07_model_output/deam/runs_dynamic.zip").runs
    rows = [(r.protocol, r.model, r.predictions["track"].nunique(), r.cpu_s) for r in runs]
    print(pd.DataFrame(rows, columns=["protocol", "model", "songs tested", "CPU s"]).round(1))


def serve(project: Path) -> None:
    predictor = load_bundle(CurvePredictor, project / "data/06_models/deam/dynamic.zip")
    for minutes in (4, 40, 400):
        features = np.random.default_rng(0).normal(size=(120 * minutes, len(predictor.names)))
        started = time.process_time()
        predictor.predict(predictor.names, features)
        print(f"Predicting {minutes} minutes: {1000 * (time.process_time() - started):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--raw", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--params", default="jobs=1", help="passed on to kedro run")
    arguments = parser.parse_args()
    generate(arguments.raw, arguments.scratch / "data/01_raw/deam")
    run(arguments.scratch, arguments.params)
    serve(arguments.scratch)
