from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affetto.annotations.cleaning import clean
from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Ingestion
from affetto.errors import DataError
from affetto.reports.page import render
from affetto.reports.ratings.analysis import analyse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BOXES = ["joy", "calm", "sad", "tense"]
GENRES = ["rock", "pop", "jazz"]


def values_of(report):
    return report.annotations.set_index(["statistic", "dimension", "subset"])["value"].sort_index()


def lacking(report):
    return {row[0] for row in report.sections.sections[-1].blocks[0].content["rows"]}


def listening_study(corpus_of, *, planted):
    """60 simulated listeners of 45 tracks, with every listener column."""
    rng = np.random.default_rng(0)
    track, rater = np.indices((45, 60)).reshape(2, -1)
    size, genre = len(track), track % 3
    mood, beginner = rng.integers(1, 6, 60)[rater], (np.arange(60) < 15)[rater]
    age, gender = rng.integers(18, 70, 60)[rater], rng.integers(0, 2, 60)[rater]
    preferred, hour = rng.integers(0, 3, 60)[rater], rng.uniform(0, 24, size)
    energetic = rng.integers(1, 5, size)
    appeal = rng.uniform(0, 0.8, 45)[track] + planted * 0.25 * (preferred == genre)
    liked = rng.random(size) < appeal
    order = rng.random((60, 4)).argsort(1)[rater]
    chance = np.where(rng.random((45, 4)) < 0.4, 0.75, 0.1)[track]
    if planted:
        chance[beginner | (~liked & (rng.random(size) < 0.8))] = 0.35
        chance[np.arange(size), order[:, 0]] += 0.15
        chance[:, 0] += 0.15 * liked
    valence = rng.normal(5, 0.5, 45)[track] + rng.normal(0, 0.7, size)
    valence += planted * (0.2 * mood - age / 80 + 0.4 * gender + (genre == 0) - 1)
    valence += planted * (0.15 * energetic + 0.4 * (hour > 18))
    ratings = pd.DataFrame(1.0 * (rng.random((size, 4)) < chance), columns=BOXES).assign(
        track=track.astype(str),
        rater=rater.astype(str),
        valence=valence,
        mood=mood,
        age=age,
        gender=gender,
        liked=1 * liked,
        disliked=1 * ~liked,
        confidence=rng.integers(1, 5, size) + planted * liked,
        english=np.where(beginner, "Beginner", "advanced"),
        preferred_genres=np.char.add("folk|", np.array(GENRES)[preferred]),
        button_order=["|".join(row) for row in np.array(BOXES)[order]],
        time_of_day=hour,
        mood_energetic=energetic,
        label=np.where(track == 0, "Boring", None),
        feedback_unclear=np.where(beginner, "tense", None),
    )
    corpus = corpus_of(ratings, scale=(0, 1), scales=BOXES, genre=GENRES * 15)
    corpus.scales["valence"] = (1, 9)
    return corpus


@pytest.mark.parametrize("planted", [1, 0])
def test_listener_effects_are_found_where_planted_and_only_there(corpus_of, recipe, planted):
    report = analyse(clean(listening_study(corpus_of, planted=planted), recipe()))
    found = values_of(report)
    tests = [
        *[("mixed_model_p", "valence", factor) for factor in ("mood", "age", "gender", "genre")],
        ("mixed_model_p", "joy", "liking"),
        ("profile_icc_p", "all", "not disliked"),
        ("liking_consistency_p", "ICC of the ticked profiles", "all"),
        ("confidence_liking_p", "confidence", "all"),
        *[("genre_preference_p", "liking", genre) for genre in GENRES],
        ("button_position_p", "all", "equal shares"),
        ("profile_icc_p", "all", "no beginners in English"),
        ("glad_expertise_p", "all", "english"),
        ("anova_p", "valence", "time_of_day"),
        ("anova_p", "valence", "mood_energetic"),
    ]
    assert {test: found[test] < 0.01 for test in tests} == dict.fromkeys(tests, planted)
    assert lacking(report) == {"Agreement on curves and over time"}
    assert found["static_cronbach_alpha", "valence", "all"] > 0.9
    assert report.raters["expertise"].count() == 60


