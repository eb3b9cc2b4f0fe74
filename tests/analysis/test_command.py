import contextlib
import json
import os
import pty
import subprocess
import sys

import pandas as pd
import pytest

import affetto

HEAVY = {"pandas", "scipy", "sklearn", "kedro", "mlflow", "optuna", "torch", "pyarrow", "dask"}
LIST_IMPORTS = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"


def test_good_and_bad_files_each_get_a_row(command, tune, tmp_path):
    tune(tmp_path / "music/Альбом/曲 1.WAV")
    tune(tmp_path / "music/silent.wav", gain=0)
    tune(tmp_path / "music/short.wav", seconds=0.2)
    (tmp_path / "music/empty.mp3").touch()
    (tmp_path / "music/text.mp3").write_text("not a song")
    (tmp_path / "music/notes.txt").write_text("passed over")
    rows = command.rows("music", "absent.mp3", status=1)
    good = rows.pop("music/Альбом/曲 1.WAV")
    expected = json.loads(json.dumps(affetto.analyze(tmp_path / good["path"]).to_dict()))
    assert good == expected | {"path": good["path"], "title": None, "artist": None}
    reasons = {
        "music/silent.wav": "silent",
        "music/short.wav": "0.20 s",
        "music/empty.mp3": "empty",
        "music/text.mp3": "not audio",
        "absent.mp3": "No such file",
    }
    assert rows.keys() == reasons.keys()
    for path, reason in reasons.items():
        assert rows[path].keys() == {"path", "error"}
        assert reason in rows[path]["error"]
    assert "1 analysed, 0 unchanged, 5 failed" in command.said


def test_a_rerun_analyses_only_what_is_new_or_changed(command, tune, tmp_path):
    for name in "abc":
        tune(tmp_path / f"music/{name}.wav")
    before = command.rows("music")
    tune(tmp_path / "music/b.wav", root_hz=110)
    tune(tmp_path / "music/d.wav")
    after = command.rows("music")
    assert "2 analysed, 2 unchanged" in command.said
    assert after["music/a.wav"] == before["music/a.wav"]
    assert after["music/b.wav"] != before["music/b.wav"]
    assert command.rows("music", "--no-cache", "--jobs", 1) == after
    assert "4 analysed" in command.said
    command("music", "--min-change", 0)
    assert "4 analysed" in command.said


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers inherit the fault")
def test_results_come_as_they_finish_and_a_killed_run_resumes(command, tune, tmp_path):
    for number in range(4):
        tune(tmp_path / f"music/{number}.wav")
    stall = (
        "import av, time; real = av.open\n"
        "av.open = lambda f, *a, **k: time.sleep(99 * f.endswith('2.wav')) or real(f, *a, **k)"
    )
    with command.start("music", "--format", "json", "--jobs", 1, first=stall) as process:
        printed = [json.loads(process.stdout.readline())["path"] for _ in range(2)]
        process.kill()
    assert printed == ["music/0.wav", "music/1.wav"]
    assert len(command.rows("music")) == 4
    assert "2 analysed, 2 unchanged" in command.said


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers inherit the fault")
def test_a_decoder_that_crashes_or_hangs_costs_only_that_file(command, tune, tmp_path):
    for name in ("a", "crash", "d", "hang", "z"):
        tune(tmp_path / f"music/{name}.wav")
    faulty = """
import os; os.environ["OPENBLAS_NUM_THREADS"] = "1"
import av, ctypes, time
from affetto.analysis import batch
batch.PATIENCE, real = batch.Patience(3, 0), av.open
def faulty(file, *more, **options):
    if file.endswith("crash.wav"): ctypes.string_at(0)
    if file.endswith("hang.wav"): time.sleep(99)
    return real(file, *more, **options)
av.open = faulty
"""
    rows = command.rows("music", "--jobs", 1, first=faulty, status=1)
    assert "crash" in rows.pop("music/crash.wav")["error"]
    assert "hang" in rows.pop("music/hang.wav")["error"]
    assert ["valence" in row for row in rows.values()] == [True] * 3
    assert "crash" in command.rows("music/crash.wav", first=faulty, status=1).popitem()[1]["error"]


