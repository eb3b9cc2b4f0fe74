"""Affetto's segmenters beside MSAF, and on long recordings. Times are CPU times on one core.

First: kedro run --pipeline rwc_sections --params raw=FOLDER,preset=unsupervised_segments

  python benchmarks/segments.py msaf FOLDER MSAF_PYTHON [--songs 20] [--timed 3]
  python benchmarks/segments.py long FOLDER
  python benchmarks/segments.py cnn FOLDER [--epochs 100] [--stride 1]
"""

import argparse
import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from affetto.audio.decode import load
from affetto.bundles import load_bundle
from affetto.evaluation.segments.scoring import track_scores
from affetto.features.batch import extract
from affetto.features.cache import load_timeline
from affetto.features.cues.frames import read_frames
from affetto.segmentation.cnn import ThesisCNN
from affetto.segmentation.detector import Example
from affetto.segmentation.segmenter import Segmenter
from affetto.segmentation.thesis_features import MelSpectrogram

MODEL = Path("data/06_models/rwc_sections/segments.zip")
PREDICTIONS = Path("data/08_reporting/rwc_sections/predictions_segments.parquet")
STORED = Path("data/07_model_output/rwc_sections/msaf.jsonl")


def cpu_time(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result


def print_scores(runs):
    print(pd.DataFrame({name: track_scores(rows).mean() for name, rows in runs.items()}).T.round(3))


def run_msaf(python, algorithms, files):
    script = Path(__file__).with_name("segments_msaf.py")
    return subprocess.check_output([python, script, algorithms, *files], text=True)


def beside_msaf(audio, python, *, songs, timed):
    ours = pd.read_parquet(PREDICTIONS).query("target == 'irisa'")
    tracks = sorted(set(ours.track))[::3][:songs]
    files = [audio / f"{track}.flac" for track in tracks]
    if not STORED.exists():  # MSAF takes half a minute a song.
        STORED.write_text(run_msaf(python, "sf,foote", files))
    theirs = pd.read_json(STORED, lines=True).set_index("track")
    ours = ours[ours.track.isin(theirs.index)]
    runs = dict(list(ours.groupby("model")))
    for name in ("sf", "foote"):
        rows = ours.drop_duplicates("track")
        found = [np.array(theirs.loc[track, name]["times"]) for track in rows.track]
        runs[f"MSAF {name}"] = rows.assign(prediction=found)
    print(f"{len(theirs)} songs rendered from MIDI, against IRISA's structural boundaries")
    print_scores(runs)

    segmenter = load_bundle(Segmenter, MODEL)
    segmenter.segment(files[-1])
    lines = run_msaf(python, "sf", files[:timed]).splitlines() if timed else []
    for file, line in zip(files, lines, strict=False):
        msaf_s, (own_s, _) = json.loads(line)["sf"]["cpu_s"], cpu_time(segmenter.segment, file)
        print(
            f"{file.name}: MSAF {msaf_s:.1f} s, Affetto {own_s:.2f} s, {msaf_s / own_s:.0f} times"
        )


def cnn_on_one_fold(audio, *, epochs, stride):
    """The thesis's CNN on the first of the pipeline's folds, since all of them take hours."""
    rows = pd.read_parquet(PREDICTIONS)
    tracks = rows.sort_values("target").drop_duplicates("track").set_index("track")
    files = {track: audio / f"{track}.flac" for track in tracks.index}
    _, listing = extract(files, MelSpectrogram(), cache=Path("data/04_feature/cache"), jobs=1)
    detector = ThesisCNN(epochs=epochs, stride=stride)
    mels = {
        it.track: detector.prepare(load_timeline(Path(it.entry))) for it in listing.itertuples()
    }
    training = tracks[tracks.fold != 0].itertuples()
    examples = [Example(mels[it.Index], it.truth, it.duration_s, it.group) for it in training]
    weights = detector.fit(examples, seed=0)
    tested = rows.query("fold == 0 and target == 'irisa'")
    own = tested.drop_duplicates("track")
    found = [detector.detect(mels[track], weights).times_s for track in own.track]
    print(f"{len(own)} songs rendered from MIDI, against IRISA's structural boundaries")
    print_scores(
        {"thesis_cnn": own.assign(prediction=found), **dict(list(tested.groupby("model")))}
    )


def write_long(files, path, *, minutes, rate=22_050):
    """The songs one after another."""
    left = minutes * 60 * rate
    with av.open(str(path), "w") as container:
        stream = container.add_stream("pcm_s16le", rate=rate, layout="mono")
        for file in itertools.cycle(files):
            samples = load(file, rate=rate)[:left]
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate = rate
            container.mux(stream.encode(frame))
            left -= len(samples)
            if not left:
                return


def measure_one(path):
    """In a process of its own, so that the peak memory is this file's."""
    segmenter = load_bundle(Segmenter, MODEL)
    total_s, segments = cpu_time(segmenter.segment, path)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    frames = read_frames(path)
    frames.levels  # noqa: B018  The cues need these too, so they are not the detector's cost.
    own_s, _ = cpu_time(segmenter.segment_frames, frames, None)
    minutes = frames.duration_s / 60
    print(
        f"{minutes:.0f} min: {len(segments)} segments, {total_s:.2f} s, {peak_mb:.0f} MB; "
        f"after the frames, {1000 * own_s / minutes:.1f} ms a minute"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["msaf", "long", "one", "cnn"])
    parser.add_argument("path", type=Path)
    parser.add_argument("msaf_python", nargs="?")
    parser.add_argument("--songs", type=int, default=20)
    parser.add_argument("--timed", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--stride", type=int, default=1)
    given = parser.parse_args()
    audio = given.path / "rwc_sections" / "audio"
    threadpool_limits(1)
    if given.what == "msaf":
        beside_msaf(audio, given.msaf_python, songs=given.songs, timed=given.timed)
    elif given.what == "cnn":
        cnn_on_one_fold(audio, epochs=given.epochs, stride=given.stride)
    elif given.what == "one":
        measure_one(given.path)
    else:
        for minutes in (4, 12, 120):
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, "long.wav")
                write_long(sorted(audio.glob("*.flac")), path, minutes=minutes)
                subprocess.run([sys.executable, __file__, "one", path], check=True)
