import re
import shutil
from pathlib import Path

import pytest

from affetto.errors import DataError, SettingsError
from affetto.survey.music import find_tracks, prepare
from affetto.survey.study import read_study

START = "title: Étude\nconsent: Yes\nmusic: music\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.yml").write_text(text, encoding)
    return read_study(tmp_path / "study.yml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_words_that_yaml_would_convert_stay_as_typed(tmp_path, encoding):
    test = "qualification: {questions: [{text: 1984, options: [yes, no, 007], answer: no}]}\n"
    study = read(tmp_path, f"{START}task: game\npersonality: yes\nchecks:\n{test}", encoding)
    (question,) = study.qualification.questions
    assert (question.options, question.answer) == (["yes", "no", "007"], "no")
    assert (study.title, study.personality) == ("Étude", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: game\nraiters: 3", "raiters: there is no such setting"),
        ("task: game\nraters: 3\nraters: 4", "raters is set twice"),
        ("task: quiz", "'game', 'continuous', 'segments', 'scales'"),
        ("task: game\nquestions: [{name: a, text: Slow, or fast}]", "line 5: put quotes around"),
        ("task: game\ncaveat: Note: a pilot", "quotes around a text that has a colon"),
        ("task: [game", "not valid YAML"),
        ("task: {kind: scales, scales: [{name: age, text: Age}]}", "the name age is taken"),
        ("task: {kind: scales, scales: [{name: song, text: Song}]}", "the name song is taken"),
        ("task: {kind: continuous, dimensions: [valence, valence]}", "valence is taken"),
        ("task: game\nchecks: [{audio: a.mp3, expect: {valence: rises}}]", "can check only"),
        ("task: scales\nchecks: [{audio: a.mp3, expect: {tempo: [9, 12]}}]", "within 1 to 10"),
        ("task: game\ncrowd: {platform: prolific}", "completion_code"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        read(tmp_path, START + text)


def test_the_examples_in_the_manual_are_valid(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "study-file.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert len(examples) > 2
    for example in examples:
        task = "" if "task:" in example else "task: continuous\n"
        read(tmp_path, example if "title:" in example else START + task + example)


def test_the_task_cannot_change_under_its_answers(serve):
    site = serve("game")
    site.join()
    site.path.write_text(site.path.read_text().replace("game", "scales"))
    with pytest.raises(SettingsError, match="another task"):
        site.start()


def test_tracks_can_come_and_go_and_have_targets_of_their_own(serve, music, tmp_path):
    shutil.copytree(music / "music" / "audio", tmp_path / "audio")
    (tmp_path / "tracks.csv").write_text("track\ndemo-01\ndemo-02\n")
    site = serve("scales", music=str(tmp_path), raters=1)
    early = site.join().until("scales")
    (tmp_path / "tracks.csv").write_text("Track;Raters\ndemo-03;\ndemo-04;2\n")
    site.start()
    early.reload()
    for person in (early, site.join(), site.join()):
        person.until("end")
    coverage = site.owner().json()["coverage"]
    assert {row["track"]: row["rated"] for row in coverage} == {"demo-03": 1, "demo-04": 2}


def test_music_that_cannot_be_served_is_named(tmp_path):
    with pytest.raises(DataError, match="not a folder with audio files"):
        find_tracks(tmp_path / "missing")
    (tmp_path / "broken.mp3").write_text("not sound")
    with pytest.raises(DataError, match=r"broken\.mp3 cannot be served"):
        prepare({"broken": tmp_path / "broken.mp3"}, tmp_path / "cache")
    (tmp_path / "tracks.csv").write_text("track\nbroken\nabsent\n")
    with pytest.raises(DataError, match="line 3, column track: there is no audio file"):
        find_tracks(tmp_path)
    (tmp_path / "two\nlines.mp3").touch()
    with pytest.raises(DataError, match="rename it"):
        find_tracks(tmp_path)
