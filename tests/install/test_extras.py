import shlex
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from affetto import extras
from affetto.errors import SettingsError

ROOT = Path(__file__).parents[2]


def test_every_extra_and_every_class_that_needs_one_is_known():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(extras.MODULES) == set(project["optional-dependencies"]) - {"dev"}
    assert set(extras.NEEDED_BY.values()) <= set(extras.MODULES)
    files = [yaml.safe_load(path.read_text()) for path in ROOT.glob("conf/base/parameters*.yml")]
    entries = [file.get(key, {}) for file in files for key in ("feature_sets", "models")]
    assert set(extras.NEEDED_BY) <= {entry["type"] for some in entries for entry in some.values()}


def test_in_a_clone_the_command_names_the_clone_and_this_interpreter(monkeypatch):
    monkeypatch.setitem(sys.modules, "librosa", None)
    with pytest.raises(SettingsError, match="librosa is not installed") as raised:
        extras.require("librosa", extra="essentia")
    assert shlex.split(str(raised.value).splitlines()[-1]) == [
        *(sys.executable, "-m", "pip", "install"),
        *("-c", str(ROOT / "constraints.txt"), "-e", f"{ROOT}[essentia]"),
    ]


def test_an_environment_without_pip_gets_a_command_for_uv(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    assert extras.install_command(["viz"])[:5] == [
        "uv",
        "pip",
        "install",
        "--python",
        sys.executable,
    ]
