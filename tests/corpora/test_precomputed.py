import numpy as np
import pytest

from affetto.features.batch import extract
from affetto.features.precomputed import Precomputed


def test_a_file_like_deams_gives_its_rows_as_steps_and_their_mean_as_the_clip(tmp_path):
    values = np.random.default_rng(0).normal(size=(90, 260))
    header = ";".join(["frameTime", *(f"audSpec_sma[{band}]_amean" for band in range(260))])
    path = tmp_path / "2.csv"
    np.savetxt(path, np.c_[np.arange(90) / 2, values], "%e", ";", header=header, comments="")
    timeline = Precomputed().measure(path)
    steps = Precomputed().describe(timeline, timeline.windows())
    assert timeline.duration_s == 45
    np.testing.assert_allclose(
        steps["precomputed.audspec_sma_200_amean"], values[:, 200], atol=1e-5
    )
    for _ in ("measured", "cached"):
        clips, _ = extract({"2": path}, Precomputed(), cache=tmp_path / "cache", jobs=1)
        np.testing.assert_allclose(clips.loc["2"], values.mean(axis=0), atol=1e-5)


def test_any_sampling_is_averaged_or_interpolated_to_half_seconds(tmp_path):
    (tmp_path / "a.csv").write_text("Time;rhythm.pulse\n2;8\n0,5;1\n0,7;3\n1,2;\n")
    timeline = Precomputed().measure(tmp_path / "a.csv")
    steps = Precomputed().describe(timeline, timeline.windows())
    assert steps["rhythm.pulse"].tolist() == [2, 2, 4, 6, 8]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("x\n1\n", "no column time_s"),
        ("time_s,x\n", "no features"),
        ("time_s,x\n0,1\n1e12,1\n", "line 3: its time"),
        ("time_s,x\n0,1\n1,oops\n", "line 3, column x"),
        ("time_s,x\n0,1e300\n", "too large"),
    ],
)
def test_a_faulty_file_is_listed_with_its_reason(tmp_path, content, reason):
    (tmp_path / "a.csv").write_text(content)
    clips, files = extract({"a": tmp_path / "a.csv"}, Precomputed(), cache=tmp_path, jobs=1)
    assert clips.empty
    assert reason in files["error"][0]
