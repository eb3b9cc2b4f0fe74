import hashlib
import io
import socket
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from affetto.corpora import download
from affetto.corpora.download import ensure_downloaded
from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Download, Ingestion
from affetto.errors import DataError


@pytest.fixture
def server(monkeypatch):
    """A loopback server. `offer` publishes a file, and `asked` lists the requests."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path[1:])
            content = files.get(self.path[1:])
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *arguments):
            pass

    def offer(name, content, *provides, sha256=None):
        files[name] = content
        url = f"http://127.0.0.1:{httpd.server_port}/{name}"
        return Download(url=url, provides=provides, sha256=sha256)

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.offer, httpd.asked = offer, []
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(members, links=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for name in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, ".."
            archive.addfile(member)
    return content.getvalue()


def listing(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


def test_a_missing_corpus_is_fetched_once_and_read(tmp_path, server):
    audio = zipped({"audio/a.wav": b"sound"})
    settings = Ingestion(
        downloads=[
            server.offer("audio.zip", audio, "audio", sha256=hashlib.sha256(audio).hexdigest()),
            server.offer("r.csv", b"track,valence\na,1\nb,9\n", "ratings.csv"),
        ]
    )
    for _ in range(2):
        assert read_corpus("c", tmp_path, settings).tracks["audio"].count() == 1
    assert server.asked == ["audio.zip", "r.csv"]
    assert listing(tmp_path) == ["c/audio/a.wav", "c/ratings.csv"]


def test_flat_and_nested_archives_land_where_the_readers_look(tmp_path, server):
    nested = zipped({"Set1.zip": zipped({"Set1/001.mp3": b"x"}), "m.csv": b"x", "more.txt": b"x"})
    downloads = [
        server.offer("flat.tar.gz", tarred({"songs.csv": b"x"}, links=["up"]), "annotations"),
        server.offer("?zip=", nested, "Set1", "m.csv"),
    ]
    ensure_downloaded(tmp_path / "c", downloads, spare=None)
    assert listing(tmp_path / "c") == ["Set1/001.mp3", "annotations/songs.csv", "m.csv"]
    assert not (tmp_path / "c/annotations/up").is_symlink()


def test_annotations_without_audio_cause_no_download(tmp_path, server, write):
    write("c", {"ratings.csv": "track,valence\na,1\nb,9\n"})
    downloads = [server.offer("a.zip", b"x", "audio"), server.offer("r.csv", b"x", "ratings.csv")]
    assert len(read_corpus("c", tmp_path, Ingestion(downloads=downloads)).ratings) == 2
    assert server.asked == []


def test_a_mistyped_raw_folder_causes_no_download(tmp_path, server):
    with pytest.raises(DataError, match="typo does not exist"):
        ensure_downloaded(tmp_path / "typo/c", [server.offer("r", b"x", "r.csv")], spare=None)
    assert server.asked == []


def test_a_broken_download_goes_on_from_the_file_that_failed(tmp_path, server):
    audio = server.offer("a.zip", zipped({"a.wav": b"x"}), "audio")
    with pytest.raises(DataError, match="404"):
        ensure_downloaded(tmp_path / "c", [audio, server.offer("r", None, "r.csv")], spare=None)
    ensure_downloaded(tmp_path / "c", [audio, server.offer("r", b"x", "r.csv")], spare=None)
    assert server.asked == ["a.zip", "r", "r"]


@pytest.mark.parametrize(
    ("content", "sha256", "message"),
    [
        (zipped({"a": b"x"}), "0" * 64, "does not match"),
        (b"<html>Please sign in</html>", None, "not a zip or tar"),
        (tarred({"../../../escaped": b"x"}), None, "outside the destination"),
        (zipped({"a": bytes(2000)}), None, "there is room for"),
    ],
    ids=["checksum", "page", "path", "size"],
)
def test_a_bad_archive_leaves_nothing(tmp_path, server, monkeypatch, content, sha256, message):
    monkeypatch.setattr(download, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match=message):
        ensure_downloaded(
            tmp_path / "c", [server.offer("a", content, "audio", sha256=sha256)], spare=None
        )
    assert listing(tmp_path) == []


def test_a_zip_cannot_write_outside_the_corpus(tmp_path, server):
    archive = server.offer("a", zipped({"../../../escaped": b"x"}), "audio")
    ensure_downloaded(tmp_path / "c", [archive], spare=None)
    assert listing(tmp_path) == ["c/audio/escaped"]


def test_a_read_only_raw_folder_is_not_written_to(tmp_path, server, monkeypatch):
    monkeypatch.setattr(download.os, "access", lambda path, mode: False)
    downloads = [server.offer("r", b"x", "r.csv")]
    for _ in range(2):
        assert ensure_downloaded(tmp_path / "c", downloads, spare=tmp_path / "s") == tmp_path / "s"
    assert (listing(tmp_path), server.asked) == (["s/r.csv"], ["r"])


def test_offline_the_error_says_which_files_to_put_where(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        downloads = [Download(url=f"{host}/{name}", provides=[name]) for name in ("audio", "r.csv")]
        with pytest.raises(DataError, match="cannot be reached") as caught:
            ensure_downloaded(tmp_path / "c", downloads, spare=None)
    for name in ("audio", "r.csv"):
        assert f"{host}/{name} -> {tmp_path / 'c' / name}" in str(caught.value)
