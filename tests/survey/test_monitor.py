import krippendorff
import numpy as np
import pytest

from affetto.survey import export

CHECK = "/rising.wav"
ONE_SCALE = {"kind": "scales", "batch": 13, "scales": [{"name": "speed", "text": "Speed"}]}


def suspicions(site):
    """Per participant, without the haste that every simulated one shows."""
    people = site.owner().json()["participants"]
    return [[why for why in person["suspect"] if "faster" not in why] for person in people]


@pytest.mark.parametrize(
    ("task", "expected", "page", "right", "wrong"),
    [
        (
            "game",
            {"sadness": [0, 0]},
            "game",
            {"values": {"emotions": ["power"]}},
            {"values": {"emotions": ["sadness"]}},
        ),
        (
            {"kind": "continuous", "dimensions": ["arousal"]},
            {"arousal": "rises"},
            "trace",
            {"samples": [[0, 0], [1, -0.8], [4, 0.9]]},
            {"samples": [[0, 0], [1, 0.8], [4, 0.1]]},
        ),
        (
            "segments",
            {"boundaries_s": [2]},
            "segments",
            {},
            {"segments": [{"end_s": 4, "transition": True}]},
        ),
    ],
)
def test_a_hidden_check_finds_who_misses_it(serve, task, expected, page, right, wrong):
    site = serve(task, checks=[{"audio": "rising.wav", "expect": expected}], check_every=2)
    for answer in (right, wrong):
        person, pages = site.join(), {}
        while len(pages) < 2:
            is_check = person.until(page).track == CHECK
            pages[is_check] = person.page
            person.answer(**answer if is_check else {})
        assert pages[True].keys() == pages[False].keys()
        assert "rising" not in str(pages[True])
    assert suspicions(site) == [[], ["failed 1 of 1 checks"]]
    for table in export.corpus_tables(site.survey).values():
        assert CHECK not in set(table.get("track", []))


def test_agreement_and_suspects_on_a_panel_whose_habits_are_known(serve):
    site = serve(ONE_SCALE)
    truth = {name: 1 + number % 5 for number, name in enumerate(site.survey.tracks)}
    habits = [int, int, int, lambda v: min(5, v + 1), lambda v: 6 - v, lambda v: 3]
    for habit in habits:
        person = site.join().until("scales")
        while person.page["name"] == "scales":
            person.answer({"speed": habit(truth[person.track])})
    contrary, constant = ["correlates -1.00 with the other raters"], "gave the same answer"
    assert suspicions(site) == [[], [], [], [], contrary, [f"{constant} to all 12 tracks"]]
    overview = site.owner().json()
    table = [[habit(value) for value in truth.values()] for habit in habits]
    reference = krippendorff.alpha(np.array(table), level_of_measurement="ordinal")
    assert overview["agreement"][0]["value"] == pytest.approx(reference)
    assert [track["rated"] for track in overview["coverage"]] == [6] * 12
    assert "answered 12 pages faster" in overview["participants"][0]["suspect"][0]


@pytest.mark.parametrize(
    ("task", "answer"),
    [("continuous", {"samples": [[0, 0], [2, 1], [4, 0]]}), ("segments", {})],
)
def test_equal_curves_and_boundaries_agree_fully(serve, task, answer):
    site = serve({"kind": task, "batch": 12})
    assert all(row["value"] is None for row in site.owner().json()["agreement"])
    for _ in range(2):
        person = site.join()
        while person.page["name"] != "end":
            person.answer(**answer)
    assert site.owner().json()["agreement"][-1]["value"] == pytest.approx(1)
