import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pandas as pd
from typer.testing import CliRunner

from affetto.cli import app


def test_the_demo_serves_on_loopback_and_stops_cleanly():
    command = [sys.executable, "-m", "affetto", "survey", "--demo"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            said = [server.stdout.readline().split() for _ in range(4)]
            folder, address = Path(said[1][1]).parent, said[2][1]
            assert address.startswith("http://127.0.0.1:")
            secret = {"Authorization": f"Bearer {said[3][1].split('#')[1]}"}
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                assert "participant.js" in client.get("").text
                coverage = client.get("api/owner/overview", headers=secret).json()["coverage"]
            assert len(coverage) == 16
        finally:
            server.send_signal(signal.SIGTERM)
    assert not folder.exists()


def test_export_and_deletion_work_while_the_study_is_served(serve, project, monkeypatch):
    site = serve("scales", crowd={"platform": "mturk"})
    _, kept = (site.join(worker=name).until("scales").answer() for name in ("W1", "W2"))
    monkeypatch.chdir(project.root)
    assert CliRunner().invoke(app, ["survey-delete", str(site.path), "W1"]).exit_code == 0
    again = CliRunner().invoke(app, ["survey-delete", str(site.path), "W1"])
    assert "no participant" in str(again.exception)
    done = CliRunner().invoke(app, ["survey-export", str(site.path)])
    assert "kedro run --pipeline study_survey" in done.output
    assert pd.read_csv("data/01_raw/study_survey/ratings.csv")["rater"].item() == kept.page["rater"]
    assert "tempo: [1, 10]" in Path("conf/local/parameters_study_survey.yml").read_text()


def test_no_acknowledged_answer_is_lost_when_the_server_is_killed():
    script = Path(__file__).parents[2] / "benchmarks" / "survey_load.py"
    options = ["--participants", "12", "--think", "0.02"]
    done = subprocess.run([sys.executable, script, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "stored 228, lost 0, doubled 0" in done.stdout
