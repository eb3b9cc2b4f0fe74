import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from affetto import analyze
from affetto.analysis.moods import WORDS, Mood, parse_mood
from affetto.analysis.playlist import travel, write_m3u
from affetto.analysis.result import QUADRANTS
from affetto.analysis.search import Hit
from affetto.analysis.store import Key, Track, open_store
from affetto.commands.search import playlist, search
from affetto.emotions import GEMS
from affetto.errors import DataError, SettingsError


def run(*arguments):
    app = typer.Typer()
    app.command()(search)
    app.command()(playlist)
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def hits(*arguments):
    return [json.loads(line) for line in run(*arguments, "--format", "json").splitlines()]


def names(*arguments):
    return [Path(hit["path"]).stem for hit in hits(*arguments)]


@pytest.fixture
def library(tmp_path, made_up, monkeypatch):
    """Five stored analyses, below the working folder."""
    monkeypatch.chdir(tmp_path)
    suite = [(5, -0.5, -0.5, True), (20, -0.5, -0.5, False), (30, None, None, True)]
    suite += [(45, -0.4, -0.5, True), (60, -0.3, -0.5, True)]
    analyses = [
        made_up(tmp_path / "pop/dance.mp3", 0.6, 0.6, joyful_activation=0.7),
        made_up(tmp_path / "pop/ballad.mp3", 0.4, -0.4, nostalgia=0.6),
        made_up(tmp_path / "old/lullaby.mp3", 0.5, -0.5, calmness=0.7),
        made_up(tmp_path / "old/dirge.mp3", -0.7, -0.6),
        made_up(tmp_path / "old/suite.mp3", 0.2, -0.2, parts=suite, nostalgia=0.55),
    ]
    with open_store() as store:
        for analysis in analyses:
            path = Path(analysis.path)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(b"sound")
            store.put(Key.of(path, "test"), Track(analysis))
    return analyses


def test_words_cover_quadrants_and_gems():
    for signs, word in QUADRANTS.items():
        assert (WORDS[word].valence > 0, WORDS[word].arousal > 0) == signs
    assert [WORDS[name].gems for name in GEMS] == list(GEMS)


@pytest.mark.parametrize("text", ["-0.5,0.25", " (-.5, +0.25) ", "\N{MINUS SIGN}0.5;0.25"])
def test_points_as_typed(text):
    assert parse_mood(text) == Mood(-0.5, 0.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [("nostalgie", "Try nostalgi"), ("7,3", "-1 to 1"), ("0,5,0,3", "neither"), ("nan,0", "happy")],
)
def test_unknown_moods(text, message):
    with pytest.raises(SettingsError, match=message):
        parse_mood(text)


def test_by_word_and_point(library):
    assert names("search", "Calm", "-n", 3) == ["lullaby", "ballad", "suite"]
    assert names("search", "nostalgic", "-n", 2) == ["ballad", "suite"]
    assert names("search", "joyful", "activation", "-n", 1) == ["dance"]
    assert names("search", "calm", "--within", "pop") == ["ballad", "dance"]
    (hit,) = hits("search", "--point", "-0.4,-0.2", "-n", 1)
    assert (Path(hit["path"]).stem, hit["score"]) == ("dirge", 0.5)


def test_likeness_counts_gems_and_leaves_out_the_example(library):
    # On the plane alone, the lullaby is nearer.
    assert names("search", "--like", "pop/ballad.mp3") == ["suite", "lullaby", "dirge", "dance"]


def test_likeness_to_a_new_file(library, tmp_path, tune, write_wav):
    new = write_wav(tmp_path / "new.wav", tune(0, 8))
    with open_store() as store:
        store.put(Key.of(shutil.copy(new, tmp_path / "twin.wav"), "test"), Track(analyze(new)))
    (hit,) = hits("search", "--like", new, "-n", 1)
    assert (Path(hit["path"]).stem, hit["score"]) == ("twin", 0)


