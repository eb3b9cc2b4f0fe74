import json
import secrets
import shutil
import threading
from contextlib import ExitStack

import numpy as np
import pytest
import yaml
from fastapi.testclient import TestClient

from affetto.survey import app
from affetto.survey.demo import write_demo
from affetto.survey.survey import Survey


@pytest.fixture(scope="session")
def music(tmp_path_factory):
    """Clips of four seconds: twelve in music/, enough to train on in more/, and rising.wav."""
    folder = write_demo(tmp_path_factory.mktemp("music"), "game", duration_s=4).parent
    shutil.copytree(folder / "music", folder / "more")
    listing = folder / "music" / "tracks.csv"
    listing.write_text("\n".join(listing.read_text().splitlines()[:13]))
    return folder


class Participant:
    """Answers through the HTTP interface, as the pages do."""

    def __init__(self, site, **joining):
        self.site, self.token = site, secrets.token_hex(24)
        self.rng = np.random.default_rng(len(site.joined))
        site.joined.append(self)
        self.response = self.join(**joining)

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        content = None if body is None else json.dumps(body)
        response = self.site.http.request(method, path, content=content, headers=headers)
        if response.is_success and path != "/api/me":
            self.page = response.json()
        return response

    def join(self, **joining):
        return self.call("POST", "/api/join", {"consent": True, **joining})

    def reload(self):
        self.call("GET", "/api/page").raise_for_status()
        return self.page

    @property
    def track(self):
        return self.site.sql("SELECT track FROM steps WHERE key = ?", self.page["key"])[0][0]

    def post(self, values=None, **more):
        """Answer at random, except for what is given."""
        page, length = self.page, self.page.get("duration_s", 0)
        body = {"values": {q["name"]: self._value(q) for q in page["questions"]} | (values or {})}
        if page["name"] == "trace":
            times = np.linspace(0, length, 21)
            body["samples"] = np.c_[times, self.rng.uniform(-1, 1, 21)].round(3).tolist()
        if page["name"] == "segments":
            body["segments"] = [{"end_s": at, "valence": 3, "arousal": 8} for at in (2, length)]
        body |= {"listened_s": length, "local_time": f"{self.rng.integers(8, 12):02}:30"}
        self.sent = (f"/api/answers/{page['key']}", body | more)
        return self.call("POST", *self.sent)

    def answer(self, values=None, **more):
        response = self.post(values, **more)
        assert response.is_success, response.text
        return self

    def until(self, *names):
        while self.page["name"] not in names:
            self.answer()
        return self

    def _value(self, question):
        options = question["options"]
        if question["kind"] in ("scale", "number"):
            return int(self.rng.integers(*question["range"], endpoint=True))
        if question["kind"] == "several":
            return self.rng.permutation(options)[:2].tolist()
        return str(self.rng.choice(options)) if options else "some words"


class Site:
    """A study that is served in this process."""

    def __init__(self, path, stack):
        self.path, self.joined, self._stack = path, [], stack
        self.start()

    def start(self):
        self.survey = Survey.open(self.path, create=True)
        self._stack.callback(self.survey.store.close)
        self.survey.prepare()
        self.http = self._stack.enter_context(TestClient(app.create_app(self.survey)))
        self.secret = app.owner_secret(self.survey)

    def join(self, **joining):
        return Participant(self, **joining)

    def owner(self, path="overview", method="GET"):
        headers = {"Authorization": f"Bearer {self.secret}"}
        return self.http.request(method, f"/api/owner/{path}", headers=headers).raise_for_status()

    def decide(self, participant, decision):
        self.owner(f"participants/{participant.page['rater']}/{decision}", "POST")

    def sql(self, query, *values):
        with self.survey.store.reading() as db:
            return [tuple(row) for row in db.execute(query, values)]

    def listen(self):
        """Serve on a free loopback port too, and return the address."""
        listener = self._stack.enter_context(app.listen("127.0.0.1", 0))
        server = app.create_server(self.survey)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        self._stack.callback(thread.join, 30)
        self._stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"


@pytest.fixture(scope="module")
def serve(music, tmp_path_factory):
    """Start a study of the given task and settings. Its music is `music/` and `rising.wav`."""
    cache = music / "cache"
    cache.mkdir(exist_ok=True)

    def start(task, *, stem="study", **settings):
        folder = tmp_path_factory.mktemp("study")
        (folder / f"{stem}.survey").mkdir()
        (folder / f"{stem}.survey" / "audio").symlink_to(cache)
        for name in ("music", "more", "rising.wav"):
            (folder / name).symlink_to(music / name)
        study = {"title": "A study", "consent": "Synthetic music.", "music": "music", "task": task}
        (folder / f"{stem}.yml").write_text(yaml.safe_dump(study | settings))
        return Site(folder / f"{stem}.yml", stack)

    with ExitStack() as stack:
        yield start
