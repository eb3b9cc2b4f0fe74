import numpy as np
import pandas as pd
import pytest

from affetto.annotations import participants
from affetto.annotations.cleaning import clean
from affetto.reports.page import render
from affetto.reports.ratings.analysis import analyse

BOXES = ["joy", "deep_calm", "sad"]
COLUMNS = ["track", "rater", *BOXES, "liked", "familiar", "label"]
PEOPLE = pd.DataFrame(
    {
        "age": [20, 30, 40, 50],
        "mother_tongue": ["Dutch", "dutch ", "Volapuk", None],
        "feedback_difficulty": [1, 2, 3, None],
        "feedback_unclear": ["Deep calm; sad", "deep_calm", None, None],
    },
    list("abcd"),
)
RATINGS = pd.DataFrame(
    [
        ("1", "a", 1, 0, 0, 1, 1, "Boring!"),
        ("1", "b", 1, 1, 0, 1, 0, "boring, <b>odd</b>, boring"),
        ("1", "c", 0, 0, 1, 0, 0, "<b>odd</b>"),
        ("2", "a", 1, 0, 0, 1, 0, "my own secret"),
        ("2", "d", 0, 1, 0, 0, 0, None),
        ("3", "a", 0, 0, 1, 0, 0, "boring"),
    ],
    columns=COLUMNS,
).join(PEOPLE, on="rater")


@pytest.fixture(scope="module")
def corpus(corpus_of):
    return corpus_of(RATINGS, scale=(0, 1), scales=BOXES)


@pytest.fixture(scope="module")
def report(corpus, recipe):
    return analyse(clean(corpus, recipe()))


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("raters,all,all", 4),
        ("participants_mean,sessions,all", 1.5),
        ("participants_mean,age,all", 35),
        ("participants_mean,feedback_difficulty,all", 2),
        ("participants_share,mother_tongue,dutch", 2 / 3),
        ("unclear,deep_calm,all", 2 / 3),
        ("unclear,sad,all", 1 / 3),
        ("unclear,joy,all", 0),
        ("familiar,all,all", 1 / 6),
        ("suggested_terms,all,all", 3),
        ("ticks_per_session,2,all", 1 / 6),
        ("majority_tracks,any,all", 2),
        ("majority_tracks,deep_calm,all", 0),
        ("share_of_ticks,joy,liked", 3 / 4),
    ],
)
def test_a_worked_example(report, key, expected):
    values = report.annotations.set_index(["statistic", "dimension", "subset"])["value"]
    assert values[tuple(key.split(","))] == pytest.approx(expected)


def test_a_term_counts_once_in_a_session():
    terms = participants.suggestions(RATINGS)
    assert (terms.index[0], *terms.iloc[0]) == ("boring", 3, 2)


def test_the_report_shows_shared_terms_as_text_and_nobodys_own_words(corpus, report):
    page = render(corpus, [report.sections])
    assert "&lt;b&gt;odd" in page
    assert "my own secret" not in page
    assert "volapuk" not in page.lower()


def test_the_most_rated_tracks_of_each_genre_are_kept(corpus_of, recipe):
    tracks = np.repeat(list("abcdef"), [2, 5, 3, 4, 2, 2])
    genres = ["rock"] * 3 + ["pop"] * 3
    corpus = corpus_of({"track": tracks, "valence": np.arange(18) % 9 + 1}, genre=genres)
    settings = recipe("most_rated", steps={"most_rated": {"per_genre": 2}})
    assert clean(corpus, settings).labels.static_dropped == ["a", "f"]
