"""Small models of simulated data. Each keeps its answer to a fixed question in `about`.

`python tests/formats/examples.py` saves those that version1/ lacks. It never replaces a file:
they stand for what users have stored.
"""

import runpy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from affetto.analysis.model import EmotionModel
from affetto.bundles import save_bundle
from affetto.corpora.corpus import Corpus
from affetto.models.embedded import SimilaritySVR
from affetto.models.examples import Examples
from affetto.models.listener import ListenerModel
from affetto.models.regressor import Regressor
from affetto.models.saved_types import SAVED_TYPES, from_entry, to_entry
from affetto.models.sequence.base import SequenceModel
from affetto.models.sequence.songs import Songs
from affetto.models.sequence.trained import CurvePredictor
from affetto.models.training import train
from affetto.segmentation.detector import Example
from affetto.segmentation.frames import SegmentFrames
from affetto.segmentation.repetition_net import RepetitionNet
from affetto.segmentation.segmenter import Segmenter

FOLDER = Path(__file__).with_name("version1")
NAMES = ["cues/a.x", "cues/a.y", "cues/b.z"]
QUESTION = np.sin(np.arange(24).reshape(8, 3))
BOUNDS = np.array([[-1.0, -1.0], [1.0, 1.0]])
SEQUENCE_MODELS = [name for name, path in SAVED_TYPES.items() if ".sequence." in path]
NETWORK = {"layers": [2], "epochs": 2}
SMALL = {
    "least_squares_boosting": {"trees": 5},
    "combination": {"boosting": {"trees": 5}},
    "step_gaussian_process": {"inducing": 20},
    "lstm": {"layers": [4], "epochs": 2},
    "multi_scale_fusion": {"network": NETWORK, "scales_s": [2], "hidden": 4},
    "similarity_lstm": {"network": NETWORK, "components": 2},
    "autoencoder_lstm": {"network": NETWORK, "components": 2, "steps": 2},
}

make_song = runpy.run_path(str(FOLDER.parents[1] / "segmentation/conftest.py"))["make_song"]


def answer(model):
    match model:
        case Regressor():
            values = model.predict(pd.DataFrame(QUESTION, columns=NAMES))
            return np.hstack(
                [values, *model.interval(values), model.listeners.predict(values, mood=5)]
            )
        case CurvePredictor():
            return model.predict(NAMES, QUESTION)
        case Segmenter():
            return np.array([segment.start_s for segment in model.segment(make_song(99)[0])])
        case EmotionModel():
            return np.hstack([answer(model.emotion), answer(model.gems)])


def corpus():
    keys = {"track": ["007"], "rater": ["r1"]}
    return Corpus(
        "simulated",
        pd.DataFrame({"track": ["007"], "group": ["a"], "audio": ["007.wav"]}),
        pd.DataFrame(keys | {"valence": [3.0]}),
        pd.DataFrame(keys | {"time_s": [0.5], "arousal": [0.25]}),
        pd.DataFrame(keys | {"start_s": [0.0], "end_s": [9.5]}),
        pd.DataFrame({"precomputed.x": [1.5]}, pd.Index(["007"], name="track")),
        {"valence": (1, 9)},
        {"arousal": (-1, 1)},
        "film",
        "A credit.",
        "The ratings are simulated.",
    )


def static():
    values = np.random.default_rng(0).normal(size=(20, 3))
    labels = pd.DataFrame(np.tanh(values[:, :2]), columns=["valence", "arousal"])
    examples = Examples(pd.DataFrame(values, columns=NAMES), labels, np.arange(20), np.ones(20))
    fitted = train(SimilaritySVR(components=2), examples, bounds=BOUNDS, trials=1)[0]
    return replace(fitted, listeners=ListenerModel({"mood": 3.0}, np.eye(3, 2) + 0.5))


def curves(name):
    model = from_entry({"type": name, **SMALL.get(name, {})}, SequenceModel)
    values = np.random.default_rng(0).normal(size=(8, 12, 3))
    state = model.fit(Songs([*values], [*np.tanh(values[..., :2])], [*"abcdefgh"], NAMES))
    return CurvePredictor(to_entry(model), state, ["valence", "arousal"], BOUNDS, NAMES, [(2, 0)])


def segments():
    detector, examples = RepetitionNet(members=1, channels=8, learning_rate=0.008), []
    for seed in range(16):
        sound, boundaries = make_song(seed)
        frames = SegmentFrames().measure(sound)
        examples.append(Example(detector.prepare(frames), boundaries, frames.duration_s, str(seed)))
    return Segmenter.of(detector, SegmentFrames(), detector.fit(examples, seed=0))


def release():
    return EmotionModel(static(), static(), segments())


MODELS = {
    "static": (Regressor, static),
    "segments": (Segmenter, segments),
    "release": (EmotionModel, release),
    **{name: (CurvePredictor, partial(curves, name)) for name in SEQUENCE_MODELS},
}

if __name__ == "__main__":
    if not (FOLDER / "corpus.zip").exists():
        save_bundle(corpus(), FOLDER / "corpus.zip")
    for name, (_, make) in MODELS.items():
        if not (path := FOLDER / f"{name}.zip").exists():
            model = make()
            save_bundle(replace(model, about={"answer": answer(model)}), path)
