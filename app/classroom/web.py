"""The pages of rooms, and who may reach them."""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import pandas as pd
import segno
from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from ...analysis.errors import Stopped
from ...cognition.forms import Invalid
from ...scenarios.reporting.exports import write_table
from . import views
from .keeping import Keeper
from .room import Room

PAGES = Path(__file__).with_name("pages")
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; frame-ancestors 'self'; form-action 'none'",
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
COOKIE, COOKIE_SECONDS = "seat", 7 * 86_400
MAX_BODY = 16_384
LONGEST_WAIT = 20
"""Seconds for which a page's question for news is held. Campus proxies cut idle connections from about 30."""
NO_ROOM = "There is no such room. After the address, type the code that the projector shows."


class Allowance:
    """So many events a minute for each key. It is kept in memory only."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.used: dict[Hashable, int] = {}
        self.since = time.monotonic()

    def check(self, key: Hashable) -> None:
        if time.monotonic() > self.since + 60:
            self.used, self.since = {}, time.monotonic()
        if self.used.get(key, 0) >= self.most:
            raise HTTPException(429, "Too many requests; wait a minute.")

    def spend(self, key: Hashable) -> None:
        self.check(key)
        self.used[key] = self.used.get(key, 0) + 1


class Sent(BaseModel):
    """An answer, or an order of the teacher's."""

    number: int = 0
    value: JsonValue = None


def _json(content: object) -> Response:
    return Response(to_json(content), 200, HEADERS, "application/json")


def _file(name: str, allowed: tuple[str, ...]) -> Response:
    if name not in allowed:
        raise HTTPException(404)
    return Response((PAGES / name).read_bytes(), 200, HEADERS, TYPES[Path(name).suffix])


async def _sent(request: Request) -> Sent:
    """Only JSON is taken, which no other site's page can send here unasked."""
    if request.headers.get("content-type") != "application/json":
        raise HTTPException(415)
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY:
            raise HTTPException(413)
    try:
        return Sent.model_validate_json(body)
    except ValidationError:
        raise HTTPException(400) from None


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


class Students:
    """A page needs its room's code, and a seat its own cookie. A whole class may share one address."""

    def __init__(self, rooms: Mapping[str, Room]) -> None:
        self.rooms = rooms
        self.guesses = Allowance(120)
        self.visits = Allowance(12_000)
        self.joins = Allowance(500)
        self.requests = Allowance(1200)

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/{code}", self.typed),
            Route("/{code}/state", self.state),
            Route("/{code}/join", self.join, methods=["POST"]),
            Route("/{code}/answer", self.answer, methods=["POST"]),
            Route("/{code}/words", self.words),
            Route("/{code}/mine.csv", self.download),
            Route("/{code}/{name:path}", self.page),
        ]

    def _find(self, request: Request) -> tuple[Room, int | None]:
        room = self.rooms.get(request.path_params["code"].upper())
        if room and (student := room.student(request.cookies.get(COOKIE, ""))) is not None:
            self.requests.spend((room.code, student))
            return room, student
        self.guesses.check(_address(request))
        if room is None:
            if request.path_params["code"].isalnum():  # a browser's own search for an icon is no guess
                self.guesses.spend(_address(request))
            raise HTTPException(404, NO_ROOM)
        self.visits.spend(_address(request))
        return room, None

    async def typed(self, request: Request) -> Response:
        return RedirectResponse(f"{self._find(request)[0].code}/")

    async def page(self, request: Request) -> Response:
        room, _ = self._find(request)
        if request.path_params["code"] != room.code:  # a cookie's path minds its case
            return RedirectResponse(f"../{room.code}/")
        return _file(request.path_params["name"] or "student.html", ("student.html", "student.js", "room.css"))

    async def words(self, request: Request) -> Response:
        names = ("language", "join", "begin", "rules", "send", "invalid", "offline", "download", "result")
        words = self._find(request)[0].words
        return _json({name: words[name] for name in names})

    async def state(self, request: Request) -> Response:
        """The view, as soon as it is another than the one `seen`."""
        room, student = self._find(request)
        with suppress(TimeoutError, asyncio.CancelledError):  # the second, when the server stops
            async with asyncio.timeout(LONGEST_WAIT):
                while views.tag_for(room, student) == request.query_params.get("seen"):
                    await room.changed.wait()
        return _json(views.for_student(room, student))

    async def join(self, request: Request) -> Response:
        await _sent(request)
        room, student = self._find(request)
        if student is not None or not room.is_open:
            return _json(views.for_student(room, student))
        self.joins.spend(_address(request))
        secret = room.join()
        await room.ledger.safe()
        response = _json(views.for_student(room, room.student(secret)))
        path = request.url.path.removesuffix("join")
        response.set_cookie(COOKIE, secret, COOKIE_SECONDS, path=path, httponly=True, samesite="lax")
        return response

    async def answer(self, request: Request) -> Response:
        room, student = self._find(request)
        if student is None:
            raise HTTPException(403)
        sent = await _sent(request)
        try:
            room.answer(student, sent.number, sent.value)
        except Invalid:
            raise HTTPException(422) from None
        await room.ledger.safe()
        return _json(views.for_student(room, student))

    async def download(self, request: Request) -> Response:
        room, student = self._find(request)
        seat = None if student is None else room.seat_of(student)
        if not (seat and views.has_result(room, seat)):
            raise HTTPException(404)
        content = io.BytesIO()
        write_table(pd.DataFrame(room.lesson.game.debriefing(seat.table.society, seat.agent, room.words).rows), content)
        name = {"content-disposition": f'attachment; filename="my-{room.lesson.game.name}.csv"'}
        return Response(content.getvalue(), 200, HEADERS | name, "text/csv")


