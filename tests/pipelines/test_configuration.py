import shutil
from pathlib import Path

import click
import pytest

from affetto import settings
from affetto.errors import SettingsError
from affetto.pipelines.command_line import run_command
from affetto.pipelines.configuration import SECTIONS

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
        (
            {"corpora": {"dmeo": {"static": {"folds": 3}}}},
            r"corpora\.dmeo: there is no such corpus",
        ),
        ({"static": {"protocols": {"cleaned": True}}}, "a list where"),
        ({"corpora": {"release": {}}}, r"corpora\.release"),
    ],
)
def test_a_wrong_parameter_is_named(typed, message):
    with pytest.raises(SettingsError, match=message):
        parameters(**typed)


@pytest.fixture
def local(tmp_path):
    """The parameters, with this content in conf/local/parameters.yml."""
    shutil.copytree(CONF / "base", tmp_path / "base")
    (tmp_path / "local").mkdir()

    def read(text, encoding="utf-8"):
        (tmp_path / "local" / "parameters.yml").write_bytes(text.encode(encoding))
        loader = settings.CONFIG_LOADER_CLASS(str(tmp_path), **settings.CONFIG_LOADER_ARGS)
        return loader["parameters"]

    return read


def test_names_and_values_stay_as_typed_in_a_file_from_windows(local):
    text = (
        "raw: C:\\new\\007\nseed:\xa0010\ncorpora:\n  2024:\n  007:\n    ingestion: {folder: no}\n"
    )
    found = local(text.replace("\n", "\r\n"), "utf-16")
    assert (found["raw"], found["seed"]) == ("C:\\new\\007", 10)
    assert list(found["corpora"])[-2:] == ["2024", "007"]
    assert found["corpora"]["007"]["ingestion"]["folder"] == "no"


@pytest.mark.parametrize("text", ["", "static:\ncorpora:\n  vgmidi:\n  demo:\n    ingestion:\n"])
def test_an_empty_file_or_heading_changes_nothing(local, text):
    assert local(text) == parameters()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("static:\n\tfolds: 3", r"parameters\.yml.*line 2.*spaces, not tabs"),
        ("seed: 1\nseed: 2", r"parameters\.yml.*line 2: seed is set twice"),
        ('raw: "C:\\Users"', "line 1.*single quotes"),
        ("seed=1", "must hold lines of the form"),
        ("corpora: [study]", "corpora: lines of the form"),
        ("static: {fold: 3}", r"^static\.fold: there is no such setting"),
        ("raw: ${HOME}/data", "'HOME' not found"),
    ],
)
def test_a_faulty_file_is_named_with_the_cause(local, text, message):
    with pytest.raises(SettingsError, match=message):
        local(text)


def typed(*options):
    arguments = [part for option in options for part in ("--params", option)]
    return run_command().make_context("run", arguments).params["params"]


def test_params_may_be_repeated_and_hold_lists_and_any_path():
    assert typed() == {}
    assert typed(
        "static.compare_models=[linear, svr], seed=1", "raw=D:\\a, b #2,static.folds=3"
    ) == {
        "static": {"compare_models": ["linear", "svr"], "folds": 3},
        "seed": 1,
        "raw": "D:\\a, b #2",
    }
    with pytest.raises(click.BadParameter, match="'seed:1' is not of the form name=value"):
        typed("seed:1")


def test_a_list_needs_no_brackets():
    given = parameters(**typed("static.targets=valence,static.compare_models=linear,svr"))
    static = SECTIONS["static"].model_validate(given["corpora"]["demo"]["static"])
    assert (static.targets, static.compare_models) == (["valence"], ["linear", "svr"])
