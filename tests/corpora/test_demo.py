from pathlib import Path

import numpy as np
import pytest

from affetto.audio.decode import load, read_tags
from affetto.corpora import demo
from affetto.corpora.demo import ensure_demo
from affetto.corpora.demo.music import RATE, Section, Style, synthesise
from affetto.corpora.demo.raters import Rater
from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Demo, Ingestion
from affetto.errors import DataError

TINY = Demo(tracks=2, duration_s=6)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_it_serves_all_three_tasks_and_says_what_it_is(tmp_path):
    settings = Ingestion(reader="demo", demo=Demo(tracks=6))
    corpus = read_corpus("demo", tmp_path / "read-only", settings, store=tmp_path / "store")
    assert not (tmp_path / "read-only").exists()
    assert "synthetic" in corpus.caveat
    assert "simulated" in corpus.caveat
    assert set(corpus.tracks["group"]) == {"synthetic-01", "synthetic-02"}
    assert corpus.ratings.groupby("track")["rater"].nunique().eq(10).all()
    assert corpus.curves.groupby(["track", "rater"])["time_s"].min().eq(0).all()
    assert corpus.segments.groupby(["track", "rater"]).size().between(2, 3).all()
    ends = corpus.segments.groupby("track")["end_s"].max()
    for track in corpus.tracks.itertuples():
        seconds = len(load(Path(track.audio), rate=RATE)) / RATE
        assert 40 <= seconds <= 45
        assert seconds == pytest.approx(ends[track.track], abs=0.01)
        assert read_tags(Path(track.audio))["artist"] == track.artist


def test_it_is_made_once_per_setting_and_the_seed_decides_it(tmp_path):
    for name in "ab":
        ensure_demo(tmp_path / name, TINY)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    made = (tmp_path / "a/ratings.csv").stat().st_ino
    ensure_demo(tmp_path / "a", TINY)
    assert (tmp_path / "a/ratings.csv").stat().st_ino == made
    ensure_demo(tmp_path / "a", TINY.model_copy(update={"seed": 1}))
    sound = Path("audio/demo-001.flac")
    assert contents(tmp_path / "a")[sound] != contents(tmp_path / "b")[sound]


def test_an_interrupted_run_leaves_the_old_corpus_whole(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    ensure_demo(tmp_path / "demo", TINY)
    before = contents(tmp_path)
    monkeypatch.setattr(demo.Rater, "divide", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ensure_demo(tmp_path / "demo", Demo(tracks=3, duration_s=6))
    assert contents(tmp_path) == before


def test_a_users_folder_of_that_name_is_left_alone(tmp_path, write):
    write("demo", {"ratings.csv": "mine"})
    with pytest.raises(DataError, match="not a demo corpus"):
        ensure_demo(tmp_path / "demo", TINY)
    assert contents(tmp_path) == {Path("demo/ratings.csv"): b"mine"}


@pytest.mark.parametrize("seed", range(3))
def test_aroused_music_is_louder_and_brighter_and_pleasant_music_major(seed):
    def play(valence, arousal):
        rng = np.random.default_rng(seed)
        sound = synthesise([Section(0, 20, valence, arousal)], Style.draw(rng), rng)
        power = np.abs(np.fft.rfft(sound))[1:] ** 2
        hertz = np.fft.rfftfreq(len(sound), 1 / RATE)[1:]
        chroma = np.bincount(np.rint(12 * np.log2(hertz / 440)).astype(int) % 12, power)
        return sound.std(), np.average(hertz, weights=power), chroma

    calm, excited = play(0, -0.8), play(0, 0.8)
    assert excited[0] > 2 * calm[0]
    assert excited[1] > calm[1]
    rng = np.random.default_rng(seed)
    Style.draw(rng)
    tonic = (rng.integers(12) + 3) % 12  # Drawn first, and counted here from A.
    for valence in (-0.8, 0.8):
        chroma = np.roll(play(valence, -0.5)[2], -tonic)
        assert (chroma[4] > chroma[3]) == (valence > 0)


def test_the_panel_has_biased_late_and_careless_raters():
    rng = np.random.default_rng(0)
    panel = {rater.kind: rater for rater in (Rater.draw(number, rng) for number in range(8))}
    sections = [Section(0, 20, -0.5, -0.5), Section(20, 40, 0.5, 0.5)]
    usual = {
        kind: np.mean([rater.follow(sections, rng)["valence"] for _ in range(40)], axis=0)
        for kind, rater in panel.items()
    }
    before, after = ({kind: usual[kind][at] for kind in panel} for at in (38, -1))
    assert after["steady"] - before["steady"] > 0.6
    assert abs(after["careless"] - before["careless"]) < 0.3
    assert abs(after["biased"] + before["biased"]) > abs(after["steady"] + before["steady"]) + 0.2
    assert usual["late"][45] - before["late"] < 0.1 < usual["steady"][45] - before["steady"]
