"""Key, tempo and chords of `cues` beside Essentia's, on one minute of each rendered RWC song.

    python benchmarks/key_tempo_chords.py RWC_ANNOTATIONS RWC_AUDIO [--real FOLDER]

RWC_ANNOTATIONS holds beats/ and chords/. With --real, it also counts how often the two agree on
real recordings, where neither is known to be right.
"""

import argparse
from pathlib import Path

import joblib
import mir_eval
import numpy as np
import pandas as pd

from affetto.audio.decode import AUDIO_SUFFIXES, Samples, load
from affetto.features.cues import Cues, harmony, key
from affetto.features.cues.frames import read_frames
from affetto.features.cues.perceptual import perceptual_cues
from affetto.features.cues.scales import LONG_FPS

RATE, START_S, END_S = 44_100, 30, 90
KEYS = [f"{tonic} {mode}" for mode in key.MODES for tonic in key.TONICS]
TRIADS = [f"{root}:{quality}" for quality in ("maj", "min") for root in key.TONICS]
SCALES = {"major": [0, 2, 4, 5, 7, 9, 11], "minor": [0, 2, 3, 5, 7, 8, 10]}
remember = joblib.Memory("data/benchmarks", verbose=0).cache


def excerpt(path, start_s, end_s):
    return load(path, rate=RATE)[start_s * RATE : end_s * RATE]


@remember
def by_essentia(path, start_s, end_s, with_chords):
    import essentia
    import essentia.standard as es

    essentia.log.infoActive = False
    samples = excerpt(path, start_s, end_s)
    tonic, mode, _ = es.KeyExtractor()(samples)
    found = {
        "key": KEYS[mir_eval.chord.pitch_class_to_semitone(tonic) + 12 * (mode == "minor")],
        "tempo": es.PercivalBpmEstimator()(samples),
    }
    if with_chords:
        tonal = es.TonalExtractor()
        names = dict(zip(tonal.outputNames(), tonal(samples), strict=True))["chords_progression"]
        found["chords"] = [f"{c[:-1]}:min" if c.endswith("m") else f"{c}:maj" for c in names]
    return found


def by_cues(path, start_s, end_s):
    frames = read_frames(Samples(excerpt(path, start_s, end_s), RATE))
    cues = perceptual_cues(Cues().measure_frames(frames))
    chords = [TRIADS[index] for index in harmony.triad_sequence(frames)]
    return {
        "key": f"{cues['key']} {cues['mode']}",
        "tempo": cues["tempo_bpm"],
        "chords": chords[: round(frames.duration_s * LONG_FPS)],
    }


def reference(annotations, track):
    beats = pd.read_csv(annotations / "beats" / f"{track}.csv", sep=";")["t"]
    gaps = beats[beats.between(START_S, END_S)].diff().dropna()
    truth = {"tempo": 60 / gaps[(gaps / gaps.median() - 1).abs() < 0.2].mean()}
    if (file := annotations / "chords" / f"{track}.csv").exists():
        chords = pd.read_csv(file, sep=";")
        times = np.arange(START_S + 0.05, END_S, 0.1)
        rows = np.searchsorted(chords["t_start"], times, side="right") - 1
        truth["chords"] = list(chords["chord"].to_numpy()[rows])
        truth["key"] = implied_key(truth["chords"])
    return truth


def implied_key(chords):
    """The key with most time on chords within its scale, counting its tonic triad twice."""
    roots, notes, _ = mir_eval.chord.encode_many([chord for chord in chords if chord != "N"])
    sounding = mir_eval.chord.rotate_bitmaps_to_roots(notes, roots) > 0
    support = []
    for mode, third in (("major", 4), ("minor", 3)):
        for tonic in range(12):
            outside = ~np.isin((np.arange(12) - tonic) % 12, SCALES[mode])
            fits = ~(sounding & outside).any(axis=1)
            if mode == "minor":  # The major dominant belongs to a minor key too.
                fits |= (roots == (tonic + 7) % 12) & (notes[:, 4] > 0)
            support.append(fits.sum() + ((roots == tonic) & (notes[:, third] > 0)).sum())
    return KEYS[int(np.argmax(support))]


def compare(truth, found):
    marks = {"tempo within 4%": abs(found["tempo"] / truth["tempo"] - 1) <= 0.04}
    if "key" in truth:
        marks["key exact"] = found["key"] == truth["key"]
    if "chords" in truth:
        at = (np.arange(len(truth["chords"])) + 0.5) / len(truth["chords"]) * len(found["chords"])
        right = mir_eval.chord.majmin(truth["chords"], [found["chords"][int(i)] for i in at])
        marks["major/minor chords"] = right[right >= 0].mean()
    return marks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("annotations", type=Path)
    parser.add_argument("audio", type=Path)
    parser.add_argument("--real", type=Path)
    arguments = parser.parse_args()
    rows = []
    for path in sorted(arguments.audio.resolve().glob("*.flac")):
        truth = reference(arguments.annotations, path.stem)
        theirs = by_essentia(path, START_S, END_S, "chords" in truth)
        rows.append({"by": "Essentia"} | compare(truth, theirs))
        rows.append({"by": "cues"} | compare(truth, by_cues(path, START_S, END_S)))
    print("Rendered from MIDI:")
    print(pd.DataFrame(rows).set_index("by").astype(float).groupby("by").agg(["mean", "count"]))
    if arguments.real:
        files = [p for p in arguments.real.resolve().rglob("*") if p.suffix in AUDIO_SUFFIXES]
        agreement = pd.DataFrame(
            {"folder": path.parent.name}
            | compare(by_essentia(path, 0, 30, False), by_cues(path, 0, 30))
            for path in sorted(files)
        )
        print("Agreement with Essentia on real recordings, first 30 s:")
        print(agreement.groupby("folder").mean())


if __name__ == "__main__":
    main()
