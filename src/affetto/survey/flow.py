"""The order of a participant's pages. All of it is in the database, so any request resumes."""

import json
import secrets
import time
from typing import NamedTuple

from affetto.survey import answers, assignment, people
from affetto.survey.questions import Refusal
from affetto.survey.store import Db, Row
from affetto.survey.study import Continuous, clip_id
from affetto.survey.survey import Survey

_OPEN = "SELECT * FROM steps WHERE participant = ? AND answered IS NULL ORDER BY id"


class _Step(NamedTuple):
    name: str
    track: str | None = None
    dimension: str | None = None


def current(db: Db, survey: Survey, participant: int) -> Row | None:
    """The page to show, or None if there is nothing to do now."""
    person = people.by_id(db, participant)
    if person["status"] not in ("testing", "active"):
        return None
    if not db.execute(_OPEN, (participant,)).fetchone():
        planned = _plan(db, survey, person)
        batch = people.by_id(db, participant)["batch"]
        db.executemany(
            "INSERT INTO steps (key, participant, batch, name, track, dimension) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [(secrets.token_hex(16), participant, batch, *step) for step in planned],
        )
    step = db.execute(_OPEN, (participant,)).fetchone()
    if step and step["opened"] is None:
        db.execute("UPDATE steps SET opened = ? WHERE id = ?", (time.time(), step["id"]))
    return step


def record(db: Db, survey: Survey, person: Row, key: str, answer: answers.Answer) -> None:
    """Store the answer to the current page. The same answer sent again changes nothing."""
    query = "SELECT * FROM steps WHERE key = ? AND participant = ?"
    step = db.execute(query, (key, person["id"])).fetchone()
    digest = people.digest(json.dumps(answer.model_dump()))
    if step and step["digest"] == digest:
        return
    shown = step and current(db, survey, person["id"])
    if not shown or shown["key"] != key:
        raise Refusal("That page was no longer open, so its answer was not saved.", 409)
    values = answers.read(survey, step, answer)
    db.execute(
        "UPDATE steps SET answered = ?, digest = ?, local_time = ?, listened_s = ?, answer = ?, "
        "samples = ? WHERE id = ?",
        (
            *(time.time(), digest, answer.local_time, answer.listened_s),
            None if values is None else json.dumps(values),
            json.dumps(answer.samples, separators=(",", ":")) if step["name"] == "trace" else None,
            step["id"],
        ),
    )
    db.execute("UPDATE visits SET answers = answers + 1 WHERE id = ?", (person["visit"],))
    if answer.genre:
        query = "UPDATE participants SET genre = ?, chose_genre = 1 WHERE id = ?"
        db.execute(query, (answer.genre, person["id"]))
    waiting = {row["track"] for row in db.execute(_OPEN, (person["id"],))}
    if step["track"] and step["name"] != "test" and step["track"] not in waiting:
        assignment.release(db, person, step["track"], done=values is not None)
    assignment.renew(db, survey, person)


def _plan(db: Db, survey: Survey, person: Row) -> list[_Step]:
    study = survey.study
    query = "SELECT DISTINCT name FROM steps WHERE participant = ?"
    seen = {row["name"] for row in db.execute(query, (person["id"],))}
    if "intake" not in seen:
        return [_Step("intake"), *([_Step("personality")] if study.personality else [])]
    if person["status"] == "testing":
        if study.qualification:
            return _qualify(db, survey, person, seen)
        people.decide(db, person["rater"], "approve")
    if _has_done_enough(db, survey, person):
        return []
    done = assignment.done_in_batch(db, person)
    if study.task.kind == "game":
        if "instructions" not in seen and assignment.any_left(db, survey, person):
            return [_Step("instructions")]
        if done < study.task.batch and (track := assignment.assign(db, survey, person)):
            return [_Step("game", track)]
        if done and "closing" not in seen:
            return [_Step("closing")]
    elif not done:
        held = (assignment.assign(db, survey, person) for _ in range(study.task.batch))
        return _batch(survey, [track for track in held if track])
    if not done:
        return []
    db.execute("UPDATE participants SET batch = batch + 1 WHERE id = ?", (person["id"],))
    db.execute("UPDATE visits SET batches = batches + 1 WHERE id = ?", (person["visit"],))
    more = not _has_done_enough(db, survey, person) and assignment.any_left(db, survey, person)
    return [_Step("pause")] if more else []


def _has_done_enough(db: Db, survey: Survey, person: Row) -> bool:
    crowd, visit = survey.study.crowd, people.visit(db, person)
    return bool(crowd and visit and visit["batches"] >= crowd.batches)


def _qualify(db: Db, survey: Survey, person: Row, seen: set[str]) -> list[_Step]:
    """1000 Songs 3.3 and thesis 4.4: only those who pass the scored part are asked to write."""
    test = survey.study.qualification
    assert test is not None
    pages = [page for page in [None, *map(clip_id, test.audio)] if test.page(page)]
    if pages and "test" not in seen:
        return [_Step("test", page) for page in pages]
    query = "SELECT answer FROM steps WHERE participant = ? AND name = 'test'"
    marks = [m for (row,) in db.execute(query, (person["id"],)) for m in json.loads(row)["marks"]]
    passed = not marks or sum(marks) / len(marks) >= test.pass_share
    if passed and "description" not in seen:
        return [_Step("description")]
    status = "pending" if passed else "failed"
    db.execute("UPDATE participants SET status = ? WHERE id = ?", (status, person["id"]))
    return []


def _batch(survey: Survey, tracks: list[str]) -> list[_Step]:
    task = survey.study.task
    if not tracks:
        return []
    if not isinstance(task, Continuous):
        return [_Step("instructions"), *(_Step(task.kind, track) for track in tracks)]
    steps = [_Step("mood")] if task.mood_words else []
    for dimension in task.dimensions:
        names = ["listen"] if task.listen_first and dimension == task.dimensions[0] else []
        names += ["trace", "rating"] + (["about"] if dimension == task.dimensions[-1] else [])
        steps.append(_Step("instructions", None, dimension))
        steps += [_Step(name, track, dimension) for track in tracks for name in names]
    return steps
