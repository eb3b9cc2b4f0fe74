import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from affetto.analysis.store import Track
from affetto.reports.collection import write_report

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> &amp; {{ 1 }}"


@pytest.fixture
def visit(browser):
    """Opens a page. A script's error, or a request for anything but a file, fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda it: it.url.startswith(("file:", "data:")) or faults.append(it.url))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture
def page(visit, tmp_path, made_up, write_wav):
    """The page of four tracks, after it was moved together with its music."""
    music = tmp_path / "before" / "music"
    parts = [(10, 0.5, -0.5, True), (20, None, None, True), (40, -0.25, 0.75, False)]
    suite = write_wav(music / "50% #1? é+.wav", np.zeros(40 * 8000), 8000)
    tracks = [
        Track(made_up(suite, 0.4, -0.4, parts=parts, tempo=70.0), "Suite", "Åsa"),
        Track(made_up(music / "pop/dance.wav", 0.6, 0.6, tempo=128.0, nostalgia=0.1)),
        Track(made_up(music / "caf\udce9.wav", -0.7, -0.6, mode="minor", nostalgia=0.8), "Dirge"),
        Track(made_up(music / "<b>.wav", -0.5, 0.5, tempo=float("nan")), MARKUP, "Zed"),
    ]
    write_report(iter(tracks), tmp_path / "before" / "pages" / "out.html")
    (tmp_path / "before").rename(tmp_path / "after")
    return visit(tmp_path / "after" / "pages" / "out.html")


def listed(page, *names):
    expect(page.locator("#rows button")).to_have_text([re.compile(name) for name in names])


def pixel(page, valence, arousal):
    box = page.locator("#plane").bounding_box()
    half = box["width"] / 2
    return box["x"] + half * (1 + valence / 1.1), box["y"] + half * (1 - arousal / 1.1)


def test_browser_plays_a_segment_and_draws_the_curve(page):
    expect(page.locator("#segments button")).to_have_text(
        ["0:00\N{EN DASH}0:10 calm", re.compile("silence"), re.compile("changing")]
    )
    page.locator("#segments button").last.click()
    page.wait_for_function("() => document.getElementById('player').currentTime > 20.1")
    assert page.locator("#player").evaluate("it => it.currentTime") < 30
    expect(page.locator("#segments button").last).to_have_attribute("aria-current", "true")
    strokes = page.locator("#arousal-curve").get_attribute("d").split("M")[1:]
    points = [np.array([it.split() for it in line.split("L")], float) for line in strokes]
    assert [(line[0, 0], set(-line[:, 1])) for line in points] == [(6.3, {-0.5}), (506.3, {0.75})]


def test_browser_filters_and_orders(page):
    listed(page, "Suite", "dance", "Dirge", "Zed")
    page.get_by_label("Title, artist or folder").fill("ASA suite")
    listed(page, "Suite")
    page.get_by_label("Title, artist or folder").fill("pop/")
    listed(page, "dance")
    page.get_by_text("Clear filters").click()
    page.get_by_label("tense").uncheck()
    page.get_by_label("Order by").select_option(label="nostalgia")
    listed(page, "Dirge", "Suite", "dance")
    page.get_by_label("Tempo, BPM from").fill("90")
    listed(page, "Dirge", "dance")
    page.get_by_label("Mode").select_option("major")
    listed(page, "dance")
    expect(page.locator("#count")).to_have_text("1 of 4 tracks")


def test_browser_plane_by_pointer(page):
    page.mouse.click(*pixel(page, -0.7, -0.6))
    expect(page.locator("#title")).to_have_text("Dirge")
    expect(page.locator("#unplayable")).to_be_visible()
    page.mouse.move(*pixel(page, 0.1, 0.9))
    page.mouse.down()
    page.mouse.move(*pixel(page, 0.9, -0.9), steps=3)
    page.mouse.up()
    listed(page, "Suite", "dance")


def test_browser_by_keyboard(page):
    page.keyboard.press("Tab")
    for key, title in [("Up", "dance"), ("Left", "Zed"), ("Down", "Dirge"), ("Right", "Suite")]:
        page.keyboard.press(f"Arrow{key}")
        expect(page.locator("#title")).to_contain_text(title)
    page.keyboard.press("Enter")
    expect(page.locator("#player")).to_have_js_property("paused", False)
    page.locator("summary").focus()
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#title")).to_have_text("dance")


def test_browser_shows_markup_as_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#rows button").last.click()
    page.locator("summary").click()
    expect(page.locator("#title")).to_have_text(f"Zed \N{EN DASH} {MARKUP}")
    expect(page.locator("#file")).to_have_text("../music/<b>.wav")
    expect(page.locator("img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_browser_with_no_tracks(visit, tmp_path):
    write_report([], tmp_path / "out.html")
    expect(visit(tmp_path / "out.html").locator("#page")).to_have_text("No tracks")


def test_browser_with_ten_thousand_tracks(visit, tmp_path, made_up):
    places = np.random.default_rng(0).uniform(-1, 1, (10_000, 2)).tolist()
    tracks = (Track(made_up(f"{n}.mp3", *place)) for n, place in enumerate(places))
    write_report(tracks, tmp_path / "out.html")
    page = visit(tmp_path / "out.html")
    expect(page.locator("#count")).to_have_text("10,000 of 10,000 tracks")
    assert page.locator("*").count() < 400
    page.get_by_text("Next").click()
    expect(page.locator("#rows button").first).to_have_text("15")
    page.get_by_label("Title, artist or folder").fill("9999.mp3")
    listed(page, "9999")


def test_a_long_track_adds_little_to_the_page(tmp_path, made_up):
    write_report([Track(made_up("a", 0, 0, parts=[(7200, 0.5, 0.5, True)]))], tmp_path / "out.html")
    text = (tmp_path / "out.html").read_text(encoding="utf-8")
    data = re.search('"application/json">(.*?)</script>', text, re.DOTALL)[1]
    assert len(data) < 1500
    assert json.loads(data)[0]["step"] == 30
