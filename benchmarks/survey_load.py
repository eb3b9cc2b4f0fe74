"""Simulated participants rate at once on loopback, while the server is killed and restarted.

    python benchmarks/survey_load.py [--participants 200] [--think 2]

Each does one batch of continuous ratings, with traces as large as those of 45-second clips. The
run fails if an acknowledged answer is missing from the database, differs, or is there twice.
"""

import argparse
import http.client
import json
import os
import random
import re
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from affetto.survey.demo import write_demo

COMMAND = [sys.executable, "-m", "affetto", "survey"]
SAMPLES = 450
ANSWERS_EACH = 19  # Intake, mood, two instructions, and five pages for each of three clips.


class Server:
    def __init__(self, study: Path) -> None:
        self.study, self.port, self.up = study, 0, threading.Event()

    def start(self) -> None:
        command = [*COMMAND, str(self.study), "--port", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout:
            if found := re.match(r"Owner: +http://127\.0\.0\.1:(\d+)/", line):
                self.port = int(found[1])
                self.up.set()
                return
        raise SystemExit("the server did not start")

    def kill(self) -> None:
        self.up.clear()
        self.process.kill()
        self.process.communicate()


class Run:
    def __init__(self, server: Server, think_s: float, limit_s: float) -> None:
        self.server, self.think_s, self.deadline = server, think_s, time.monotonic() + limit_s
        self.latencies: dict[str, list[float]] = defaultdict(list)
        self.acknowledged: list[tuple[str, dict]] = []
        self.interrupted: list[str] = []

    def request(self, kind: str, path: str, token: str, body: dict | None = None) -> bytes:
        """Repeat a request until it is answered, as the pages do."""
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        content = body and json.dumps(body)
        while (left_s := self.deadline - time.monotonic()) > 0 and self.server.up.wait(left_s):
            began = time.perf_counter()
            try:
                link = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=left_s)
                with closing(link):
                    link.request("POST" if body else "GET", path, content, headers)
                    response = link.getresponse()
                    received = response.read()
            except (OSError, http.client.HTTPException):
                self.interrupted.append(kind)
                time.sleep(0.1)
                continue
            assert response.status == 200, (kind, response.status, received)
            self.latencies[kind].append(time.perf_counter() - began)
            return received
        raise TimeoutError("the run took longer than its limit")

    def take_part(self, seed: int) -> None:
        rng, token = random.Random(seed), secrets.token_hex(24)
        time.sleep(rng.uniform(0, self.think_s))
        page = json.loads(self.request("join", "/api/join", token, {"consent": True}))
        while page["name"] != "pause":
            if page["name"] == "trace":
                self.request("audio", f"/{page['audio']}", token)
            answer, key = made_up_answer(page, rng), page["key"]
            time.sleep(rng.uniform(0, 2 * self.think_s))
            page = json.loads(self.request("answer", f"/api/answers/{key}", token, answer))
            self.acknowledged.append((key, answer))
            if rng.random() < 0.1:  # As if the acknowledgement had been lost.
                again = self.request("answer sent again", f"/api/answers/{key}", token, answer)
                assert json.loads(again) == page
            if rng.random() < 0.1:
                assert json.loads(self.request("reload", "/api/page", token)) == page


def made_up_answer(page: dict, rng: random.Random) -> dict:
    scales = [question for question in page["questions"] if question["kind"] == "scale"]
    answer: dict = {"values": {q["name"]: rng.randint(*q["range"]) for q in scales}}
    if page["name"] == "trace":
        times = np.linspace(0, page["duration_s"], SAMPLES).round(3).tolist()
        answer["samples"] = [[time_s, rng.randint(-1000, 1000) / 1000] for time_s in times]
    return answer


def audit(database: Path, acknowledged: list[tuple[str, dict]]) -> dict[str, int]:
    with closing(sqlite3.connect(database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        rows = db.execute(
            "SELECT key, answer, samples, participant, name, track, dimension FROM steps "
            "WHERE answered IS NOT NULL"
        ).fetchall()
        (people,) = db.execute("SELECT count(*) FROM participants").fetchone()
    stored = {row[0]: (json.loads(row[1]), json.loads(row[2] or "null")) for row in rows}
    lost = sum(
        key not in stored
        or not answer["values"].items() <= stored[key][0].items()
        or answer.get("samples") != stored[key][1]
        for key, answer in acknowledged
    )
    doubled = len(rows) - len({row[3:] for row in rows})
    return {"participants": people, "stored": len(rows), "lost": lost, "doubled": doubled}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--participants", type=int, default=200, choices=range(1, 501), metavar="N")
    parser.add_argument("--think", type=float, default=2, help="mean seconds between answers")
    parser.add_argument("--limit", type=float, default=300, help="seconds before giving up")
    options = parser.parse_args()
    expected = options.participants * ANSWERS_EACH
    with tempfile.TemporaryDirectory() as folder:
        study = write_demo(Path(folder), "continuous", duration_s=4)
        study.write_text(f"{study.read_text()}raters: {options.participants}\n")
        server = Server(study)
        server.start()
        run = Run(server, options.think, options.limit)
        try:
            with ThreadPoolExecutor(options.participants) as pool:
                people = [pool.submit(run.take_part, seed) for seed in range(options.participants)]
                while len(run.acknowledged) < expected / 3 and not all(p.done() for p in people):
                    time.sleep(0.01)
                killed, before = time.monotonic(), len(run.acknowledged)
                server.kill()
                server.start()
                print(f"killed after {before} answers; back in {time.monotonic() - killed:.1f} s")
                for person in people:
                    person.result()
        finally:
            server.kill()
        found = audit(study.with_suffix(".survey") / "answers.sqlite", run.acknowledged)
    print(f"{'request':<18}{'count':>7}{'median':>9}{'95%':>9}{'99%':>9}{'most':>9}  (ms)")
    for kind, seconds in run.latencies.items():
        figures = 1000 * np.percentile(seconds, [50, 95, 99, 100])
        print(f"{kind:<18}{len(seconds):>7}" + "".join(f"{value:>9.1f}" for value in figures))
    cpu_s = os.times().children_user + os.times().children_system
    print(f"the server used {cpu_s:.1f} s of CPU, its two starts included")
    print(f"acknowledged {len(run.acknowledged)}, cut off {len(run.interrupted)},", end=" ")
    print(", ".join(f"{name} {count}" for name, count in found.items()))
    if found != {"participants": options.participants, "stored": expected, "lost": 0, "doubled": 0}:
        raise SystemExit("the database does not match what was acknowledged")


if __name__ == "__main__":
    main()
