"""Pages, assignment, qualification and the crowd platforms, through the HTTP interface."""

import json
import time
from collections import Counter

import numpy as np
import pytest

from affetto.survey import assignment, export
from affetto.survey.questions import GEMS

PLAIN = {"kind": "continuous", "mood_words": False, "dimensions": ["arousal"], "batch": 1}
TEST = {
    "clips": [{"audio": "rising.wav", "arousal": "rises"}],
    "questions": [{"text": "Which are moods?", "options": ["a", "b", "c"], "answer": ["a", "c"]}],
}


def raters_per_track(site):
    return export.corpus_tables(site.survey)["ratings"].groupby("track")["rater"].nunique()


def test_a_batch_is_three_clips_for_one_dimension_at_a_time(serve):
    person, seen = serve({"kind": "continuous", "listen_first": True}).join(), []
    while person.page["name"] != "pause":
        seen.append((person.page["name"], person.page.get("dimension")))
        last = person.page["progress"]
        person.answer()
    valence = [(name, "valence") for name in ["instructions", *["listen", "trace", "rating"] * 3]]
    arousal = [(name, "arousal") for name in ["instructions", *["trace", "rating", "about"] * 3]]
    assert seen == [("intake", None), ("mood", None), *valence, *arousal]
    assert last == {"done": 17, "of": 18, "text": "Clip 3 of 3"}


def test_the_extremes_of_a_clip_are_asked_and_exported(serve):
    site = serve({"kind": "continuous", "extremes": True})
    site.join().until("rating").answer({"valence": 5, "lowest_valence": 2, "highest_valence": 8})
    ratings = export.corpus_tables(site.survey)["ratings"]
    assert ratings.loc[0, ["lowest_valence", "valence", "highest_valence"]].tolist() == [2, 5, 8]


def test_an_answer_counts_once_and_a_page_survives_a_restart(serve):
    site = serve("scales")
    person = site.join().until("scales").answer()
    page, (path, body) = person.page, person.sent
    site.start()
    assert person.reload() == page
    assert person.call("POST", path, body).json() == page
    assert person.join().json() == page
    body["values"]["tempo"] = body["values"]["tempo"] % 10 + 1
    assert person.call("POST", path, body).status_code == 409
    assert len(export.corpus_tables(site.survey)["ratings"]) == 1


@pytest.mark.parametrize("task", ["game", {"kind": "scales", "batch": 5}])
def test_tracks_are_assigned_until_each_has_its_raters(serve, task):
    site = serve(task, raters=3)
    people = [site.join() for _ in range(5)]
    while busy := [person for person in people if person.reload()["name"] != "end"]:
        for person in busy:
            person.answer()
    assert raters_per_track(site).tolist() == [3] * 12


def test_an_abandoned_batch_goes_to_others_and_may_still_be_finished(serve, monkeypatch):
    site = serve({"kind": "scales", "batch": 12}, raters=1)
    away = site.join().until("scales")
    other = site.join().answer()
    assert other.page["name"] == "end"
    later = time.time() + 3601
    monkeypatch.setattr(assignment.time, "time", lambda: later)
    assert other.reload()["name"] == "instructions"
    other.until("end")
    away.answer()
    assert Counter(raters_per_track(site)) == {1: 11, 2: 1}


def test_a_rejected_rater_is_replaced_and_not_exported(serve):
    site = serve("scales", raters=1)
    first = site.join().until("end")
    site.decide(first, "reject")
    second = site.join().until("end")
    assert set(export.corpus_tables(site.survey)["ratings"]["rater"]) == {second.page["rater"]}
    site.decide(first, "approve")
    assert raters_per_track(site).tolist() == [2] * 12


@pytest.fixture(scope="module")
def tracer(serve):
    return serve(PLAIN).join().until("trace")


@pytest.mark.parametrize(
    ("samples", "why"),
    [
        ([], "start to end"),
        ([[0, 0], [1, 1], [2, 0]], "start to end"),
        ([[2, 0], [3, 1], [4, 0]], "start to end"),
        ([[0, 0], [0.2, 1], [4, 0]], "Nothing was recorded for 4 seconds"),
        ([[0, 0], [2, 1], [1, 1], [4, 0]], "properly"),
        ([[0, 0], [2, 7], [4, 0]], "properly"),
        ([[0, 0], [2, float("nan")], [4, 0]], "finite"),
        ([[0, 0], [2, 0], [4, 0]], "never moved"),
    ],
)
def test_a_trace_that_failed_is_caught_on_the_spot(tracer, samples, why):
    key = tracer.page["key"]
    response = tracer.post(samples=samples)
    assert response.status_code == 422
    assert why in response.json()["detail"]
    assert tracer.reload()["key"] == key


def test_a_still_slider_is_taken_once_it_is_confirmed(serve):
    person = serve(PLAIN).join().until("trace")
    assert person.answer(samples=[[0, 0], [2, 0], [4, 0]], steady=True).page["name"] == "rating"


