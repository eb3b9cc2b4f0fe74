import csv
import io
import sqlite3
import zipfile

import av
import numpy as np
import pytest

from affetto.audio import decode
from affetto.errors import DataError, SettingsError
from affetto.survey import app, export, music
from affetto.survey.store import MIGRATIONS, Store


@pytest.fixture(scope="module")
def site(serve):
    return serve("game")


def test_the_owners_pages_need_the_secret(site):
    person = site.join()
    one = f"participants/{person.page['rater']}"
    calls = [("GET", "overview"), ("GET", "export"), ("POST", f"{one}/reject"), ("DELETE", one)]
    for method, path in calls:
        assert site.http.request(method, f"/api/owner/{path}").status_code == 401
        assert person.call(method, f"/api/owner/{path}").status_code == 401
    assert person.reload()["name"] == "intake"


def test_a_short_secret_is_refused(site, monkeypatch):
    monkeypatch.setenv(app.SECRET_VARIABLE, "short")
    with pytest.raises(SettingsError, match="16 or more"):
        app.owner_secret(site.survey)


def test_one_participant_cannot_answer_for_another(site):
    one, other = site.join(), site.join()
    theirs = f"/api/answers/{other.page['key']}"
    assert one.call("POST", theirs, {"values": {"mood": 1}}).status_code == 409
    assert other.reload()["name"] == "intake"
    assert site.http.get("/api/page").status_code == 401
    assert site.join(consent=False).response.status_code == 422


def test_a_worker_id_alone_does_not_open_a_workers_pages(serve):
    site = serve("game", crowd={"platform": "mturk"})
    worker = site.join(worker="W1", session="A1").until("game")
    for session in ("", "A2"):
        assert site.join(worker="w1", session=session).response.status_code == 409
    assert site.join(worker="W1", session="A1").page == worker.page
    site.decide(worker, "unlock")
    assert site.join(worker="W1", session="A2").page == worker.page


def test_only_the_pages_and_a_participants_audio_are_served(site):
    person = site.join().until("game")
    part = site.http.get(person.page["audio"], headers={"Range": "bytes=0-9"})
    assert (part.status_code, part.headers["content-type"]) == (206, "audio/mpeg")
    assert "default-src 'self'" in site.http.get("/").headers["content-security-policy"]
    for path in (
        "study.yml",
        "%2e%2e/app.py",
        "audio/demo-01",
        "audio/..%2f..%2fstudy.yml",
        "docs",
    ):
        assert site.http.get(f"/{path}").status_code == 404


def tagged(path, codec, seconds=3):
    tone = np.sin(2 * np.pi * 440 * np.arange(48_000 * seconds) / 48_000)
    sound = np.stack([0.5 * tone, 0 * tone]).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(sound, "fltp", "stereo")
    frame.sample_rate = 48_000
    with av.open(str(path), "w", options={"write_id3v1": "1"} if codec == "mp3" else {}) as file:
        file.metadata.update(title="Giveaway", artist="Giveaway")
        stream = file.add_stream(codec, rate=48_000, layout="stereo")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("suffix", "codec", "copies"),
    [("mp3", "mp3", 1), ("mp3", "mp3", 2), ("flac", "flac", 1), ("opus", "libopus", 1)],
)
def test_the_audio_served_is_the_same_sound_without_tags(tmp_path, suffix, codec, copies):
    source = tagged(tmp_path / f"song.{suffix}", codec)
    source.write_bytes(source.read_bytes() * copies)
    assert decode.read_tags(source)["title"] == "Giveaway"
    clip = music.prepare({"song": source}, tmp_path / "cache")["song"]
    assert b"Giveaway" not in clip.path.read_bytes()
    assert clip.duration_s == pytest.approx(3 * copies, abs=0.15)
    with av.open(str(clip.path)) as served:
        left, right = np.hstack([frame.to_ndarray() for frame in served.decode(audio=0)]).std(
            axis=1
        )
    assert (left, right) == pytest.approx((0.5 / np.sqrt(2), 0), abs=0.03)


