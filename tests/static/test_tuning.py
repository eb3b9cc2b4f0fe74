import pytest
from optuna.distributions import FloatDistribution

from affetto.errors import SettingsError
from affetto.models.tuning import grid, trial_table, tune

SPACE = {"x": FloatDistribution(0.01, 100, log=True)}


def search(folder, calls, stop_at=None):
    def objective(trial):
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        calls.append(trial.params["x"])
        return abs(trial.params["x"] - 3)

    return tune(objective, SPACE, name="x", folder=folder, trials=10, seed=4, first=[{"x": 1.0}])


def test_an_interrupted_study_resumes_and_ends_the_same(tmp_path):
    in_one_go, in_two = [], []
    expected = search(None, in_one_go)
    with pytest.raises(KeyboardInterrupt):
        search(tmp_path, in_two, stop_at=7)
    resumed = search(tmp_path, in_two)
    assert in_two == in_one_go
    assert trial_table(resumed).equals(trial_table(expected))
    search(tmp_path, in_two)
    assert len(in_two) == 10


def test_a_grid_is_evenly_spaced_and_limited():
    assert [point["x"] for point in grid(SPACE, points=3)] == pytest.approx([0.01, 1, 100])
    with pytest.raises(SettingsError, match="limit"):
        grid(dict.fromkeys("abcd", SPACE["x"]), points=10)
