"""The accuracy that the docs state, on the real corpora, with fewer trials than the default."""

import mlflow
import pandas as pd
import pytest

from affetto.analysis.analyzer import analyze_source
from affetto.analysis.model import load_model

QUICK = """
static: {trials: 2, compare_models: [], protocols: [cleaned]}
release: {trials: 1, folds: 2}
"""


@pytest.fixture(scope="module")
def real(module_project, shared_data):
    module_project.configure(QUICK)
    for pipelines in ("emotify,soundtracks", "release"):
        module_project.run("--pipelines", pipelines, "--params", f"raw={shared_data}")
    return module_project


def scores(project, corpus, rows="default"):
    table = pd.read_csv(project.reporting(corpus) / "scores.csv").query(rows)
    return table.set_index(["metric", "target"])["value"]


def test_emotify(real):
    headline = scores(real, "emotify")
    assert headline["r", "mean"] >= 0.58
    assert 0.87 <= headline["coverage", "mean"] <= 0.93


def test_soundtracks(real):
    headline = scores(real, "soundtracks")
    assert headline["r2", "valence"] >= 0.77
    assert headline["r2", "energy"] >= 0.80
    assert 0.87 <= headline["coverage", "mean"] <= 0.93


def test_the_release_carries_over_to_a_corpus_that_it_has_not_seen(real):
    unseen = scores(real, "release", "protocol == 'cross_corpus_soundtracks' and model != 'mean'")
    assert unseen["r", "valence"] > 0.65
    assert unseen["r", "arousal"] > 0.7


def test_the_release_is_registered_and_serves_like_the_shipped_model(real, shared_data):
    client = mlflow.MlflowClient(f"sqlite:///{real.root}/data/09_tracking/mlflow.db")
    assert len(client.search_model_versions("name = 'affetto'")) == 1
    clip = shared_data / "emotify-originals/rock/7.mp3"
    rebuilt = analyze_source(clip, load_model(real.root / "data/06_models/release/model.zip"))
    shipped = analyze_source(clip, load_model())
    assert rebuilt.valence == pytest.approx(shipped.valence, abs=0.05)
    assert rebuilt.arousal == pytest.approx(shipped.arousal, abs=0.05)
