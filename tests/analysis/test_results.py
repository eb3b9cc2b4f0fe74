"""The store, the formats and the display, on results that are made up."""

import csv
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest

from affetto.analysis import formats
from affetto.analysis.result import Analysis, Curve, Failure, Segment
from affetto.analysis.store import Key, Track, analysed, open_store, store_path
from affetto.errors import DataError

ANALYSIS = Analysis(
    path="a.mp3",
    duration_s=2.0,
    valence=0.31,
    arousal=-0.42,
    valence_interval=(0.1, 0.5),
    arousal_interval=(-0.6, -0.2),
    quadrant="calm",
    gems={"amazement": 0.1, "joyful_activation": 0.4},
    cues={"tempo_bpm": 84.0, "key": "F#", "mode": "minor"},
    drivers={"valence": ["a major key", "smooth sound"], "arousal": []},
    curve=Curve([0.5, 1.0, 1.5, 2.0], [0.3, None, 0.3, 0.3], [-0.4, None, -0.4, -0.5]),
    segments=[Segment(0.0, 1.0, True, None, None, 0.0), Segment(1.0, 2.0, False, 0.3, -0.4, 0.8)],
)
NOT_TEXT = os.fsdecode(b"caf\xe9.mp3")


def track(path, **tags):
    return Track(replace(ANALYSIS, path=str(path)), **tags)


def written(write, results, **options):
    write(results, file := io.StringIO(newline=""), **options)
    return file.getvalue()


@pytest.fixture
def song(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFETTO_CACHE", str(tmp_path / "cache"))
    (path := tmp_path / NOT_TEXT).write_text("sound")
    return path


def test_a_result_holds_while_its_file_and_recipe_do(song):
    key = Key.of(song, "model")
    with open_store() as store:
        store.put(key, Track(ANALYSIS, "Title", "Artist"))
    with open_store() as store:
        assert store.get(key) == track(song, title="Title", artist="Artist")
        for change in ({"size": 1}, {"mtime_ns": 2**70}, {"recipe": "other"}):
            assert store.get(replace(key, **change)) is None
    assert [each.analysis.curve for each in analysed()] == [ANALYSIS.curve]
    song.unlink()
    assert list(analysed()) == []


def test_runs_may_share_the_store(song):
    def run(name):
        with open_store() as store:
            for number in range(200):
                store.put(Key(song.with_name(f"{name}{number}"), 1, 1, ""), Track(ANALYSIS))

    with ThreadPoolExecutor(3) as runs:
        list(runs.map(run, "abc"))
    with open_store() as store:
        assert len({each.analysis.path for each in store.tracks(curves=False)}) == 600


def test_a_damaged_store_is_named(song):
    store_path().parent.mkdir()
    store_path().write_text("not a database" * 100)
    with pytest.raises(DataError, match="delete the file"):
        list(analysed())


def test_json_keeps_everything():
    result = track(NOT_TEXT, title="曲")
    assert formats.from_record(json.loads(written(formats.write_json, [result]))) == result


def test_names_and_tags_stay_text_in_csv():
    results = [Failure("@x.mp3", "bad"), track("=1+1.mp3", title='=A1,"\n', artist="a\r=B2")]
    failed, good = csv.DictReader(io.StringIO(written(formats.write_csv, results), newline=""))
    assert (failed["path"], failed["error"], failed["valence"]) == ("./@x.mp3", "bad", "")
    assert (good["path"], good["title"], good["artist"]) == ("./=1+1.mp3", "'=A1,\"\n", r"a\r=B2")
    assert (good["arousal"], good["arousal_low"], good["key"]) == ("-0.42", "-0.6", "F#")
    assert good["valence_drivers"] == "a major key; smooth sound"


def test_parquet_holds_what_json_does(tmp_path):
    results = [Failure(NOT_TEXT, "bad"), *[track("a.mp3")] * 300, track("b.mp3", title="Late")]
    formats.write_parquet(results, tmp_path / "out.parquet")
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert len(rows) == len(results)
    assert (rows[0]["path"], rows[0]["error"]) == (r"caf\udce9.mp3", "bad")
    assert rows[-1] == json.loads(written(formats.write_json, results[-1:])) | {"error": None}


def test_a_run_of_failures_alone_still_gives_a_table(tmp_path):
    failures = [Failure("a.mp3", "bad")]
    assert written(formats.write_csv, failures) == "path,valence,arousal,error\na.mp3,,,bad\n"
    formats.write_parquet(failures, tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["error"].to_pylist() == ["bad"]


def test_a_name_cannot_steer_the_terminal():
    _, row = written(formats.write_table, [track("\x1b[2J\n曲.mp3")]).splitlines()
    expected = r"+0.31 -0.42 calm joyful activation 84 F# minor 0:02 \x1b[2J\n曲.mp3"
    assert " ".join(row.split()) == expected


def test_a_file_alone_is_explained():
    text = written(formats.write_table, [Track(ANALYSIS)], detailed=True)
    assert "+0.31 (90% interval +0.10 to +0.50): a major key; smooth sound" in text
    assert "silent" in text


def test_the_notebook_display_keeps_names_as_text_and_breaks_the_curve_at_silence():
    page = ElementTree.fromstring(replace(ANALYSIS, path="<script>&.mp3")._repr_html_())
    assert page.find("b").text == "<script>&.mp3"
    assert len(page.findall("svg/polyline")) == 4