def test_segments_are_stable_long_enough_and_one_a_track(library):
    found = hits("search", "sad", "--segments", "-n", 2, "-o", "sad.m3u")
    assert [(Path(hit["path"]).stem, hit["start_s"]) for hit in found] == [
        ("suite", 30),
        ("dirge", 0),
    ]
    assert "start-time=30.0\n#EXTVLCOPT:stop-time=45.0" in Path("sad.m3u").read_text()
    assert hits("search", "sad", "--segments", "--min-length", 3)[0]["end_s"] == 5
    with pytest.raises(DataError, match="no stable segment of 99 s"):
        run("search", "sad", "--segments", "--min-length", 99)


def test_table(library):
    assert run("search", "nostalgia", "-n", 1).split() == [
        *("nostalgia", "valence", "arousal", "length", "file"),
        *("0.60", "+0.40", "-0.40", "0:40", str(Path("pop/ballad.mp3"))),
    ]


def test_results_file_gives_the_same_from_another_folder(library, tmp_path, monkeypatch):
    expected = hits("search", "calm")
    rows = [it.to_dict() | {"path": os.path.relpath(it.path)} for it in library]
    rows += [{"path": "x.mp3", "error": "the file is empty"}, rows[0]]
    results = tmp_path / "results.jsonl"
    results.write_text("\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    monkeypatch.chdir("pop")
    monkeypatch.setenv("AFFETTO_CACHE", str(tmp_path / "empty"))
    assert hits("search", "calm", "--results", results) == expected
    with pytest.raises(DataError, match="affetto analyze FOLDER"):
        run("search", "calm")


@pytest.mark.parametrize("line", [b"path,valence", b'{"path": "a"}', b"[1]", b"3", b"\xff\xfe{"])
def test_a_file_that_is_not_results(tmp_path, line):
    (tmp_path / "results").write_bytes(line)
    with pytest.raises(DataError, match="--format json"):
        run("search", "calm", "--results", tmp_path / "results")


def test_output_cannot_replace_a_song(library):
    with pytest.raises(SettingsError, match="must end in"):
        run("search", "calm", "-o", "pop/dance.mp3")
    assert Path("pop/dance.mp3").read_bytes() == b"sound"


def test_playlist_travels(library, tmp_path):
    run("playlist", "--from", "-0.6,-0.6", "--to", "happy", "-n", 3, "-o", "lists/up.m3u")
    assert Path("lists/up.m3u").read_text().splitlines() == [
        "#EXTM3U",
        *("#EXTINF:40,dirge", str(tmp_path / "old/dirge.mp3")),
        *("#EXTINF:60,suite", str(tmp_path / "old/suite.mp3")),
        *("#EXTINF:40,dance", str(tmp_path / "pop/dance.mp3")),
    ]
    assert len(names("playlist", "--from", "sad", "--to", "happy")) == len(library)


@given(st.integers(0, 1000))
def test_playlist_is_the_best_possible_and_never_turns_back(made_up, seed):
    places = np.random.default_rng(seed).uniform(-1, 1, (7, 2))
    tracks = [made_up(number, *place) for number, place in enumerate(places)]
    found = travel(tracks, Mood(-0.5, -0.5), Mood(0.5, 0.5), count=3)
    steps = np.linspace([-0.5, -0.5], [0.5, 0.5], 3)
    least = min(((np.array(it) - steps) ** 2).sum() for it in itertools.permutations(places, 3))
    assert sum(hit.score**2 for hit in found) == pytest.approx(least)
    assert (np.diff([hit.valence + hit.arousal for hit in found]) > 0).all()


def test_names_stay_text_in_m3u(tmp_path):
    files = ["a\nother.mp3", "#EXTINF.mp3", "http:x.mp3", "Песня é.mp3", "caf\udce9.mp3"]
    write_m3u([Hit(name, 0, 9, 0, 0, 0) for name in files], tmp_path / "odd.m3u")
    lines = (tmp_path / "odd.m3u").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 1 + 2 * len(files)
    assert lines[2::2] == [
        Path.cwd().as_uri() + "/a%0Aother.mp3",
        *(str(Path.cwd() / name) for name in files[1:4]),
        Path.cwd().as_uri() + "/caf%E9.mp3",
    ]


def test_commands_import_nothing_heavy():
    code = "import sys, affetto.commands.search, affetto.commands.corpus; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "av", "pydantic"}.intersection(loaded)
