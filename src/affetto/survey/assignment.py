"""Which track a participant gets next.

A track counts towards its target while someone holds it, and for good once it is rated. A hold
lapses after a silence, but whoever comes back may still finish.
"""

import random
import time

from affetto.survey.store import Db, Row
from affetto.survey.survey import Survey

_UNHEARD = "track NOT IN (SELECT track FROM assignments WHERE participant = :id)"
_WANTED = f"SELECT track FROM tracks WHERE taken < target AND {_UNHEARD}"


def assign(db: Db, survey: Survey, person: Row) -> str | None:
    """Hold a track for the participant, or now and then a check clip in its place."""
    track = _choose(db, survey, person)
    if track is None:
        return None
    if check := _due_check(db, survey, person):
        track = check
    elif genre := survey.tracks[track].genre:
        db.execute("UPDATE participants SET genre = ? WHERE id = ?", (genre, person["id"]))
    db.execute(
        "INSERT INTO assignments (participant, track, batch, held_until) VALUES (?, ?, ?, ?)",
        (person["id"], track, person["batch"], _deadline(survey)),
    )
    return track


def any_left(db: Db, survey: Survey, person: Row) -> bool:
    return _choose(db, survey, person) is not None


def open_genres(db: Db, person: Row) -> set[str]:
    query = f"SELECT DISTINCT genre FROM tracks WHERE taken < target AND {_UNHEARD}"
    return {row["genre"] for row in db.execute(query, dict(person))}


def renew(db: Db, survey: Survey, person: Row) -> None:
    db.execute(
        "UPDATE assignments SET held_until = ? WHERE participant = ? AND held_until IS NOT NULL",
        (_deadline(survey), person["id"]),
    )


def release(db: Db, person: Row, track: str, *, done: bool) -> None:
    db.execute(
        "UPDATE assignments SET done = ?, counted = ?, held_until = NULL "
        "WHERE participant = ? AND track = ?",
        (done, done, person["id"], track),
    )


def done_in_batch(db: Db, person: Row) -> int:
    query = "SELECT count(*) FROM assignments WHERE participant = :id AND batch = :batch AND done"
    return db.execute(query, dict(person)).fetchone()[0]


def _deadline(survey: Survey) -> float:
    return time.time() + 60 * survey.study.hold_minutes


def _choose(db: Db, survey: Survey, person: Row) -> str | None:
    db.execute(
        "UPDATE assignments SET counted = 0, held_until = NULL WHERE held_until < ?", (time.time(),)
    )
    queries = [f"{_WANTED} ORDER BY 1.0 * taken / target, random() LIMIT 1"]
    if survey.study.task.kind == "game":
        queries = [
            # A friend follows the inviter's sequence, even past a track's target.
            "SELECT track FROM assignments JOIN tracks USING (track) WHERE participant = :inviter "
            f"AND done AND target AND (NOT :chose_genre OR genre = :genre) AND {_UNHEARD} "
            "ORDER BY id LIMIT 1",
            f"{_WANTED} ORDER BY genre IS :genre DESC, random() LIMIT 1",
        ]
    for query in queries:
        if found := db.execute(query, dict(person)).fetchone():
            return found["track"]
    return None


def _due_check(db: Db, survey: Survey, person: Row) -> str | None:
    """Each participant meets each check once, at places that differ between participants."""
    if not survey.checks:
        return None
    query = "SELECT track FROM assignments WHERE participant = ?"
    heard = {row["track"] for row in db.execute(query, (person["id"],))}
    unheard = [check for check in survey.checks if check not in heard]
    due = (len(heard) + person["check_offset"]) % survey.study.check_every == 0
    return random.choice(unheard) if due and unheard else None
