"""Participants: joining, the crowd platforms' ids and codes, the owner's decisions, deletion."""

import hashlib
import random
import secrets
import time
from typing import Annotated, Literal

from pydantic import Field

from affetto.options import Options
from affetto.survey.questions import GEMS, Refusal
from affetto.survey.store import Db, Row, Store
from affetto.survey.study import Study
from affetto.survey.survey import Survey

MTURK_SITES = ("https://www.mturk.com", "https://workersandbox.mturk.com")
_MTURK_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
_PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc="

_Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{0,64}$")]


class Joining(Options):
    """worker, session and job are MTurk's workerId, assignmentId and hitId, or Prolific's
    PROLIFIC_PID, SESSION_ID and STUDY_ID."""

    consent: Literal[True]
    invitation: _Id = ""
    worker: _Id = ""
    session: _Id = ""
    job: _Id = ""
    submit_to: str = Field(default="", max_length=100)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def by_token(db: Db, token: str) -> Row | None:
    return db.execute("SELECT * FROM participants WHERE token = ?", (digest(token),)).fetchone()


def by_id(db: Db, number: int) -> Row:
    return db.execute("SELECT * FROM participants WHERE id = ?", (number,)).fetchone()


def join(db: Db, survey: Survey, token: str, joining: Joining) -> Row:
    """The participant who holds `token`. The browser makes it, so asking twice does no harm."""
    if not survey.study.crowd:
        return by_token(db, token) or _enrol(db, survey, token, None, joining.invitation)
    if joining.session == _MTURK_PREVIEW:
        raise Refusal("Accept the HIT before you begin.")
    worker = joining.worker.upper() if survey.study.crowd.platform == "mturk" else joining.worker
    if not worker:
        raise Refusal("Please give your worker id.")
    person = (
        by_token(db, token)
        or _returning(db, token, worker, joining.session)
        or _enrol(db, survey, token, worker, joining.invitation)
    )
    if person["worker"] != worker:
        raise Refusal("This browser is in use by another worker.", 409)
    site = joining.submit_to.rstrip("/")
    keys = (person["id"], joining.session)
    db.execute(
        "INSERT OR IGNORE INTO visits (participant, session, job, submit_to, code) "
        "VALUES (?, ?, ?, ?, ?)",
        (*keys, joining.job, site if site in MTURK_SITES else None, secrets.token_hex(5).upper()),
    )
    db.execute(
        "UPDATE participants SET visit = "
        "(SELECT id FROM visits WHERE participant = ? AND session = ?) WHERE id = ?",
        (*keys, person["id"]),
    )
    return by_id(db, person["id"])


def _returning(db: Db, token: str, worker: str, session: str) -> Row | None:
    """A worker in another browser. A worker id is no secret, so it is not proof enough."""
    person = db.execute("SELECT * FROM participants WHERE worker = ?", (worker,)).fetchone()
    if person is None:
        return None
    query = "SELECT 1 FROM visits WHERE participant = ? AND session = ? AND session != ''"
    if person["token"] and not db.execute(query, (person["id"], session)).fetchone():
        raise Refusal(
            "This worker id has begun in another browser. Go on there, or ask the study's owner "
            "to let you in again.",
            409,
        )
    db.execute("UPDATE participants SET token = ? WHERE id = ?", (digest(token), person["id"]))
    return person


def _enrol(db: Db, survey: Survey, token: str, worker: str | None, invitation: str) -> Row:
    study = survey.study
    if db.execute("SELECT count(*) FROM participants").fetchone()[0] >= study.limits.participants:
        raise Refusal("This study has all the participants that it can take.", 403)
    return db.execute(
        "INSERT INTO participants (rater, token, worker, status, invitation, inviter, "
        "button_order, check_offset, genre, consented) VALUES (?, ?, ?, ?, ?, "
        "(SELECT id FROM participants WHERE invitation = ?), ?, ?, ?, ?) RETURNING *",
        (
            *(f"r{secrets.token_hex(6)}", digest(token), worker),
            *("testing" if study.qualification else "active", secrets.token_hex(12), invitation),
            "|".join(random.sample([*GEMS], len(GEMS))),
            random.randrange(study.check_every),
            random.choice(survey.genres) if survey.genres else None,
            time.time(),
        ),
    ).fetchall()[0]


def visit(db: Db, person: Row) -> Row | None:
    return db.execute("SELECT * FROM visits WHERE id = ?", (person["visit"],)).fetchone()


def completion(study: Study, visit: Row | None) -> dict[str, str] | None:
    """What a worker takes back to the platform, once there is nothing more to do."""
    if not study.crowd or visit is None or not visit["answers"]:
        return None
    if study.crowd.platform == "prolific":
        code = study.crowd.completion_code if visit["batches"] else study.crowd.screening_code
        return {"code": code, "link": _PROLIFIC_RETURN + code} if code else None
    if not (visit["submit_to"] and visit["session"]):
        return {"code": visit["code"]}
    action = f"{visit['submit_to']}/mturk/externalSubmit"
    return {"code": visit["code"], "action": action, "assignmentId": visit["session"]}


def find(db: Db, name: str) -> Row:
    """A participant by rater id or worker id."""
    query = "SELECT * FROM participants WHERE rater = ? OR worker = ? COLLATE NOCASE"
    person = db.execute(query, (name, name)).fetchone()
    if person is None:
        raise Refusal(f"There is no participant with the rater or worker id {name!r}.", 404)
    return person


def decide(db: Db, name: str, decision: Literal["approve", "reject", "unlock"]) -> None:
    """A rejected participant's answers are kept, but are neither counted nor exported."""
    person = find(db, name)
    if decision == "unlock":
        if not person["worker"]:
            raise Refusal("Only a worker can be let in again.")
        db.execute("UPDATE participants SET token = NULL WHERE id = ?", (person["id"],))
        return
    approved = decision == "approve"
    status = "active" if approved else "rejected"
    if status != person["status"]:
        db.execute("UPDATE participants SET status = ? WHERE id = ?", (status, person["id"]))
        db.execute(
            "UPDATE assignments SET counted = done AND ?, held_until = NULL WHERE participant = ?",
            (approved, person["id"]),
        )


def delete(store: Store, name: str) -> None:
    """Remove all that is stored about a participant. Their tracks are assigned anew."""
    with store.writing() as db:
        db.execute("DELETE FROM participants WHERE id = ?", (find(db, name)["id"],))
    store.purge()
