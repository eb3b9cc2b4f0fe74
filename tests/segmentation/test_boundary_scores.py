import mir_eval
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import fleiss_kappa

from affetto.evaluation.segments.agreement import agreement, beat_kappa, boundary_strengths
from affetto.evaluation.segments.scoring import boundaries_of, consensus, score_track

TIMES = st.sets(st.integers(31, 969), min_size=1).map(lambda ticks: np.array(sorted(ticks)) / 10)


def rows(rater, edges, **columns):
    spans = {"start_s": edges[:-1], "end_s": edges[1:]}
    return pd.DataFrame({"track": "t", "rater": rater, **spans, **columns})


@given(TIMES, TIMES)
def test_scores_are_those_of_mir_eval(reference, estimate):
    intervals = [mir_eval.util.boundaries_to_intervals([0, *t, 100]) for t in (reference, estimate)]
    scores = score_track(reference, estimate, 100)
    for name, window in [("3", 3), ("05", 0.5)]:
        expected = mir_eval.segment.detection(*intervals, window=window, trim=True)
        assert [scores[measure + name] for measure in "prf"] == pytest.approx(expected)


def test_the_ends_do_not_count_and_nothing_scores_zero():
    assert score_track(np.array([1, 50, 98.0]), np.array([50.0]), 100)["f05"] == 1
    assert score_track(np.array([50.0]), np.empty(0), 100)["f3"] == 0


def test_a_gap_has_two_boundaries_and_rounding_has_one():
    segments = pd.DataFrame({"start_s": [0, 10.001, 25], "end_s": [10, 20, 30]})
    assert boundaries_of(segments).tolist() == [0, 10, 20, 25]


def test_consensus_needs_two_different_raters_within_three_seconds():
    raters = [np.array(t) for t in ([10, 30, 31, 50.0], [11, 53.5, 70], [12, 72.0])]
    assert consensus(raters).tolist() == [11, 71]


def test_kappa_is_that_of_statsmodels_and_forgives_one_beat():
    marks = np.zeros((3, 40))
    marks[0, [5, 20]] = marks[1, [5, 21]] = marks[2, [6, 20]] = 1
    raters = [np.flatnonzero(row) / 2 + 0.1 for row in marks]
    counts = np.column_stack([marks.sum(axis=0), 3 - marks.sum(axis=0)])
    beats = np.arange(40) / 2
    assert beat_kappa(raters, beats, tolerance=0) == pytest.approx(fleiss_kappa(counts))
    assert beat_kappa(raters, beats, tolerance=1) == 1


def test_strength_reaches_across_a_transition():
    segments = rows("a", [0, 10, 20, 25, 40], valence=[2, 5, None, 5], arousal=[4, 3, None, 9])
    assert boundary_strengths(segments).strength.tolist() == [4, 6, 6]


def test_agreement_of_a_small_study():
    ratings = {"valence": [1, 2, 2, None], "arousal": [1, 2, 8, None]}
    labels = {"label": ["", "", "", "transition"]}
    segments = pd.concat(
        [
            rows("a", [0, 20, 40, 60, 66], **ratings, **labels),
            rows("b", [0, 22, 40, 60, 66], **ratings, **labels),
            rows("form", [0, 40, 66]),
        ]
    )
    table = agreement(segments, beats_s={}, structural=["form"])
    found = table.set_index(["statistic", "dimension", "subset"]).value
    assert found["f3", "boundaries", "all pairs"] == 1
    assert found["f05", "boundaries", "all pairs"] == pytest.approx(2 / 3)
    assert found["r3", "boundaries", "from structure: form"] == pytest.approx(1 / 3)
    assert found["mean", "length_s", "stable"] == 20
    assert found["mean", "length_s", "transitional"] == 6
    assert found["mean", "strength", "all"] == 4
    assert found["icc", "strength", "all"] == 1
    assert (found["p3", "arousal", "from valence"], found["r3", "arousal", "from valence"]) == (
        1,
        0.5,
    )


def test_one_rater_without_inner_boundaries_is_no_error():
    table = agreement(rows("a", [0, 30.0]), beats_s={"t": np.arange(60) / 2})
    assert table.query("statistic == 'mean_per_track'").value.item() == 0
