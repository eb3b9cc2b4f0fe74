"""The HTTP interface.

Secrets travel in the Authorization header and never in cookies, so no other site can act for a
participant or the owner, and the pages work inside MTurk's frame.
"""

import os
import secrets
import socket
from pathlib import Path
from typing import Literal

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from affetto.errors import AffettoError, SettingsError
from affetto.survey import export, flow, pages, people
from affetto.survey.answers import Answer
from affetto.survey.limits import MAX_BODY_BYTES, Guard, Rate
from affetto.survey.questions import Refusal
from affetto.survey.store import Db, Row
from affetto.survey.survey import Survey

SECRET_VARIABLE = "AFFETTO_SURVEY_SECRET"
MIN_SECRET_LENGTH = 16
MIN_TOKEN_LENGTH = 32
REFUSALS_PER_MINUTE = 60
_STATIC = Path(__file__).parent / "static"


def owner_secret(survey: Survey) -> str:
    secret = os.environ.get(SECRET_VARIABLE) or survey.random_fact("secret")
    if len(secret) < MIN_SECRET_LENGTH or not (secret.isascii() and secret.isprintable()):
        raise SettingsError(f"{SECRET_VARIABLE} needs {MIN_SECRET_LENGTH} or more ASCII characters")
    return secret.strip()


def create_app(survey: Survey) -> FastAPI:
    """The application for a survey that has been prepared."""
    app = FastAPI(openapi_url=None, max_body_size=MAX_BODY_BYTES)
    crowd = survey.study.crowd
    on_mturk = crowd and crowd.platform == "mturk"
    app.add_middleware(Guard, partners=("https://*.mturk.com",) if on_mturk else ())
    strangers = Rate(REFUSALS_PER_MINUTE, 60)
    app.include_router(_participant_routes(survey, strangers))
    app.include_router(_owner_routes(survey, strangers))
    app.mount("/", StaticFiles(directory=_STATIC, html=True))

    @app.exception_handler(AffettoError)
    async def refused(_: Request, error: AffettoError) -> Response:
        return JSONResponse({"detail": str(error)}, getattr(error, "status", 409))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        place = ascii(".".join(map(str, fault["loc"][1:])))[:100]
        return JSONResponse({"detail": f"{place} cannot be used: {fault['msg']}"}, 422)

    return app


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _participant_routes(survey: Survey, strangers: Rate) -> APIRouter:
    """Transactions are short and take turns anyway, so they run on the loop, not in threads."""
    routes, study, store = APIRouter(), survey.study, survey.store
    joins = Rate(study.limits.joins_per_hour, 3600)
    requests = Rate(study.limits.requests_per_minute, 60)
    about = {
        "id": survey.random_fact("id"),
        "title": study.title,
        "consent": [part for part in study.consent.split("\n\n") if part.strip()],
        "platform": study.crowd and study.crowd.platform,
    }

    def known(db: Db, request: Request) -> Row:
        person = people.by_token(db, _bearer(request))
        if person is None:
            strangers.spend(_address(request))
            raise Refusal("You have not joined this study.", 401)
        requests.spend(person["id"])
        return person

    @routes.get("/api/study")
    async def describe() -> Response:
        return JSONResponse(about)

    @routes.post("/api/join")
    async def join(request: Request, joining: people.Joining) -> Response:
        if len(_bearer(request)) < MIN_TOKEN_LENGTH:
            raise Refusal(f"A token needs at least {MIN_TOKEN_LENGTH} characters.", 401)
        joins.spend(_address(request))
        with store.writing() as db:
            person = people.join(db, survey, _bearer(request), joining)
            return JSONResponse(pages.view(db, survey, person["id"]))

    @routes.get("/api/page")
    async def page(request: Request) -> Response:
        with store.writing() as db:
            return JSONResponse(pages.view(db, survey, known(db, request)["id"]))

    @routes.post("/api/answers/{key}")
    async def record(request: Request, key: str, answer: Answer) -> Response:
        with store.writing() as db:
            person = known(db, request)
            flow.record(db, survey, person, key, answer)
            return JSONResponse(pages.view(db, survey, person["id"]))

    @routes.delete("/api/me")
    def withdraw(request: Request) -> None:
        with store.reading() as db:
            rater = known(db, request)["rater"]
        people.delete(store, rater)

    @routes.get("/audio/{key}")
    async def audio(request: Request, key: str) -> Response:
        """An audio element sends no header, so the page's random key is the permission."""
        with store.writing() as db:
            query = "SELECT participant, track, answered FROM steps WHERE key = ?"
            step = db.execute(query, (key,)).fetchone()
        if step is None or step["track"] not in survey.clips:
            strangers.spend(_address(request))
            raise Refusal("There is no such audio.", 404)
        requests.spend(step["participant"])
        whole = survey.whole_songs.get(step["track"]) if step["answered"] else None
        # The file's date would set a check clip apart from the tracks.
        neutral = {"Last-Modified": "Thu, 01 Jan 1970 00:00:00 GMT"}
        return FileResponse((whole or survey.clips[step["track"]]).path, headers=neutral)

    return routes


def _owner_routes(survey: Survey, strangers: Rate) -> APIRouter:
    expected = people.digest(owner_secret(survey))

    def is_owner(request: Request) -> None:
        if not secrets.compare_digest(people.digest(_bearer(request)), expected):
            strangers.spend(_address(request))
            raise Refusal("That is not the owner's secret.", 401)

    routes = APIRouter(prefix="/api/owner", dependencies=[Depends(is_owner)])

    @routes.get("/overview")
    def overview() -> Response:
        from affetto.survey import monitor  # Its statistics would slow down every start.

        return JSONResponse(monitor.overview(survey))

    @routes.get("/export")
    def download() -> Response:
        return Response(export.archive(survey), media_type="application/zip")

    @routes.post("/participants/{rater}/{decision}")
    def decide(rater: str, decision: Literal["approve", "reject", "unlock"]) -> None:
        with survey.store.writing() as db:
            people.decide(db, rater, decision)

    @routes.delete("/participants/{rater}")
    def delete(rater: str) -> None:
        people.delete(survey.store, rater)

    return routes


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SettingsError(f"cannot listen on {host} port {port}: {error.strerror}") from None


def create_server(survey: Survey) -> uvicorn.Server:
    # An access log would keep addresses and worker ids after their owner's data is deleted.
    config = uvicorn.Config(
        create_app(survey),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
