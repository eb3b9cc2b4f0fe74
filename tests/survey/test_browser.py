"""Each task in a real Chromium. AFFETTO_SCREENSHOTS names a folder for a picture of each page."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from affetto.survey import export

PATIENCE_MS = 60_000
WIDE, NARROW = {"width": 1100, "height": 800}, {"width": 360, "height": 740}
MARKUP = "=<img src=x onerror=alert(1)>"
AUDIO = "document.querySelector('audio')"

expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    def __init__(self, context, address):
        self.tab, self.faults = context.new_page(), []
        self.tab.on("pageerror", lambda error: self.faults.append(str(error)))
        self.tab.on(
            "console", lambda m: "Content Security" in m.text and self.faults.append(m.text)
        )
        self.tab.on("dialog", lambda dialog: dialog.accept())
        self.tab.goto(address)

    def at(self, name, picture=None):
        """Wait for a page, and check that it fits a phone."""
        expect(self.tab.locator("main")).to_have_attribute("data-page", name)
        if picture:
            self.look(picture)

    def look(self, picture):
        before = self.tab.viewport_size
        for label, size in {"narrow": NARROW, "wide": WIDE}.items():
            self.tab.set_viewport_size(size)
            if folder := os.environ.get("AFFETTO_SCREENSHOTS"):
                self.tab.screenshot(path=Path(folder, f"{picture}-{label}.png"), full_page=True)
            assert self.tab.evaluate("document.documentElement.scrollWidth") <= size["width"]
        self.tab.set_viewport_size(before)

    @property
    def key(self):
        return self.tab.locator("main").get_attribute("data-key")

    @property
    def rater(self):
        return self.tab.inner_text("footer code")

    def press(self, name):
        self.tab.get_by_role("button", name=name, exact=True).first.click()

    def go(self, name="Next"):
        key = self.key
        self.press(name)
        expect(self.tab.locator("main")).not_to_have_attribute("data-key", key)

    def choose(self, **values):
        for name, value in values.items():
            self.tab.check(f"input[name={name}][value='{value}']")

    def wait_for(self, condition):
        self.tab.wait_for_function(f"() => {condition}", polling=50)

    def begin(self):
        self.press("I agree to take part")
        self.at("intake")
        self.choose(mood=4)
        self.go()


@pytest.fixture(scope="module")
def visit(browser):
    """Open an address in a browser of its own, which may ask for nothing from other hosts."""
    visitors, strays = [], []

    def stop(route):
        strays.append(route.request.url)
        route.abort()

    def open_(address, **options):
        context = browser.new_context(**{"viewport": WIDE} | options)
        context.set_default_timeout(PATIENCE_MS)
        site = "/".join(address.split("/")[:3]) + "/"
        context.route(lambda url: not url.startswith(site), stop)
        visitors.append(Visitor(context, address))
        return visitors[-1]

    yield open_
    for visitor in visitors:
        visitor.tab.context.close()
    assert not strays
    assert not [fault for visitor in visitors for fault in visitor.faults]


def own_rows(site, table, visitor):
    return export.corpus_tables(site.survey)[table].query("rater == @visitor.rater")


@pytest.fixture(scope="module")
def game(serve, visit):
    site = serve("game", stem="game", music="more", raters=20, listen_s=0)
    for _ in range(8):
        site.join().until("end")
    player = visit(site.listen())
    player.at("consent", "consent")
    player.press("I agree to take part")
    player.at("intake", "intake")
    player.tab.fill("[name=age]", "33")
    player.choose(mood=4, english="advanced", preferred_genres="pop")
    player.go()
    player.at("instructions", "game-instructions")
    player.go("Begin")
    player.go("Skip this song")
    other = player.tab.locator("[aria-pressed=false]").first.inner_text()
    player.go(other)
    expect(player.tab.locator("[aria-pressed=true]")).to_have_text(other)
    order = player.tab.eval_on_selector_all(".emotions input", "all => all.map(b => b.value)")
    for name in ("power", "tension", "sadness"):
        player.choose(emotions=name)
    expect(player.tab.locator("[value=calmness]")).to_be_disabled()
    player.choose(opinion="dislike", familiar="I know this song")
    player.tab.fill("[name=label]", MARKUP)
    player.look("game")
    player.go()
    for left in range(9, 0, -1):
        expect(player.tab.locator("#countdown")).to_have_text(str(left))
        player.choose(emotions="calmness", opinion="like")
        player.go()
    player.at("closing")
    player.tab.locator("summary").first.click()
    player.look("game-results")
    expect(player.tab.locator("details")).to_have_count(10)
    expect(player.tab.locator("tr", has_text="Calmness").first).to_contain_text("9 / 0 / 0")
    player.choose(difficulty=2, music_liking=5)
    player.go()
    player.at("pause")
    return site, player, order


def test_browser_plays_the_game(game):
    site, player, order = game
    rows = own_rows(site, "ratings", player)
    assert len(rows) == 10
    assert rows["calmness"].sum() == rows["liked"].sum() == 9
    first = rows.iloc[0]
    assert first[["power", "tension", "sadness", "disliked", "familiar"]].eq(1).all()
    assert first[["age", "mood", "preferred_genres", "label"]].tolist() == [33, 4, "pop", MARKUP]
    assert first["button_order"].split("|") == order
    assert first[["feedback_difficulty", "feedback_liking"]].tolist() == [2, 5]


def test_browser_friend_hears_the_same_songs_and_sees_a_comparison(game, visit):
    site, player, _ = game
    friend = visit(player.tab.input_value("#invitation"))
    friend.begin()
    friend.go("Begin")
    for _ in range(4):
        friend.choose(emotions="calmness")
        friend.go()
    heard = [own_rows(site, "ratings", one)["track"].tolist() for one in (player, friend)]
    assert heard[1] == heard[0][:4]
    player.tab.reload()
    expect(player.tab.locator("#friends")).to_contain_text("shared an emotion on 3 of 4 songs")


def draw(visitor, curve):
    """Move the real pointer along `curve` of the audio's time, until the page moves on.

    Returns (earliest time, latest time, value) for each move.
    """
    tab, key, moves = visitor.tab, visitor.key, []
    rail = tab.locator(".rail").bounding_box()
    clock = f"""() => document.querySelector('main').dataset.key === '{key}'
        && !{AUDIO}.ended ? {AUDIO}.currentTime : null"""
    now = tab.evaluate(clock)
    while now is not None:
        value = curve(now)
        tab.mouse.move(rail["x"] + rail["width"] * (value + 1) / 2, rail["y"])
        before, now = now, tab.evaluate(clock)
        moves.append((before, np.inf if now is None else now, value))
        tab.wait_for_timeout(40)  # Paces the moves; nothing depends on it.
    return np.array(moves)


def wave(time_s):
    return 0.8 * np.sin(np.pi * time_s / 2)


@pytest.fixture(scope="module")
def continuous(serve, visit):
    task = {"kind": "continuous", "batch": 1, "listen_first": True}
    site = serve(task, stem="continuous", music="more", personality=True)
    for _ in range(3):
        site.join().until("end")
    rater = visit(site.listen())
    rater.begin()
    rater.at("personality", "personality")
    rater.choose(extraversion=7, extraversion_reversed=2)
    rater.go()
    rater.at("mood", "mood")
    moods = ("energetic", "helpless", "nervous", "passive", "pleased", "relaxed")
    rater.choose(**{f"mood_{mood}": 3 for mood in moods})
    rater.go()
    rater.at("instructions", "continuous-instructions")
    rater.go("Begin")
    rater.at("listen", "listen")
    rater.press("Start")
    rater.tab.hover(".box")
    rater.at("trace", "trace")

    rater.press("Start")
    expect(rater.tab.locator(".state")).to_have_text("Move into this box to play")
    assert rater.tab.evaluate(f"{AUDIO}.paused")
    rater.tab.hover(".box")
    rater.wait_for(f"{AUDIO}.currentTime > 0")
    rater.tab.hover("h1")
    rater.wait_for(f"{AUDIO}.paused")
    rater.tab.keyboard.press("r")
    rater.tab.wait_for_timeout(700)  # The wall clock runs on, and the audio's must not.
    moves = draw(rater, wave)
    rater.at("rating", "rating-valence")
    rater.choose(valence=8, confidence_valence=4)
    rater.go()

    rater.at("instructions")
    for key in ("Tab", "Enter"):
        rater.tab.keyboard.press(key)
    rater.at("trace")
    rater.tab.hover("h1")
    for key in ("Tab", "Enter"):
        rater.tab.keyboard.press(key)
    expect(rater.tab.locator("#notice")).to_contain_text("The slider never moved")
    rater.look("trace-refused")
    rater.tab.keyboard.press("Enter")
    rater.tab.keyboard.press("Shift+ArrowRight")
    rater.tab.keyboard.press("ArrowRight")
    rater.at("rating", "rating-arousal")
    rater.choose(arousal=2, confidence_arousal=5)
    rater.go()
    rater.at("about", "about")
    rater.choose(familiarity=1, liking=5)
    rater.go()
    rater.at("pause", "pause")
    return site, rater, moves


def test_browser_pointer_movement_comes_back_as_the_curve_that_was_drawn(continuous):
    site, rater, moves = continuous
    curve = own_rows(site, "curves", rater).dropna(subset="valence")
    earliest, latest, drawn = moves.T
    assert curve["time_s"].iloc[0] == 0
    assert curve["time_s"].iloc[-1] == pytest.approx(4, abs=0.1)
    # However slow the machine, a sample is the pointer's place at that time of the audio.
    for time_s, value in curve.query("time_s > @latest[0]")[["time_s", "valence"]].to_numpy():
        possible = drawn[(earliest <= time_s + 0.05) & (np.r_[latest[1:], np.inf] >= time_s - 0.05)]
        assert np.abs(possible - value).min() < 0.01
    assert curve["valence"].min() < -0.3 < 0.3 < curve["valence"].max()


def test_browser_continuous_rating_works_by_keyboard(continuous):
    site, rater, _ = continuous
    assert own_rows(site, "curves", rater)["arousal"].dropna().iloc[-1] == 0.25
    (row,) = own_rows(site, "ratings", rater).to_dict("records")
    wanted = {"valence": 8, "arousal": 2, "confidence_valence": 4, "liking": 5, "mood_nervous": 3}
    assert row.items() >= wanted.items()
    assert own_rows(site, "raters", rater)["extraversion"].item() == 6.5


def test_browser_slider_follows_a_finger(serve, visit):
    site = serve({"kind": "continuous", "mood_words": False})
    rater = visit(site.listen(), viewport=NARROW, has_touch=True, is_mobile=True)
    rater.begin()
    rater.go("Begin")
    rater.tab.get_by_role("button", name="Start").tap()
    rater.tab.locator(".rail").scroll_into_view_if_needed()
    rail = rater.tab.locator(".rail").bounding_box()
    screen = rater.tab.context.new_cdp_session(rater.tab)
    finger = {"x": rail["x"] + 0.75 * rail["width"], "y": rail["y"]}
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    rater.wait_for(f"{AUDIO}.currentTime > 0")
    value = float(rater.tab.get_attribute(".box", "aria-valuenow"))
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(rater.tab.locator(".state")).to_have_text("Move into this box to play")
    assert value == pytest.approx(0.5, abs=0.02)
    assert rater.tab.evaluate(f"{AUDIO}.paused")


@pytest.fixture(scope="module")
def segments(serve, visit):
    site = serve({"kind": "segments", "batch": 1}, stem="segments", listen_s=0.3)
    for _ in range(2):
        site.join().until("end")
    rater = visit(site.listen())
    tab = rater.tab
    rater.begin()
    rater.at("instructions", "segments-instructions")
    rater.go("Begin")
    box = tab.locator(".wave").bounding_box()
    tab.mouse.dblclick(box["x"] + 0.75 * box["width"], box["y"] + 50)
    tab.mouse.click(box["x"] + 0.25 * box["width"], box["y"] + 50)
    tab.keyboard.press("b")
    tab.locator(".mark").first.hover()
    tab.mouse.down()
    tab.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 50)
    tab.mouse.up()
    rows = tab.locator(".segments li")
    rows.nth(1).get_by_label("transition").check()
    for row, (valence, arousal) in {0: ("2", "3"), 2: ("9", "10")}.items():
        rows.nth(row).locator("[name=valence]").select_option(valence)
        rows.nth(row).locator("[name=arousal]").select_option(arousal)
    tab.reload()
    rater.at("segments", "segments")
    rater.press("Next")
    expect(tab.locator("#notice")).to_contain_text("Please listen")
    rater.press("Play 1")
    rater.wait_for(f"{AUDIO}.listened() > 0.3")
    rater.go()
    return site, rater


def test_browser_marks_segments_and_keeps_them_over_a_reload(segments):
    site, rater = segments
    rows = own_rows(site, "segments", rater)
    assert rows["start_s"].tolist() == pytest.approx([0, 1.6, 3], abs=0.06)
    assert rows["label"].tolist() == ["stable", "transition", "stable"]
    np.testing.assert_array_equal(rows[["valence", "arousal"]], [[2, 3], [np.nan] * 2, [9, 10]])


@pytest.fixture(scope="module")
def scales(serve, visit):
    site = serve({"kind": "scales", "batch": 1}, stem="scales", music="more", listen_s=0)
    for _ in range(3):
        site.join().until("end")
    rater = visit(site.listen())
    rater.begin()
    rater.go("Begin")
    rater.choose(**{name: point for point, name in enumerate(site.survey.study.scales, 1)})
    rater.look("scales")
    rater.tab.route("**/api/answers/*", lambda route: route.abort())
    rater.press("Next")
    expect(rater.tab.locator("#notice")).to_contain_text("cannot be reached")
    rater.tab.unroute("**/api/answers/*")
    rater.tab.reload()
    rater.at("pause")
    return site, rater


def test_browser_rates_scales_and_delivers_an_unsent_answer_after_a_reload(scales):
    site, rater = scales
    rows = own_rows(site, "ratings", rater)
    assert rows[[*site.survey.study.scales]].to_numpy().tolist() == [[*range(1, 11)]]


def test_browser_exports_run_through_kedro(game, continuous, segments, scales, project):
    surveys = [task[0].survey for task in (game, continuous, segments, scales)]
    for survey in surveys:
        folder = project.root / "data" / "01_raw" / survey.name
        export.export(survey, folder)
        export.register(survey, folder, project.root)
    project.configure(
        "static: {folds: 2, inner_folds: 2, trials: 1, compare_models: []}\n"
        "segments: {model: random_boundaries, folds: 2}\n"
    )
    project.run("--pipelines", ",".join(survey.name for survey in surveys))
    for survey in surveys:
        assert (project.reporting(survey.name) / "report.html").is_file()

    labels = pd.read_csv(project.reporting("scales_survey") / "labels_static.csv", index_col=0)
    means = export.corpus_tables(surveys[3])["ratings"].groupby("track")["tempo"].mean()
    assert labels["tempo"].to_dict() == pytest.approx(means.to_dict())
    assert "static" in set(pd.read_csv(project.reporting("game_survey") / "scores.csv")["task"])
    analyses = {
        "game_survey": ["mixed_model", "button_position", "genre_preference", "glad_expertise"],
        "continuous_survey": ["confidence_liking", "anova"],
    }
    for name, wanted in analyses.items():
        found = pd.read_csv(project.reporting(name) / "annotations.csv")
        for statistic in wanted:
            assert found["statistic"].str.startswith(statistic).any(), statistic
    assert {"time_of_day", "mood_energetic"} <= set(found["subset"])


def test_browser_worker_qualifies_and_the_owner_approves(serve, visit):
    test = {"clips": [{"audio": "rising.wav", "arousal": "rises"}]}
    site = serve("scales", listen_s=0, qualification=test, crowd={"platform": "mturk"})
    site.join(worker="OTHER").until("test").answer({"q0": "falls"})
    address = site.listen()
    worker = visit(f"{address}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H1")
    worker.at("consent", "preview")
    expect(worker.tab.get_by_role("button")).to_have_count(0)
    hit = f"{address}?workerId=W1&hitId=H1&turkSubmitTo=https://workersandbox.mturk.com"
    worker.tab.goto(f"{hit}&assignmentId=A1")
    worker.begin()
    worker.at("test", "test")
    worker.choose(q0="rises")
    worker.go()
    worker.at("description", "description")
    worker.tab.fill("textarea", MARKUP)
    worker.go()
    worker.at("end", "pending")
    form = worker.tab.locator("form")  # It is read, and never submitted.
    assert form.get_attribute("action") == "https://workersandbox.mturk.com/mturk/externalSubmit"
    assert form.locator("[name=assignmentId]").input_value() == "A1"

    owner = visit(f"{address}owner.html#wrong")
    owner.at("sign-in", "owner-sign-in")
    owner.tab.fill("input", site.secret)
    owner.press("Open")
    owner.at("owner", "owner-approval")
    expect(owner.tab.get_by_label("Waiting for approval")).to_contain_text(MARKUP)
    expect(owner.tab.get_by_label("Assignments")).to_contain_text(worker.tab.inner_text("#code"))
    expect(owner.tab.locator("img")).to_have_count(0)
    owner.press("Approve")
    expect(owner.tab.get_by_label("Waiting for approval")).to_contain_text("Nobody is waiting")

    worker.tab.goto(f"{hit}&assignmentId=A2")
    worker.at("instructions")
    worker.press("Delete my answers")
    worker.at("deleted", "deleted")
    assert site.sql("SELECT worker FROM participants") == [("OTHER",)]


def test_browser_owner_sees_agreement_and_downloads_the_tables(continuous, visit):
    site = continuous[0]
    owner = visit(f"{site.listen()}owner.html#{site.secret}")
    owner.at("owner", "owner")
    assert site.secret not in owner.tab.url
    expect(owner.tab.get_by_label("Agreement")).to_contain_text("valence curves")
    with owner.tab.expect_download() as download:
        owner.press("Download the tables")
    assert download.value.path().read_bytes().startswith(b"PK")
