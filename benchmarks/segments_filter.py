"""Does the emotion filter help? On real recordings with real ratings, spliced together.

A joint is an emotional boundary where the two clips' ratings differ by a quarter of a unit on
the scale from -1 to 1 (Soundtracks), or by 0.4 in the share of some GEMS category (Emotify).
The filter learns from Soundtracks, never from a film that is in the spliced recording.

Usage: python benchmarks/segments_filter.py RAW_FOLDER [SEGMENTER]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from splicing import emotional_joints, playlists, splice

from affetto.audio.decode import Samples, load
from affetto.bundles import load_bundle
from affetto.corpora.readers import read_corpus
from affetto.emotions import SCALES
from affetto.evaluation.scores import bootstrap_weights, with_interval
from affetto.evaluation.segments.scoring import score_track
from affetto.evaluation.splits import assign_folds
from affetto.features.cues import Cues
from affetto.features.cues.frames import read_frames
from affetto.features.cues.scales import RATE
from affetto.features.tables import extract_tables
from affetto.models.kernel_ridge import KernelRidge
from affetto.segmentation.detector import inner
from affetto.segmentation.emotion import MIN_CHANGE, changes, emotion_in, segments_between
from affetto.segmentation.emotion_training import rated_clips, train_emotion
from affetto.segmentation.frames import SegmentFrames
from affetto.segmentation.segmenter import Segmenter

SEED = 1  # The medleys and the default min_change were chosen on the splices of seed 0.
CLIPS_PER_RECORDING = 8
MIN_CHANGES = sorted({0, 0.08, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, MIN_CHANGE})


def mean_ratings(corpus):
    return corpus.ratings.groupby("track")[list(corpus.scales)].mean()


def excerpt(path, random):
    """Up to 15 to 25 s, without the clip's own fades."""
    return load(Path(path), rate=RATE)[RATE:-RATE][: int(random.uniform(15, 25) * RATE)]


def recordings(corpus, ratings, model, *, least):
    """Each spliced recording's frames, emotion, joints and emotional joints."""
    random = np.random.default_rng(SEED)
    paths = corpus.tracks.set_index("track").loc[ratings.index, "audio"]
    for rows in playlists(ratings.to_numpy(), length=CLIPS_PER_RECORDING, seed=SEED):
        sound, joints = splice([excerpt(path, random) for path in paths.iloc[rows]], rate=RATE)
        frames = read_frames(Samples(sound, RATE))
        emotion = emotion_in(Cues().measure_frames(frames), Cues(), model)
        truth = emotional_joints(joints, ratings.to_numpy()[rows], least=least)
        yield SegmentFrames().measure_frames(frames), emotion, joints, truth


def spliced_sets(raw):
    soundtracks, emotify = read_corpus("soundtracks", raw), read_corpus("emotify", raw)
    entries = {"cues": {"type": "affetto.features.cues.Cues"}}
    cache = Path("data/04_feature/cache")
    cues = extract_tables(soundtracks, ["cues"], entries, cache=cache, jobs=1).table("cues")
    clips = rated_clips(soundtracks, mean_ratings(soundtracks), cues)
    folds = assign_folds(clips["group"], 5, seed=SEED)
    for fold in range(5):
        model = train_emotion(KernelRidge(), clips[folds != fold], trials=8, seed=SEED)
        for found in recordings(soundtracks, clips[folds == fold][SCALES], model, least=0.25):
            yield "soundtracks", *found
    model = train_emotion(KernelRidge(), clips, trials=8, seed=SEED)
    for found in recordings(emotify, mean_ratings(emotify), model, least=0.4):
        yield "emotify", *found


def trial(segmenter, timeline, emotion, joints, truth):
    detector, duration_s = segmenter.detector, timeline.duration_s
    found = inner(
        detector.detect(detector.prepare(timeline), segmenter.weights).times_s, duration_s
    )
    moved = changes(found, duration_s, emotion).max(axis=1)
    within_clips = segments_between(
        joints, duration_s, level_db=timeline.values["level_db"], emotion=emotion, min_change=0
    )
    about = {
        "joints": len(joints),
        "emotional": len(truth),
        "f3_all_joints": score_track(joints, found, duration_s)["f3"],
        "clips_called_stable": np.mean([segment.stable for segment in within_clips]),
    }
    random = np.random.default_rng(SEED)
    for min_change in MIN_CHANGES:
        kept = moved >= min_change
        scores = score_track(truth, found[kept], duration_s)
        chance = [
            score_track(truth, found[random.permutation(kept)], duration_s) for _ in range(50)
        ]
        yield (
            about
            | scores
            | {
                "min_change": min_change,
                "kept": kept.sum(),
                "f3_unfiltered": score_track(truth, found, duration_s)["f3"],
                "f3_random_drop": np.mean([it["f3"] for it in chance]),
            }
        )


def report(table):
    for name, rows in table.groupby("corpus", sort=False):
        own = rows[rows.min_change == MIN_CHANGE]
        print(f"\nSpliced {name}: {len(own)} recordings")
        print(own[["joints", "emotional", "f3_all_joints", "clips_called_stable"]].mean().round(3))
        columns = ["kept", "p3", "r3", "f3", "f3_random_drop"]
        print(rows.groupby("min_change")[columns].mean().round(3))
        weights = bootstrap_weights(np.arange(len(own)), seed=SEED)
        for other in ("f3_unfiltered", "f3_random_drop"):
            gain = with_interval(weights @ (own.f3 - own[other]).to_numpy() / len(own))
            print(f"At {MIN_CHANGE}, over {other}:", {k: round(v, 3) for k, v in gain.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path)
    parser.add_argument("segmenter", nargs="?", default="data/06_models/rwc_sections/segments.zip")
    arguments = parser.parse_args()
    segmenter = load_bundle(Segmenter, Path(arguments.segmenter))
    report(
        pd.DataFrame(
            row | {"corpus": name}
            for name, *recording in spliced_sets(arguments.raw)
            for row in trial(segmenter, *recording)
        )
    )
