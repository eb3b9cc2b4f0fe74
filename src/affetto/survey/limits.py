"""Limits on rates and sizes, and the headers that keep pages to their own host."""

import threading
import time
from collections import Counter

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from affetto.survey.questions import Refusal

MAX_BODY_BYTES = 512 * 1024


class Rate:
    """So many events for each key in a period. All counts start again when the period ends."""

    def __init__(self, most: int, period_s: float) -> None:
        self._most, self._period_s = most, period_s
        self._counts: Counter[object] = Counter()
        self._until = 0.0
        self._lock = threading.Lock()

    def spend(self, key: object) -> None:
        with self._lock:
            if time.monotonic() >= self._until:
                self._counts.clear()
                self._until = time.monotonic() + self._period_s
            self._counts[key] += 1
            if self._counts[key] > self._most:
                raise Refusal("There have been too many requests. Please wait a while.", 429)


class Guard:
    """Adds the headers. `partners` may frame the pages and receive their forms."""

    def __init__(self, app: ASGIApp, *, partners: tuple[str, ...]) -> None:
        self._app = app
        others = " ".join(partners) or "'none'"
        self._headers = {
            "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
            f"base-uri 'none'; form-action {others}; frame-ancestors {others}",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        await self._app(scope, receive, with_headers)
