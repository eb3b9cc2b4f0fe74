import hashlib
from collections import Counter
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from affetto.audio.decode import load, read_tags
from affetto.commands.corpus import corpus
from affetto.corpora.building import build
from affetto.corpora.building.build import build_corpus
from affetto.corpora.building.excerpts import place_excerpt, write_excerpt
from affetto.corpora.building.selection import Rules, choose, rank
from affetto.corpora.building.songs import Song, describe_songs
from affetto.corpora.readers import open_format
from affetto.corpora.settings import Ingestion
from affetto.errors import AudioError, DataError, SettingsError
from affetto.features.timeline import Timeline

METADATA = """File;Artist;Genre;Number of listens
a.wav;Ann;Rock;90
copy;Best Of;Pop;85
b.wav;ann;rock;80
c.wav;=Cy;Rock;70
d;Di;Rock;60
short.wav;Ed;Pop;99
long.wav;Ed;Pop;98
broken.mp3;Ed;Pop;97
talk.wav;Flo;Spoken;96
"""


def run(*arguments):
    app = typer.Typer()
    app.command()(corpus)
    done = CliRunner().invoke(app, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {it.relative_to(folder): hashlib.sha256(it.read_bytes()).digest() for it in files}


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def music(tmp_path_factory, tune, write_wav):
    folder = tmp_path_factory.mktemp("music")
    lengths = {"a": 12, "b": 12, "c": 12, "deep/d": 12, "short": 2, "long": 21, "talk": 12}
    for seed, (name, seconds) in enumerate(lengths.items()):
        write_wav(folder / f"{name}.wav", tune(seed, seconds))
    write_wav(folder / "copy.wav", 0.5 * tune(0, 12)[9000:])
    (folder / "broken.mp3").write_text("no sound")
    with av.open(str(folder / "tagged.flac"), "w") as output:
        output.metadata.update(artist="Gus", title="Secret", genre="Jazz; Pop")
        stream = output.add_stream("flac", rate=16000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tune(20, 12)[None], "flt", "mono")
        frame.sample_rate = 16000
        output.mux([*stream.encode(frame), *stream.encode(None)])
    (folder / "songs.csv").write_text(METADATA)
    return folder


def test_from_a_folder_to_a_corpus_that_ingestion_reads(music, tmp_path):
    before, study = digests(music), tmp_path / "study"
    run(
        *(music, study, "--metadata", music / "songs.csv", "--rank-by", "Number of listens"),
        *("--size", 3, "--balance-genres", "--genre", "rock", "--genre", "POP"),
        *("--per-artist", 1, "--max-length", 20, "--excerpt", 4),
    )
    assert dict(table(study / "selection.csv")[["file", "outcome"]].to_numpy()) == {
        **dict.fromkeys(["a.wav", "c.wav", "tagged.flac"], "chosen"),
        **{"copy.wav": "duplicate", "b.wav": "artist's limit", "deep/d.wav": "not needed"},
        **{"short.wav": "too short", "long.wav": "too long", "talk.wav": "other genre"},
        "broken.mp3": "unusable",
    }
    tracks = table(study / "tracks.csv")
    assert sorted(tracks["artist"] + " " + tracks["genre"]) == ["'=Cy Rock", "Ann Rock", "Gus Pop"]
    for row in tracks.itertuples():
        excerpt = study / "audio" / f"{row.track}.flac"
        sound, start = load(excerpt, rate=16000), round(16000 * float(row.start_s))
        source = load(music / row.source, rate=16000)[start : start + 4 * 16000]
        assert np.corrcoef(sound, source)[0, 1] > 0.99
        assert sound.std() == pytest.approx(source.std(), rel=0.02)
        assert read_tags(excerpt) == {}
    assert digests(music) == before
    (study / "ratings.csv").write_text("track,valence\n001,1\n002,9\n003,5\n")
    read = open_format.read("study", study, Ingestion()).tracks
    assert [Path(audio).name for audio in read["audio"]] == ["001.flac", "002.flac", "003.flac"]


def test_the_seed_decides_everything(music, tmp_path):
    for name, seed in [("one", 1), ("again", 1), ("other", 2)]:
        run(music, tmp_path / name, "--size", 3, "--excerpt", 3, "--seed", seed)
    assert digests(tmp_path / "one") == digests(tmp_path / "again")
    one, other = (table(tmp_path / name / "tracks.csv") for name in ("one", "other"))
    assert set(one["start_s"]) != set(other["start_s"])


def test_a_corpus_is_written_whole_and_never_replaced(music, tmp_path, monkeypatch):
    study = tmp_path / "out" / "study"
    study.mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(build, "inert", lambda cell: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(music, study, "--excerpt", 15)
    assert list(study.parent.rglob("*")) == [study]
    assert "Only 1 of the 5" in run(music, study, "--excerpt", 15, "--size", 5)
    before = digests(study)
    with pytest.raises(DataError, match="exists already"):
        run(music, study, "--excerpt", 3)
    assert digests(study) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "no song is left to choose: too short 9, unusable 1"),
        (["--balance-genres"], "needs --size"),
        (["--rank-by", "listens"], "needs --metadata"),
        (["--genre", "pop", "--genre", "jaz"], "'jaz'; the commonest are: jazz, pop"),
        (["--max-length", 30], "less than"),
    ],
)
def test_what_cannot_be_built(music, tmp_path, options, message):
    with pytest.raises((DataError, SettingsError), match=message):
        run(music, tmp_path / "study", *options)
    assert not (tmp_path / "study").exists()


