"""What the laboratory serves beside Solara's pages: rooms of one."""

import secrets

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ..classroom.games import GAMES
from ..classroom.ledger import Ledger
from ..classroom.lesson import Lesson
from ..classroom.room import Room, new_code
from ..classroom.web import site

MOST_ROOMS = 200


def with_rooms(pages: ASGIApp) -> ASGIApp:
    """A room of one lives in memory, and the oldest makes way."""
    rooms: dict[str, Room] = {}

    async def new_room(request: Request) -> Response:
        if request.path_params["game"] not in GAMES:
            raise HTTPException(404)
        room = Room(Lesson.of(request.path_params["game"], {}, secrets.randbits(40)), new_code(), Ledger(None))
        rooms[room.code] = room
        if len(rooms) > MOST_ROOMS:
            del rooms[next(iter(rooms))]
        return RedirectResponse(f"/room/{room.code}/")

    ours = Starlette(routes=[Mount("/room", site([Route("/new/{game}", new_room)], rooms))])

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_ours = scope.get("path", "").startswith("/room/")
        await (ours if is_ours else pages)(scope, receive, send)

    return app
