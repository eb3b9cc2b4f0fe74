from pathlib import Path

import pytest

from affetto import settings
from affetto.errors import SettingsError

CONF = Path(__file__).parents[2] / "conf"


def parameters(**typed):
    arguments = settings.CONFIG_LOADER_ARGS | {"default_run_env": "base", "runtime_params": typed}
    return settings.CONFIG_LOADER_CLASS(str(CONF), **arguments)["parameters"]


def test_later_sources_win():
    def folds(**typed):
        corpora = parameters(presets={"few": {"static": {"folds": 4}}}, **typed)["corpora"]
        return corpora["emotify"]["static"]["folds"], corpora["demo"]["static"]["folds"]

    assert folds() == (10, 5)
    assert folds(preset="few") == (4, 4)
    assert folds(preset="few", static={"folds": 3}) == (3, 3)


def test_every_preset_is_valid_and_changes_something():
    plain = parameters()
    for name in plain["presets"]:
        assert parameters(preset=name)["corpora"] != plain["corpora"], name


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"static": {"folds": 1}}, r"static\.folds: .*2.*got 1"),
        ({"static": {"fold": 5}}, r"static\.fold: there is no such setting"),
        ({"rwa": "x"}, "rwa: there is no such setting"),
        ({"jobs": 0}, "jobs: "),
        ({"preset": "nothing"}, "preset: there is no 'nothing'"),
        ({"corpora": {"demo": {"training": {}}}}, r"corpora\.demo\.training"),
        ({"corpora": {"release": {}}}, r"corpora\.release"),
    ],
)
def test_a_wrong_parameter_is_named(typed, message):
    with pytest.raises(SettingsError, match=message):
        parameters(**typed)