def test_faulty_answers_are_refused(serve):
    player = serve("game").join()
    for values in ({"mood": 6}, {"mood": None}, {"mood": True}, {"age": "x"}, {"gender": ["male"]}):
        assert player.post(values).status_code == 422
    assert player.post(skip=True).status_code == 422
    player.until("game")
    for emotions in ([], [*GEMS][:4], ["power", "power"], ["joy"], [["power"]], "power"):
        assert player.post({"emotions": emotions}).status_code == 422
    assert player.post({"label": "x" * 1001}).status_code == 422
    assert player.post(skip=True, genre="polka").status_code == 422
    assert "listen" in player.post(listened_s=1).text

    marker = serve("segments").join().until("segments")
    passing = {"transition": True}
    for ends, more in ([2], passing), ([3, 2, 4], passing), ([0.1, 4], passing), ([4], {}):
        assert marker.post(segments=[{"end_s": end} | more for end in ends]).status_code == 422


def test_the_genre_is_random_and_lasts_until_it_is_switched(serve):
    site = serve("game", raters=100)
    players = [site.join().until("game") for _ in range(12)]
    assert len({player.page["genre"] for player in players}) > 1
    assert len({json.dumps(player.page["buttons"]) for player in players}) > 10
    player = players[0]
    wanted = next(genre for genre in player.page["genres"] if genre != player.page["genre"])
    player.answer(skip=True, genre=wanted)
    for left in (10, 9, 8):
        assert (site.survey.tracks[player.track].genre, player.page["countdown"]) == (wanted, left)
        player.answer()
    assert player.page["genre"] != wanted  # It has only three tracks.


def test_the_score_is_the_mean_correlation_with_three_or_more_others(serve):
    site = serve({"kind": "game", "batch": 2})
    first = site.join().until("game").answer({"emotions": ["power"]})
    first.answer({"emotions": ["sadness"]})
    assert first.page["results"]["score"] is None
    invitation = first.page["results"]["invitation"]
    for emotions in (["power"], ["power", "tension"]):
        friend = site.join(invitation=invitation).until("game")
        friend.answer({"emotions": emotions}).answer({"emotions": emotions})
    shown = friend.page["results"]
    assert [song["others"] for song in shown["playlist"]] == [None, None]
    assert shown["friends"] == [{"invited_you": True, "songs": 2}]

    last = site.join(invitation=invitation).until("game").answer({"emotions": ["power"]})
    mine = [name == "power" for name in GEMS]
    ticks = [{"power": 3, "tension": 1}, {"power": 2, "tension": 1, "sadness": 1}]
    scores = [np.corrcoef(mine, [song.get(name, 0) for name in GEMS])[0, 1] for song in ticks]
    assert last.page["score"] == pytest.approx(scores[0])
    last.answer({"emotions": ["power"]})
    assert last.page["results"]["score"] == pytest.approx(np.mean(scores))


def test_qualification_has_a_scored_stage_and_then_the_owner(serve):
    site = serve("scales", qualification=TEST)
    wrong = site.join().until("test").answer({"q0": ["a"]}).answer({"q0": "rises"})
    assert wrong.page["status"] == "failed"
    right = site.join().until("test")
    assert "answer" not in json.dumps(right.page)
    right.answer({"q0": ["c", "a"]}).answer({"q0": "rises"}).answer({"description": "It swells."})
    assert right.reload()["status"] == "pending"
    site.decide(right, "approve")
    assert right.reload()["name"] == "instructions"
    right.answer().answer()
    overview = site.owner().json()
    assert [count for _, count in overview["funnel"]] == [2, 2, 2, 1, 1, 1, 0]
    assert overview["participants"][1]["description"] == "It swells."


def test_each_mturk_assignment_is_one_batch_with_its_own_code(serve):
    site = serve({"kind": "scales", "batch": 2}, crowd={"platform": "mturk"})
    assert site.join(worker="W", session="ASSIGNMENT_ID_NOT_AVAILABLE").response.is_error
    assert site.join().response.is_error
    worker = site.join(worker="W", session="A1", submit_to="https://www.mturk.com/").until("end")
    first = worker.page["completion"]
    assert first["action"] == "https://www.mturk.com/mturk/externalSubmit"
    assert first["assignmentId"] == "A1"
    worker.join(worker="W", session="A2", submit_to="https://elsewhere.invalid")
    assert worker.page["name"] == "instructions"
    second = worker.until("end").page["completion"]
    assert [*second] == ["code"]
    assert [visit["code"] for visit in site.owner().json()["visits"]] == [
        first["code"],
        second["code"],
    ]
    assert raters_per_track(site).sum() == 4


def test_prolific_gets_the_code_that_fits_the_outcome(serve):
    crowd = {"platform": "prolific", "completion_code": "DONE1", "screening_code": "OUT1"}
    site = serve({"kind": "scales", "batch": 1}, crowd=crowd, qualification=TEST)
    assert "DONE1" not in site.http.get("/api/study").text
    worker = site.join(worker="5f1a", session="s1").until("test")
    worker.answer({"q0": ["a", "c"]}).answer({"q0": "rises"}).answer()
    assert worker.page["completion"]["code"] == "OUT1"
    site.decide(worker, "approve")
    worker.join(worker="5f1a", session="s2")
    link = worker.until("end").page["completion"]["link"]
    assert link == "https://app.prolific.com/submissions/complete?cc=DONE1"