def test_a_study_saved_from_a_spreadsheet_gives_the_same_analysis(corpus_of, recipe, tmp_path):
    corpus = listening_study(corpus_of, planted=1)
    corpus = replace(corpus, ratings=corpus.ratings[::7].round(3).astype({"age": float}))
    saved = corpus.ratings.assign(disliked=corpus.ratings["disliked"].map({0: "No", 1: "Yes"}))
    (tmp_path / "study").mkdir()
    for name, table in {"ratings": saved, "tracks": corpus.tracks}.items():
        table = table.rename(columns=lambda column: column.replace("_", " ").title())
        table.to_csv(tmp_path / "study" / f"{name}.csv", sep=";", decimal=",", index=False)
    read = read_corpus("study", tmp_path, Ingestion(scales=corpus.scales))
    found, expected = (
        values_of(analyse(clean(c, recipe("drop_disliked")))) for c in (read, corpus)
    )
    pd.testing.assert_series_equal(found, expected, atol=1e-4)


def test_tukey_finds_the_genre_on_which_raters_disagree(corpus_of, recipe):
    rng = np.random.default_rng(1)
    track = np.repeat(np.arange(90), 6)
    signal = rng.normal(size=(90, 4))[track] * np.where(track % 3, 1, 0.2)[:, None]
    ratings = pd.DataFrame(5 + signal + rng.normal(size=(540, 4)), columns=BOXES)
    corpus = corpus_of(ratings.assign(track=track.astype(str)), genre=GENRES * 30)
    p = values_of(analyse(clean(corpus, recipe())))["tukey_p", "genre_alpha"]
    assert p["jazz - rock"] < 0.01
    assert p["jazz - pop"] > 0.05


def test_a_button_order_that_names_other_boxes_is_refused(corpus_of, recipe):
    ratings = {"track": ["a", "a"], "joy": [1, 0], "sad": [0, 1], "button_order": "joy|angry"}
    with pytest.raises(DataError, match="must name each of joy, sad once"):
        analyse(clean(corpus_of(ratings, scale=(0, 1), scales=["joy", "sad"]), recipe()))


def test_a_corpus_of_segments_passes_through(recipe):
    corpus = Corpus("cuts", pd.DataFrame({"track": ["a"]}), segments=pd.DataFrame({"track": ["a"]}))
    cleaned = clean(corpus, recipe(preset="cleaning_2015"))
    assert cleaned.labels.static is cleaned.labels.curves is None
    assert "nothing to clean" in render(corpus, [analyse(cleaned).sections])


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(1, 12), st.integers(1, 6), st.sampled_from([1, 3, 31, 44])),
    gaps=st.sampled_from([0, 0.3, 0.8]),
    flat=st.booleans(),
    boxes=st.booleans(),
    on=st.sets(st.sampled_from(["swapped_labels", "drop_disliked", "fleiss_filter", "bias_shift"])),
    preset=st.sampled_from([None, None, None, "cleaning_2013", "cleaning_2015"]),
    average=st.sampled_from(["mean", "consensus"]),
)
def test_awkward_corpora_give_numbers_or_a_named_error(
    corpus_of, recipe, seed, shape, gaps, flat, boxes, on, preset, average
):
    rng = np.random.default_rng(seed)

    def holed(values):
        whole = rng.random((*values.shape[:-1], 1)) < gaps / 2
        return np.where(whole | (rng.random(values.shape) < gaps), np.nan, values * (not flat))

    curves = {name: holed(rng.uniform(-1, 1, shape)) for name in ("valence", "arousal")}
    track, rater = np.indices(shape[:2]).reshape(2, -1)
    scales = ["valence", "arousal", *BOXES]
    answers = rng.random((len(track), 6))
    ratings = pd.DataFrame(holed(answers.round() if boxes else answers), columns=scales)
    extras = ["disliked", "mood", "age", "confidence", "time_of_day", "mood_calm"]
    ratings[extras] = holed(rng.integers(0, 2, (len(track), 6)))
    ratings = ratings.assign(
        track=track.astype(str),
        rater=np.char.add("r", rater.astype(str)),
        english=rng.choice(["beginner", "advanced"], len(track)),
        preferred_genres="rock",
    )
    kinds = {name: rng.choice(GENRES[:2], shape[0]) for name in ("genre", "subset")}
    corpus = corpus_of(ratings, curves, scale=(0, 1), scales=scales, **kinds)
    chosen = recipe(*on, preset=preset, static_average=average, analysis={"holdout_folds": 1})
    try:
        cleaned = clean(corpus, chosen)
    except DataError as error:
        assert "leaves no track" in str(error) or "have no value" in str(error)
        return
    labels = cleaned.labels
    assert np.isfinite(labels.static).all(axis=None)
    for scale, panel in cleaned.before.panels.items():
        unknown = [] if panel.has_several_raters else [f"{scale}_error"]
        assert np.isfinite(labels.curves.filter(like=scale).drop(columns=unknown)).all(axis=None)
    assert np.isfinite(analyse(cleaned, chosen.analysis).annotations["value"]).all()
