from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from affetto.bundles import load_bundle, save_bundle
from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Ingestion
from affetto.errors import SettingsError
from affetto.evaluation.segments.data import reference_boundaries
from affetto.evaluation.segments.experiments import run_experiments
from affetto.evaluation.segments.ratings import score_rated
from affetto.evaluation.segments.runs import SegmentRuns
from affetto.evaluation.segments.scoring import p_values_of_default
from affetto.evaluation.segments.settings import SegmentSettings
from affetto.features.tables import extract_tables
from affetto.pipelines.tasks import segments as task
from affetto.segmentation.emotion_training import rated_clips, with_borrowed
from affetto.segmentation.formats import read_segments

CONF = yaml.safe_load((Path(__file__).parents[2] / "conf/base/parameters_segments.yml").read_text())
SETS = CONF["feature_sets"] | {"cues": {"type": "affetto.features.cues.Cues"}}
MODELS = (
    CONF["models"]
    | {"repetition_net": CONF["models"]["repetition_net_small"]}
    | {"kernel_ridge": {"type": "affetto.models.static.Linear"}}
)
SETTINGS = SegmentSettings(
    **CONF["segments"] | {"folds": 3, "emotion_trials": 1, "export": ["svl"]}
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("segments")
    scales = {"valence": (1, 9), "arousal": (1, 9)}
    corpus = read_corpus(
        "demo", folder, Ingestion(reader="demo", demo={"tracks": 27}, scales=scales)
    )
    tables = extract_tables(corpus, SETTINGS.wanted_features(corpus), SETS, cache=folder, jobs=1)
    labels = corpus.ratings.groupby("track")[list(scales)].mean()
    return corpus, tables, rated_clips(corpus, labels, tables.table("cues"))


def run(corpus, tables, clips, **changes):
    settings = SETTINGS.model_copy(update=changes)
    return run_experiments(corpus, tables, clips, settings, MODELS, SETS, seed=0)


@pytest.fixture(scope="module")
def trained(demo):
    return run(*demo)


def test_from_corpus_to_scores_report_and_files(demo, trained, tmp_path):
    (corpus, tables, _), (runs, segmenter) = demo, trained
    save_bundle(runs, tmp_path / "runs.zip")
    runs = load_bundle(SegmentRuns, tmp_path / "runs.zip")
    scores, predictions = task.evaluate(corpus, runs, [segmenter], 0)
    f3 = scores.query("metric == 'f3'").set_index("model")
    assert f3.value["repetition_net"] > f3.value["random_boundaries"] + 0.3
    assert f3.index[f3.default].tolist() == ["repetition_net+filter"]
    assert (predictions.groupby("group").fold.nunique() == 1).all()
    sections, _ = task.report(corpus, tables, runs, scores, SETTINGS)
    assert [block.kind for block in sections.sections[0].blocks].count("figure") == 3
    found = task.export(runs, SETTINGS, tmp_path).query("track == 'demo-001'")
    exported = read_segments(tmp_path / "segments/demo-001.svl")
    np.testing.assert_allclose(
        exported[["end_s", "valence"]], found[["end_s", "valence"]], atol=0.01
    )
    path = Path(corpus.tracks.audio.iloc[0])
    assert (
        len(segmenter.segment(path, min_change=0)) > len(segmenter.segment(path, min_change=2)) == 1
    )


def test_the_default_beats_chance_and_follows_the_annotators_ratings(trained):
    runs, _ = trained
    assert p_values_of_default(runs.predictions)["random_boundaries"] < 0.01
    assert score_rated(runs.rated, None).query("scale == 'arousal'")["r"].median() > 0.5


def test_ratings_of_segments_are_scored_on_the_annotators_scale():
    rated = pd.DataFrame({"truth": [2, 6, 10], "prediction": [-1, 0, 1]})
    scores = score_rated(rated.assign(scale="arousal", rater="a"), (1, 9)).iloc[0]
    assert scores[["r squared", "rmse", "ccc"]].tolist() == pytest.approx([1, 1, 64 / 67])


def test_other_references_take_lone_marks_and_each_scale_apart():
    rows = {
        "a": [(0, 10, 2, 2), (10, 20, 7, 2), (20, 30, 7, 8), (30, 40, 1, 1)],
        "b": [(0, 11, 3, 3), (11, 21, 8, 3), (21, 40, 8, 9)],
    }
    segments = pd.concat(
        pd.DataFrame(own, columns=["start_s", "end_s", "valence", "arousal"]).assign(rater=rater)
        for rater, own in rows.items()
    )
    segments = segments.assign(track="t").reset_index(drop=True)
    found = reference_boundaries(segments, SETTINGS.model_copy(update={"other_references": True}))
    assert {name: own["t"][own["t"] > 0].tolist() for name, own in found.items()} == {
        "consensus": [10.5, 20.5],
        "any rater": [10.5, 20.5, 30],
        "valence changes": [10.5],
        "arousal changes": [20.5],
    }


def test_labels_of_the_test_fold_do_not_reach_its_segments(demo, trained):
    (corpus, tables, clips), (runs, _) = demo, trained
    tested = runs.found.query("fold == 0")
    segments, clips = corpus.segments.copy(), clips.copy()
    segments.loc[segments.track.isin(tested.track), ["start_s", "end_s"]] *= 0.7
    clips.loc[clips.group.isin(tested.group), "valence"] *= -1
    again, _ = run(replace(corpus, segments=segments), tables, clips)
    before, after = (it.segments[it.segments.track.isin(tested.track)] for it in (runs, again))
    pd.testing.assert_frame_equal(before.reset_index(drop=True), after.reset_index(drop=True))
    assert not runs.segments.equals(again.segments)


def test_borrowed_copies_of_tested_recordings_do_not_reach_the_filter(demo, trained, tmp_path):
    (corpus, tables, clips), (runs, _) = demo, trained
    tested = runs.found.query("fold == 0").track
    copies = clips.assign(group="elsewhere " + clips.group)
    copies.loc[copies.index.isin(tested), "valence"] *= -1
    copies.to_parquet(tmp_path / "lender.parquet", index=False)
    assert len(with_borrowed("demo", clips, ["demo", "lender"], tmp_path)) == len(clips)
    again, _ = run(corpus, tables, with_borrowed("demo", pd.DataFrame(), ["lender"], tmp_path))
    before, after = (it.segments[it.segments.track.isin(tested)] for it in (runs, again))
    pd.testing.assert_frame_equal(before.reset_index(drop=True), after.reset_index(drop=True))


def test_too_few_groups_train_nothing_and_say_so(demo, caplog):
    corpus, tables, clips = demo
    runs, segmenter = run(replace(corpus, tracks=corpus.tracks.assign(group="one")), tables, clips)
    assert runs.predictions.empty
    assert segmenter is None
    assert "fewer than 3 groups" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"reference": "nobody"}, "no rater 'nobody'"), ({"model": "foote"}, "needs beat_features")],
)
def test_wrong_settings_are_named(demo, changes, message):
    with pytest.raises(SettingsError, match=message):
        run(*demo, **changes)
