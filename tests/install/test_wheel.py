"""The wheel, built from the source archive and used where the clone cannot be imported."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PRIVATE = ["conf/local/parameters.yml", "conf/base/credentials.yml", "data/01_raw/song.mp3"]


def call(*command, cwd, status=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    for name in ("src", "conf", "notebooks"):
        shutil.copytree(ROOT / name, clone / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    for name in PRIVATE:
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text("private")
    call(sys.executable, "-m", "build", "--no-isolation", cwd=clone)
    return clone / "dist"


@pytest.fixture(scope="module")
def scripts(dist, tmp_path_factory):
    """Of a new environment that has the wheel, and borrows only its dependencies from this one."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    pip = [sys.executable, "-m", "pip", "--python", folder, "install", "--no-deps", "--no-index"]
    call(*pip, "--no-compile", *dist.glob("*.whl"), cwd=folder)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    used = call(folder / "bin/python", "-c", "import affetto; print(affetto.__file__)", cwd=folder)
    assert Path(used.strip()).is_relative_to(packages)
    return folder / "bin"


def test_the_archives_hold_the_whole_package_and_nothing_private(dist):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel, tarfile.open(*dist.glob("*.gz")) as source:
        in_wheel, in_source = wheel.namelist(), source.getnames()
    files = [path for path in (ROOT / "src/affetto").rglob("*.*") if path.suffix != ".pyc"]
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= set(in_wheel)
    assert not [name for name in in_wheel + in_source if name.endswith((*PRIVATE, ".pyc"))]


def test_init_a_stage_and_analyze_work_outside_the_clone(scripts, tmp_path):
    call(scripts / "affetto", "init", "my study", cwd=tmp_path)
    folder = tmp_path / "my study"
    for path in [*ROOT.glob("conf/base/*"), *ROOT.glob("notebooks/*.ipynb"), ROOT / ".telemetry"]:
        assert (folder / path.relative_to(ROOT)).read_bytes() == path.read_bytes()
    stage = ["--pipeline", "demo.ingestion", "--params", "corpora.demo.ingestion.demo.tracks=4"]
    call(scripts / "python", "-m", "kedro", "run", *stage, cwd=folder)
    assert (folder / "data/09_tracking/mlflow.db").is_file()
    song = folder / "data/01_raw/demo/audio/demo-001.flac"
    printed = call(
        scripts / "affetto", "analyze", song, "--format=json", "--no-cache", cwd=tmp_path
    )
    assert -1 <= json.loads(printed)["valence"] <= 1


def test_outside_a_project_kedro_points_to_init(scripts, tmp_path):
    said = call(scripts / "python", "-m", "kedro", "run", cwd=tmp_path, status=2)
    assert "affetto init FOLDER" in said


def test_a_missing_extra_is_installed_without_the_wheel(scripts, tmp_path):
    code = "from affetto.extras import install_command as c; print(*c(['encoders', 'dask']))"
    command = call(scripts / "python", "-c", code, cwd=tmp_path).split()
    assert command[:4] == [str(scripts / "python"), "-m", "pip", "install"]
    assert [word.split(">")[0] for word in command[4:]] == ["distributed", "torch", "transformers"]
