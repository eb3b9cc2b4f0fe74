"""Every function, setting and link that docs/papers.md names exists."""

import functools
import operator
import pkgutil
import re
from pathlib import Path

import pytest
import typer

from affetto import settings
from affetto.cli import app
from affetto.options import parse
from affetto.pipelines.configuration import SECTIONS
from affetto.survey.study import Continuous, Study

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")
ROWS = [line.split("|")[1:-1] for line in PAGE.splitlines() if line.count("|") == 7]
METHODS = [row for row in ROWS if row[0].strip() not in ("where", "---")]


def named(column):
    return sorted({name for row in METHODS for name in re.findall("`(.+?)`", row[column])})


@pytest.fixture(scope="module")
def parameters():
    arguments = settings.CONFIG_LOADER_ARGS | {"default_run_env": "base"}
    return settings.CONFIG_LOADER_CLASS(str(ROOT / "conf"), **arguments)["parameters"]


def test_every_method_names_a_function_that_exists():
    assert len(METHODS) > 100
    assert all("`affetto." in row[2] for row in METHODS)
    for path in named(2):
        assert pkgutil.resolve_name(path), path


def check_study(keys, value):
    if value:
        study = {"title": "A", "consent": "B", "music": "C", keys[0]: {"kind": value}}
        assert parse(Study, study, key="").task.kind == value
    else:
        assert keys[-1] in (Continuous if keys[:-1] == ["task"] else Study).model_fields


def check_parameter(parameters, keys, value):
    sections = parameters["corpora"]["emotify"]
    functools.reduce(operator.getitem, keys, parameters | sections)
    entries = {"preset": "presets", "features": "feature_sets", "model": "models"}
    if kind := value and entries.get(keys[-1].removeprefix("emotion_")):
        assert set(value.split("+")) <= set(parameters[kind])
    elif value:
        section, key = keys
        parse(SECTIONS[section], sections[section] | {key: value}, key=section)


@pytest.mark.parametrize("setting", named(3))
def test_the_setting_exists(parameters, setting):
    key, _, value = setting.partition("=")
    if key.startswith("--"):
        options = typer.main.get_command(app).commands["corpus"].params
        assert any(key in option.opts for option in options)
    elif key.startswith("study."):
        check_study(key.split(".")[1:], value)
    else:
        check_parameter(parameters, key.split("."), value)


def test_every_link_leads_to_a_heading():
    for page, anchor in re.findall(r"\]\(([\w.-]+)#?(.*?)\)", PAGE):
        headings = re.findall("(?m)^#+ (.*)", (ROOT / "docs" / page).read_text(encoding="utf-8"))
        anchors = [re.sub(r"[^\w -]", "", name).lower().replace(" ", "-") for name in headings]
        assert not anchor or anchor in anchors, (page, anchor)