def test_whole_songs_are_heard_only_after_the_rating(serve, tmp_path):
    for number in range(1, 13):
        (tmp_path / f"demo-{number:02}.mp3").symlink_to(tmp_path / "long.mp3")
    tagged(tmp_path / "long.mp3", "mp3", seconds=8)
    site = serve({"kind": "game", "whole_songs": str(tmp_path)})
    person = site.join().until("game")
    address, track = person.page["audio"], person.track
    assert site.http.get(address).content == site.survey.clips[track].path.read_bytes()
    person.answer()
    assert site.http.get(address).content == site.survey.whole_songs[track].path.read_bytes()


def test_text_stays_text_in_the_export_and_workers_stay_unnamed(serve):
    site = serve("game", crowd={"platform": "mturk"})
    worker = site.join(worker="WORKER77").answer({"mother_tongue": "@SUM(1)"}).until("game")
    worker.answer({"label": '\t=1+1,"x"\r\nnext\0\ud83d é'})
    with zipfile.ZipFile(io.BytesIO(site.owner("export").content)) as zipped:
        files = {name: zipped.read(name).decode() for name in zipped.namelist()}
    (row,) = csv.DictReader(io.StringIO(files["study_survey/ratings.csv"]))
    assert (row["label"], row["mother_tongue"]) == ('\'=1+1,"x" next é', "'@SUM(1)")
    assert "WORKER77" not in "".join(files.values())


def test_deleting_a_participant_leaves_no_trace_on_disk(serve):
    site = serve("game", raters=1, crowd={"platform": "mturk"})
    gone = site.join(worker="WORKER77").answer({"country": "Atlantis"}).until("end")
    friend = site.join(worker="W2", invitation=gone.page["results"]["invitation"]).until("game")

    def stored():
        return b"".join(path.read_bytes() for path in site.path.parent.glob("*/answers.sqlite*"))

    assert b"Atlantis" in stored()
    assert gone.call("DELETE", "/api/me").is_success
    for word in ("Atlantis", "WORKER77", gone.page["rater"]):
        assert word.encode() not in stored()
    assert gone.call("GET", "/api/page").status_code == 401
    assert site.sql("SELECT sum(taken) FROM tracks") == [(1,)]
    assert friend.answer().page["countdown"] == 9


def test_sizes_and_rates_are_limited(serve):
    site = serve("game", limits={"participants": 2, "joins_per_hour": 3, "requests_per_minute": 4})
    people = [site.join() for _ in range(4)]
    assert [person.response.status_code for person in people] == [200, 200, 403, 429]
    assert [people[0].call("GET", "/api/page").status_code for _ in range(5)] == [200] * 4 + [429]
    assert people[1].post({"country": "x" * 600_000}).status_code == 413
    assert people[1].post().is_success
    refusals = [site.http.get("/api/page").status_code for _ in range(app.REFUSALS_PER_MINUTE + 1)]
    assert refusals[-2:] == [401, 429]


def test_an_export_replaces_only_an_earlier_export(serve, tmp_path):
    site = serve("scales")
    with pytest.raises(DataError, match="no ratings"):
        export.export(site.survey, tmp_path / "out")
    person = site.join().until("scales").answer()
    export.export(site.survey, tmp_path / "out")
    person.answer()
    export.export(site.survey, tmp_path / "out")
    assert len([*(tmp_path / "out" / "audio").iterdir()]) == 2
    (tmp_path / "out" / "notes.txt").write_text("mine")
    for folder in (tmp_path / "out", tmp_path, site.path.parent / "music", site.path):
        with pytest.raises(DataError, match="name another folder"):
            export.export(site.survey, folder)
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


def test_migrations_keep_the_data_and_apply_whole_or_not_at_all(tmp_path):
    path, added = tmp_path / "answers.sqlite", "ALTER TABLE facts ADD COLUMN note TEXT"
    with Store(path).writing() as db:
        db.execute("INSERT INTO facts VALUES ('a', 'b')")
    with pytest.raises(DataError, match="cannot be used"):
        Store(path, migrations=[*MIGRATIONS, f"{added}; NONSENSE"])
    Store(path, migrations=[*MIGRATIONS, added])
    assert sqlite3.connect(path).execute("SELECT * FROM facts").fetchall() == [("a", "b", None)]
    with pytest.raises(DataError, match="newer Affetto"):
        Store(path)
