import os
from pathlib import Path

import pytest

from affetto.analysis.finding import find_audio
from affetto.analysis.result import Failure


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [
        "m/b.MP3",
        "m/a.txt",
        "m/._b.MP3",
        "m/z.mp3/c.Flac",
        "outside/d.ogg",
        "none/e.txt",
    ]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def found(*names):
    return [
        each if isinstance(each, Failure) else str(each) for each in find_audio(map(Path, names))
    ]


def test_folders_are_searched_and_named_files_are_taken_as_they_are():
    assert found("m", "none/e.txt") == ["none/e.txt", "m/b.MP3", "m/z.mp3/c.Flac"]


def test_links_are_followed_but_not_in_circles():
    for link, target in {
        "m/a": "z.mp3",
        "m/z.mp3/up": "..",
        "m/o": "../outside",
        "m/s": "s",
    }.items():
        Path(link).symlink_to(target)
    assert found("m") == ["m/b.MP3", "m/z.mp3/c.Flac", "m/o/d.ogg"]


def test_a_file_that_is_named_twice_comes_once():
    assert found("m/z.mp3", "m", "m/b.MP3", "none/../m/b.MP3", "m") == ["m/b.MP3", "m/z.mp3/c.Flac"]


def test_a_folder_without_audio_is_reported():
    assert found("none") == [Failure("none", "the folder holds no audio or video files")]


def test_an_unreadable_folder_costs_only_itself(monkeypatch):
    real = os.scandir

    def scandir(folder):  # Permissions would not stop the tests where they run as root.
        if folder.name == "z.mp3":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        refused = Failure("m/z.mp3", "the folder cannot be read: Permission denied")
        assert found("m", "outside") == ["m/b.MP3", refused, "outside/d.ogg"]