def test_varied_songs_come_first(music, tmp_path, made_up):
    def predict(files):
        for file in reversed(files):
            swing = 0.3 if file.stem == "b" else 0.1
            parts = [(5, swing, 0.9, True), (7, None, None, True), (12, -swing, 0.9, True)]
            yield file, made_up(file, 0, 0, parts=parts).curve

    songs = [Song(music / name, name) for name in ("a.wav", "b.wav", "c.wav")]
    rules = Rules(size=1, excerpt=0)
    build_corpus(songs, tmp_path / "study", rules, cache=tmp_path, jobs=1, predict=predict)
    (row,) = table(tmp_path / "study" / "tracks.csv").itertuples()
    assert (row.source, row.end_s, row.variation) == ("b.wav", "12.0", "0.3")


def test_the_shipped_model_prefers_a_song_that_changes(tmp_path, tune, write_wav):
    time = np.arange(20 * 16000) / 16000
    chord = sum(0.02 * np.sin(2 * np.pi * hertz * time) for hertz in (110, 131, 165))
    write_wav(tmp_path / "music" / "steady.wav", tune(1, 40))
    write_wav(tmp_path / "music" / "changing.wav", np.r_[tune(2, 20), chord])
    run(tmp_path / "music", tmp_path / "study", "--excerpt", 0, "--prefer-varied")
    variation = table(tmp_path / "study" / "tracks.csv").set_index("source")["variation"]
    assert float(variation["changing.wav"]) > 1.5 * float(variation["steady.wav"])


def test_only_the_songs_in_reach_are_decoded(tmp_path, tune, write_wav):
    files = [write_wav(tmp_path / f"{seed}.wav", tune(seed, 2)) for seed in range(40)]
    songs = [Song(file, file.name) for file in files]
    build_corpus(songs, tmp_path / "study", Rules(size=2, excerpt=1), cache=tmp_path, jobs=1)
    assert 2 <= len(list(tmp_path.rglob("*.npz"))) < 30


@given(
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from("xyz")), min_size=1), st.integers(1, 20)
)
def test_selection_keeps_its_limits(described, size):
    songs = [
        Song(Path(), str(at), artist=f"{genre}{artist}", genres=(genre,), merit=at)
        for at, (artist, genre) in enumerate(described)
    ]
    rules = Rules(size=size, per_artist=2, balance_genres=True)
    chosen, _ = choose(rank(songs, {}, seed=0), rules, {})
    by_artist = {song.artist: [it for it in songs if it.artist == song.artist] for song in songs}
    best = [song for own in by_artist.values() for song in own[-2:]]
    assert len(chosen) == min(size, len(best))
    assert all(song in best for song in chosen)
    counts, offered = (Counter(song.genres for song in each) for each in (chosen, best))
    assert all(counts[it] >= min(offered[it], max(counts.values()) - 1) for it in offered)


def test_songs_without_an_artist_are_not_capped():
    songs = [Song(Path(), str(at), artist) for at, artist in enumerate(["", "Unknown Artist"] * 2)]
    assert choose(songs, Rules(per_artist=1), {})[0] == songs


def merits(tmp_path, rows):
    (tmp_path / "songs.csv").write_text("file,plays\n" + rows)
    files = [tmp_path / name for name in ("rock/1.mp3", "pop/1.mp3", "007.mp3", "pop/Só.MP3")]
    songs = describe_songs(files, tmp_path, metadata=tmp_path / "songs.csv", rank_by="plays")
    return [song.merit for song in songs]


def test_metadata_finds_files_as_people_name_them(tmp_path, caplog):
    rows = "C:\\Music\\rock\\1.mp3,1\npop/1,2\n7,3\nsó,4\njazz/1.mp3,5\n"
    assert merits(tmp_path, rows) == [1, 2, 3, 4]
    assert "'jazz/1.mp3' on line 6" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.mp3,1\n", "line 2, column file: 2 files are called"),
        ("7,1\n007.mp3,2\n", "line 3, column file: an earlier row"),
        ("7,many\n", "line 2, column plays"),
        ("8,1\n", "no row names a file"),
    ],
)
def test_metadata_in_doubt(tmp_path, rows, message):
    with pytest.raises(DataError, match=message):
        merits(tmp_path, rows)


def test_excerpts_spread_over_the_sound_and_avoid_silence():
    timeline = Timeline({}, np.repeat([0.0, 1, 0], [20, 60, 41]), 60.2)
    starts = [place_excerpt(timeline, 10, draw)[0] for draw in np.arange(0, 1, 0.01)]
    assert (min(starts), max(starts), len(set(starts))) == (9.5, 30.5, 43)


def test_excerpts_keep_stereo_and_clip_no_wrap(tmp_path, write_wav):
    square = np.sign(np.sin(2 * np.pi * 50 * (np.arange(48000) + 0.5) / 16000))
    source = write_wav(tmp_path / "loud.wav", np.column_stack([square, 0 * square]))
    write_excerpt(source, tmp_path / "cut.flac", 1, 2)
    with av.open(str(tmp_path / "cut.flac")) as file:
        samples = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)]).reshape(-1, 2)
    assert samples.shape == (44100, 2)
    assert not samples[:, 1].any()
    assert samples[0, 0] == samples[-1, 0] == 0
    # Resampling overshoots full scale, which must not turn into the opposite sign.
    assert np.abs(np.diff(samples[:, 0].astype(int))).max() < 32768
    with pytest.raises(AudioError, match="before its excerpt"):
        write_excerpt(source, tmp_path / "late.flac", 2, 9)