class Teacher:
    """Its pages answer only on this machine, and only to a secret."""

    def __init__(self, keeper: Keeper, link: str, is_open: bool) -> None:
        self.keeper = keeper
        self.room = keeper.room
        code = segno.make_qr(link).svg_data_uri(border=2, light="white", omitsize=True)
        self.invitation = {"link": link, "qr": code, "is_open": is_open, "folder": str(keeper.folder.path)}

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/teacher/state", self.state),
            Route("/teacher/order", self.order, methods=["POST"]),
            Route("/teacher/{name:path}", self.page),
        ]

    def _admit(self, request: Request, needs_secret: bool = True) -> None:
        is_here = ip_address(_address(request)).is_loopback and request.url.hostname in ("127.0.0.1", "localhost")
        if not is_here:
            raise HTTPException(404, NO_ROOM)
        if needs_secret and not self.room.is_teacher(request.headers.get("x-teacher", "")):
            raise HTTPException(403, "Open the link that the command printed.")

    def _view(self) -> Response:
        return _json(vars(views.for_teacher(self.room)) | self.invitation | {"is_closed": self.keeper.stored.is_closed})

    async def page(self, request: Request) -> Response:
        """These files hold nothing of the room."""
        self._admit(request, needs_secret=False)
        return _file(request.path_params["name"] or "projector.html", ("projector.html", "projector.js", "room.css"))

    async def state(self, request: Request) -> Response:
        self._admit(request)
        return self._view()

    async def order(self, request: Request) -> Response:
        self._admit(request)
        sent, room = await _sent(request), self.room
        orders: dict[str, Callable[[], None]] = {
            "start": room.start,
            "go on": room.go_on,
            "finish": room.finish,
            "show": lambda: room.show(sent.number),
            "retry": self.keeper.retry,
            "close": self.keeper.close,
        }
        if str(sent.value) not in orders:
            raise HTTPException(400)
        orders[str(sent.value)]()
        if room.stage == "playing":
            self.keeper.look_ahead()
        await room.ledger.safe()
        return self._view()


def site(routes: list[BaseRoute], rooms: Mapping[str, Room]) -> Starlette:
    async def nowhere(request: Request) -> Response:
        return PlainTextResponse(NO_ROOM, 404)

    async def unwritten(request: Request, error: Exception) -> Response:
        """The page keeps its answer, and tries again."""
        for room in rooms.values():
            room.problem = str(error)
        return PlainTextResponse("This could not be stored.", 503)

    handlers: dict[type[Exception], Callable[[Request, Exception], Awaitable[Response]]] = {Stopped: unwritten}
    return Starlette(routes=[*routes, *Students(rooms).routes(), Route("/", nowhere)], exception_handlers=handlers)
