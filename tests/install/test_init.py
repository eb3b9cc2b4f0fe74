import shutil
from pathlib import Path

import pytest

from affetto import project
from affetto.errors import SettingsError

ROOT = Path(__file__).parents[2]
STATIC = "conf/base/parameters_static.yml"


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def folder(tmp_path):
    project.write_project(tmp_path / "mine")
    return tmp_path / "mine"


@pytest.fixture
def upgrade(folder, tmp_path, monkeypatch):
    """Affetto as of a later version, which changes a file, drops one and adds one."""
    later = tmp_path / "later"
    shutil.copytree(ROOT / "conf", later / "conf")
    (later / STATIC).write_text("static: {}\n")
    (later / "conf/base/catalog_release.yml").rename(later / "conf/base/catalog_new.yml")
    monkeypatch.setattr(project, "checkout", lambda: later)
    return later


def test_a_project_holds_the_clones_configuration_and_is_written_once(folder):
    assert contents(folder / "conf/base") == contents(ROOT / "conf/base")
    assert list(contents(folder / "conf/local")) == [".gitkeep"]
    assert project.write_project(folder) == []
    project.check_current(folder)


def test_a_users_files_are_kept_and_a_lost_one_is_restored(folder):
    for name in (STATIC, ".gitignore", "conf/local/parameters.yml", "conf/base/catalog_my.yml"):
        (folder / name).write_text("# mine\n")
    before = contents(folder)
    (folder / "conf/base/catalog.yml").unlink()
    assert project.write_project(folder) == ["conf/base/catalog.yml"]
    assert contents(folder) == before


def test_after_an_upgrade_a_run_asks_for_init_which_updates(folder, upgrade):
    (folder / "conf/local/parameters.yml").write_text("seed: 1\n")
    untouched = folder / STATIC
    untouched.write_bytes(untouched.read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(SettingsError, match=f"affetto init {folder}"):
        project.check_current(folder)
    project.write_project(folder)
    project.check_current(folder)
    assert contents(folder / "conf/base") == contents(upgrade / "conf/base")
    assert (folder / "conf/local/parameters.yml").read_text() == "seed: 1\n"


@pytest.mark.parametrize(
    "name", [STATIC, "conf/base/catalog_release.yml", "conf/base/catalog_new.yml"]
)
def test_an_upgrade_that_would_lose_an_edit_writes_nothing(folder, upgrade, name):
    (folder / name).write_text("# mine\n")
    before = contents(folder)
    with pytest.raises(SettingsError, match=name):
        project.write_project(folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pyproject.toml", '[project]\nname = "other"\n', "belongs to another project"),
        ("pyproject.toml", "[", "cannot be read"),
        ("conf/base/catalog.yml", "cars: {}\n", "changes of yours"),
        ("conf/.affetto.json", "[]", "damaged"),
        ("src/affetto/__init__.py", "", "a clone"),
    ],
)
def test_a_folder_that_is_in_use_is_left_as_it_is(tmp_path, name, text, message):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text)
    with pytest.raises(SettingsError, match=message):
        project.write_project(tmp_path)
    assert contents(tmp_path) == {name: text.encode()}


@pytest.mark.parametrize("name", ["study [2024]", "why?", "my%20study"])
def test_a_path_that_kedro_or_mlflow_would_misread_is_refused(tmp_path, name):
    with pytest.raises(SettingsError, match="misread"):
        project.write_project(tmp_path / name)
    assert not list(tmp_path.iterdir())