def test_a_cluster_that_loses_a_worker_loses_no_track(command, tune, tmp_path, cluster):
    for number in range(24):
        tune(tmp_path / f"music/{number}.wav", root_hz=110 + 10 * number)
    with command.start("music", "-f", "json", "--scheduler", cluster.address) as process:
        lines = [process.stdout.readline() for _ in range(3)]
        cluster.kill()
        lines += process.stdout.readlines()
    assert (process.returncode, len(lines)) == (0, 24)
    assert cluster.tasks_done() >= 24
    local = command.rows("music", "--no-cache")
    assert {row["path"]: row for row in map(json.loads, lines)} == local


def test_the_format_follows_the_name_of_the_output(command, tune, tmp_path):
    tune(tmp_path / "a.wav")
    readers = {
        "out.CSV": pd.read_csv,
        "new/out.parquet": pd.read_parquet,
        "out.jsonl": lambda path: pd.read_json(path, lines=True, precise_float=True),
    }
    valence = affetto.analyze(tmp_path / "a.wav").valence
    for name, read in readers.items():
        assert command("absent.mp3", "a.wav", "--output", name, status=1) == ""
        table = read(tmp_path / name).set_index("path")
        assert table.loc["a.wav", "valence"] == valence
        assert table["error"].notna().to_dict() == {"absent.mp3": True, "a.wav": False}


def test_the_report_holds_stored_and_new_tracks(command, tune, tmp_path):
    tune(tmp_path / "music/first.wav")
    table = command("music")
    assert "valence" in table
    assert "music/first.wav" in table
    tune(tmp_path / "music/second.wav")
    command("music", "absent.mp3", "--report", "out.html", status=1)
    page = (tmp_path / "out.html").read_text()
    assert "first.wav" in page
    assert "second.wav" in page


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--output", "song"], "take the place"),
        (["--output", "link.csv"], "take the place"),
        (["--report", "music/other.wav"], "take the place"),
        (["--output", "x.html", "--report", "x.html"], "take the place"),
        (["--output", "music"], "is a folder"),
        (["--output", "song/x.csv"], "cannot be written"),
        (["--format", "parquet"], "needs --output"),
        (["--jobs", "0"], "--jobs"),
        (["--min-change", "nan"], "0 or more"),
        (["--model", "absent.zip"], "absent.zip"),
    ],
)
def test_a_run_that_cannot_be_made_changes_nothing(command, tune, tmp_path, arguments, reason):
    tune(tmp_path / "song")
    tune(tmp_path / "music/other.wav")
    (tmp_path / "link.csv").symlink_to("music/other.wav")
    sound = (tmp_path / "song").read_bytes()
    assert command("song", "music", *arguments, status=2) == ""
    assert reason in command.said
    assert (tmp_path / "song").read_bytes() == (tmp_path / "link.csv").read_bytes() == sound


def test_a_terminal_shows_progress_and_a_pipe_still_gets_the_results(command, tune, tmp_path):
    tune(tmp_path / "music/a.wav")
    tune(tmp_path / "music/b.wav")
    screen, terminal = pty.openpty()
    shown = b""
    first = "import os; os.environ['TERM'] = 'xterm'"
    with command.start("music", "-f", "json", stderr=terminal, first=first) as process:
        os.close(terminal)
        assert len([json.loads(line) for line in process.stdout]) == 2
    with contextlib.suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while chunk := file.read(4096):
            shown += chunk
    assert b"1/2" in shown


def test_nothing_heavy_is_imported(command, tune, tmp_path):
    tune(tmp_path / "a.wav")
    # With the work done in this process too, its imports are listed.
    command("a.wav", first=f"{LIST_IMPORTS}; import affetto; affetto.analyze('a.wav')")
    assert "av" in command.said.split()
    assert not HEAVY & set(command.said.split())
    assert "--min-change" in command("--help", first=LIST_IMPORTS)
    assert not (HEAVY | {"numpy", "av", "rich"}) & set(command.said.split())


def test_it_runs_as_a_module():
    done = subprocess.run([sys.executable, "-m", "affetto", "--help"], capture_output=True)
    assert b"analyze" in done.stdout
