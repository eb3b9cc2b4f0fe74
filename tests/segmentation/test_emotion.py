import itertools
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from affetto.corpora.corpus import Corpus
from affetto.errors import DataError, SettingsError
from affetto.models.static import Linear
from affetto.segmentation.emotion import Segment, changes, segments_between
from affetto.segmentation.emotion_training import rated_clips, train_emotion, with_borrowed
from affetto.segmentation.export import write_segments
from affetto.segmentation.formats import read_segments

LEVEL = np.zeros(200)


def emotion(spans):
    """Valence steps by 0.5 at 20 s, arousal by 0.1 at 40 s, and arousal climbs from 60 to 80 s."""
    times = np.linspace(spans[:, 0] + 1e-6, spans[:, 1] - 1e-6, 101)
    arousal = 0.1 * (times > 40) + np.interp(times, [60, 80], [0, 0.8])
    return np.column_stack([0.5 * (times > 20).mean(axis=0), arousal.mean(axis=0)])


@pytest.mark.parametrize(
    ("min_change", "starts"),
    [(0, [0, 10, 20, 40, 60, 80]), (0.05, [0, 20, 40, 60, 80]), (0.3, [0, 20]), (2, [0])],
)
def test_one_setting_gives_fewer_or_more(min_change, starts):
    candidates = np.array([10, 20, 40, 60, 80.0])
    found = segments_between(
        candidates, 100, level_db=LEVEL, emotion=emotion, min_change=min_change
    )
    assert [(it.start_s, it.end_s) for it in found] == list(itertools.pairwise([*starts, 100]))


def test_segments_carry_emotion_strength_and_stability():
    found = segments_between(
        np.array([20, 60, 80.0]), 100, level_db=LEVEL, emotion=emotion, min_change=0
    )
    assert [it.stable for it in found] == [True, True, False, True]
    assert [it.strength for it in found] == pytest.approx([None, 0.5, 0.16, 0.16], abs=1e-3)
    assert (found[3].valence, found[3].arousal) == pytest.approx((0.5, 0.9))


def test_a_fade_is_transitional_and_a_step_is_not():
    level = np.r_[np.zeros(25), np.full(35, -20), np.linspace(0, -30, 20)]
    assert [it.stable for it in segments_between(np.array([30.0]), 40, level_db=level)] == [
        True,
        False,
    ]


def test_context_stops_at_the_next_candidate():
    asked = []
    changes(np.array([5, 20, 23.0]), 40, lambda spans: asked.extend(spans.tolist()) or spans)
    assert asked == [[0, 5], [12, 20], [20, 23], [5, 13], [20, 23], [23, 31]]


@pytest.mark.parametrize("value", [-1, np.nan])
def test_an_impossible_min_change_is_refused(value):
    with pytest.raises(SettingsError, match="min_change"):
        segments_between(np.empty(0), 10, level_db=LEVEL, min_change=value)


def test_corpora_on_different_scales_train_one_model():
    def clips(name, arousal, low, high):
        cue = np.linspace(-1, 1, 20)
        tracks = pd.DataFrame({"track": [f"{name}{i}" for i in range(20)], "group": range(20)})
        corpus = Corpus(name, tracks, scales=dict.fromkeys(["valence", arousal], (low, high)))
        rating = np.interp(cue, [-1, 1], [low, high])
        labels = pd.DataFrame({arousal: rating[::-1], "valence": rating}, tracks["track"])
        return rated_clips(corpus, labels, pd.DataFrame({"cues/a.b": cue}, tracks["track"]))

    pooled = pd.concat([clips("a", "energy", 1, 9), clips("b", "arousal", 0, 100)])
    model = train_emotion(Linear(penalised=False), pooled, trials=1, seed=0)
    np.testing.assert_allclose(pooled.valence, np.tile(np.linspace(-1, 1, 20), 2), atol=1e-9)
    np.testing.assert_allclose(pooled.arousal, -pooled.valence, atol=1e-9)
    predicted = model.predict({"cues/a.b": np.array([0.5])})
    np.testing.assert_allclose(predicted, [[0.5, -0.5]], atol=0.15)  # The scaler is not linear.


def test_a_corpus_that_has_not_run_is_named(tmp_path):
    with pytest.raises(DataError, match="kedro run --pipeline soundtracks"):
        with_borrowed("own", pd.DataFrame(), ["soundtracks"], tmp_path)


@pytest.mark.parametrize("suffix", ["txt", "lab", "svl", "jams"])
def test_exports_read_back(tmp_path, suffix):
    segments = [Segment(0, 12.5, True, 0.25, -0.5), Segment(12.5, 20, False, -0.1, 0.3, 1.15)]
    write_segments(segments, tmp_path / f"a.{suffix}")
    table = read_segments(tmp_path / f"a.{suffix}")
    values = table[["start_s", "end_s", "valence", "arousal"]].to_numpy().tolist()
    assert values == [[0, 12.5, 0.25, -0.5], [12.5, 20, -0.1, 0.3]]
    assert table.label.str.startswith("transition").tolist() == [False, True]


def test_splicing_evens_the_level_and_marks_only_emotional_joints():
    splicing = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/splicing.py"))
    random = np.random.default_rng(0)
    clips = [random.normal(0, gain, 10_000) for gain in (1, 0.01, 5)]
    sound, joints = splicing["splice"](clips, rate=1000)
    assert joints.tolist() == [9.5, 18.5]
    np.testing.assert_allclose(sound[1000:-1000].reshape(-1, 1000).std(axis=1), 0.05, rtol=0.1)
    ratings = np.array([[0, 0], [0.1, 0.1], [0.1, 0.6]])
    assert splicing["emotional_joints"](joints, ratings, least=0.25).tolist() == [18.5]
    dealt = np.concatenate(splicing["playlists"](random.random((20, 2)), length=6, seed=0))
    assert len(set(dealt)) == len(dealt) == 18
