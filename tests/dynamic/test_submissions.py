import numpy as np
import pandas as pd
import pytest

from affetto.errors import DataError
from affetto.evaluation.dynamic.submissions import read_features, read_predictions

TIMES = np.arange(15, 20, 0.5)
FILE = pd.DataFrame(
    [
        (track, t, k + t / 100, -k - t / 50)
        for k, track in enumerate(["007", "b", "c"])
        for t in TIMES
    ],
    columns=["track", "time_s", "valence", "arousal"],
)
TRUTH = FILE.melt(["track", "time_s"], var_name="target", value_name="truth")
AS_FEATURES = {"valence": "pitch", "arousal": "level"}


def saved(table, tmp_path, **options):
    table.to_csv(tmp_path / "mine.csv", index=False, **options)
    return tmp_path / "mine.csv"


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}])
def test_predictions_are_matched_by_track_and_time_in_any_order(tmp_path, options):
    extra = pd.DataFrame({"track": ["other", "b"], "time_s": [15, 2], "valence": 9, "arousal": 9})
    table = pd.concat([FILE, FILE[:2], extra]).sample(frac=1, random_state=0).assign(note="x")
    table["time_s"] += 1e-7
    scored = read_predictions(saved(table, tmp_path, **options), TRUTH)
    np.testing.assert_allclose(scored["prediction"], TRUTH["truth"])


@pytest.mark.parametrize("read", [read_predictions, read_features])
def test_missing_songs_and_times_are_listed(tmp_path, read):
    table = FILE[FILE["track"] != "007"].drop([12, 13, 14, 18])
    table.loc[20, "arousal"] = np.nan
    table = table.rename(columns=AS_FEATURES) if read is read_features else table
    with pytest.raises(DataError) as refusal:
        read(saved(table, tmp_path), TRUTH)
    assert str(refusal.value).splitlines()[1:] == [
        "  Tracks without any of their times (1): 007",
        "  Track b lacks values at 16 to 17, 19 s",
        "  Track c lacks values at 15 s",
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FILE.drop(columns="arousal"), "no column arousal"),
        (pd.concat([FILE, FILE[:1].assign(valence=3)]), "line 32: track 007 already has other"),
        (FILE.assign(valence="high"), "line 2, column valence: 'high' is not a number"),
        (FILE.assign(valence=1e300), "line 2, column valence"),
        (FILE[:0], r"without any of their times \(3\)"),
    ],
)
def test_faulty_predictions_are_refused(tmp_path, table, message):
    with pytest.raises(DataError, match=message):
        read_predictions(saved(table, tmp_path), TRUTH)


def test_ids_are_matched_as_in_the_corpus(tmp_path):
    table = FILE.replace({"007": "7", "b": "audio/B.mp3"}).rename(columns={"track": "Filename"})
    scored = read_predictions(saved(table, tmp_path), TRUTH)
    np.testing.assert_allclose(scored["prediction"], TRUTH["truth"])


def test_the_ratings_are_not_taken_as_features(tmp_path):
    with pytest.raises(DataError, match="column valence: a model would be given the scale"):
        read_features(saved(FILE, tmp_path), TRUTH)


def test_features_land_on_the_step_that_ends_at_their_time(tmp_path):
    table = FILE[::-1].rename(columns=AS_FEATURES).assign(remark="checked")
    names, values = read_features(saved(table, tmp_path), TRUTH)
    assert names == ["pitch", "level"]
    np.testing.assert_allclose(values["b"][29:39, 0], 1 + TIMES / 100, rtol=1e-6)
    assert values["b"][0, 0] == values["b"][29, 0]
