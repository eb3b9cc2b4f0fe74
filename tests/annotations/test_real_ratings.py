"""The values that an independent script measured on the public files."""

from pathlib import Path

import pandas as pd
import pytest

from affetto.annotations.cleaning import clean
from affetto.annotations.swap import swap_evidence
from affetto.corpora.readers import read_corpus
from affetto.reports.ratings.analysis import analyse
from affetto.reports.ratings.findings import KEYS

DOCS = Path(__file__).parents[2] / "docs" / "agreement.md"


@pytest.fixture(scope="module")
def runs(shared_data, recipe):
    found = {}
    for name in ("emotify", "deam"):
        settings = recipe(corpus=name, analysis={"holdout_folds": 2})
        cleaned = clean(read_corpus(name, shared_data), settings)
        found[name] = cleaned, analyse(cleaned, settings.analysis).annotations.set_index(KEYS)
    return found


@pytest.mark.parametrize(
    ("corpus", "key", "measured"),
    [
        ("emotify", "frequency,amazement,all", ".133"),
        ("emotify", "frequency,calmness,all", ".305"),
        ("emotify", "frequency,joyful_activation,all", ".255"),
        ("emotify", "frequency,sadness,all", ".184"),
        ("emotify", "sessions,all,all", "8407"),
        ("emotify", "sessions,all,not disliked", "6650"),
        ("emotify", "tracks_with_negative_kappa,all,not disliked", "22"),
        ("emotify", "tracks_kept,static,all", "378"),
        ("emotify", "spearman,calmness/power,all", "-.65"),
        ("emotify", "spearman,joyful_activation/sadness,all", "-.65"),
        ("emotify", "spearman,solemnity/tension,all", ".23"),
        ("emotify", "eigenvalue,1,all", "3.51"),
        ("emotify", "eigenvalue,2,all", "1.81"),
        ("emotify", "eigenvalue,3,all", ".96"),
        ("deam", "cronbach_alpha,arousal,2013", ".277"),
        ("deam", "cronbach_alpha,arousal,2014", ".328"),
        ("deam", "cronbach_alpha,arousal,2015", ".659"),
        ("deam", "cronbach_alpha,valence,2013", ".283"),
        ("deam", "cronbach_alpha,valence,2014", ".206"),
        ("deam", "cronbach_alpha,valence,2015", ".454"),
        ("deam", "selected_by_mean_alpha,all,all", "434"),
        ("deam", "selected_by_min_alpha,all,all", "300"),
        ("deam", "krippendorff_alpha_ordinal,arousal,2013", ".360"),
        ("deam", "krippendorff_alpha_ordinal,valence,2013", ".339"),
        ("deam", "kendall_w,arousal,2013", ".159"),
        ("deam", "kendall_w,valence,2013", ".173"),
        ("deam", "r_with_other_curve,valence,2013", ".956"),
        ("deam", "r_with_own_curve,valence,2014", ".912"),
    ],
)
def test_measured_values(runs, corpus, key, measured):
    value = runs[corpus][1].loc[tuple(key.split(",")), "value"]
    assert round(value, len(measured.partition(".")[2])) == float(measured)


def test_corrected_deam_agrees_with_the_1000_songs_release(runs, shared_data):
    cleaned = runs["deam"][0]
    original = read_corpus("songs1000", shared_data).ratings.set_index("track")
    difference = cleaned.labels.static.loc[original.index] - original[["valence", "arousal"]]
    assert difference.abs().mean().max() < 0.01
    assert not swap_evidence(cleaned.before)["swapped"].any()


def test_2015_preset_keeps_the_selection_and_the_test_songs(runs, recipe):
    corpus = runs["deam"][0].before.corpus
    labels = clean(corpus, recipe(corpus="deam", preset="cleaning_2015")).labels
    assert labels.curves["track"].nunique() - len(labels.curves_dropped) == 434 + 58


@pytest.mark.parametrize("scale", ["valence", "arousal"])
def test_the_default_predicts_left_out_raters_of_deam_best(runs, scale):
    values = runs["deam"][1]["value"].sort_index()
    rmse, r = (
        values[name, scale].filter(like="all songs") for name in ("held_out_rmse", "held_out_r")
    )
    assert rmse.idxmin() == r.idxmax() == "consensus, all songs"


def test_the_docs_show_what_the_pipeline_finds(runs):
    page = DOCS.read_text(encoding="utf-8")
    for _, annotations in runs.values():
        for key, (value, published) in annotations.dropna().iterrows():
            assert f"| {' | '.join(key)} | {published:g} | {round(value, 3):g} |" in page


def test_the_stage_runs_alone_and_a_step_can_be_switched(project, shared_data):
    stages = "emotify.ingestion,emotify.cleaning"
    switch = "cleaning.steps.drop_disliked.enabled=false"
    project.run("--pipelines", stages, "--params", f"raw={shared_data},{switch}")
    folder = project.reporting("emotify")
    removals = pd.read_csv(folder / "removals.csv")
    assert set(removals["step"]) == {"fleiss_filter"}
    assert len(pd.read_csv(folder / "labels_static.csv")) == 400 - len(removals) != 378
    assert list(pd.read_csv(folder / "annotations.csv")) == [*KEYS, "value", "published"]
    assert "What the corpus lacks" in (folder / "report.html").read_text(encoding="utf-8")
