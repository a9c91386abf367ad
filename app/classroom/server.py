"""`intergroup class`: serve one room until the teacher stops it."""

import asyncio
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn

from ...analysis.errors import InputError
from ..ports import LOOPBACK, listening
from .keeping import Keeper
from .web import Teacher, site


def own_address() -> str:
    """This machine's address on its network. Asking the system for a route sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.connect(("192.0.2.1", 9))
        except OSError:
            raise InputError("cannot tell this machine's address on the network; give it as --address") from None
        return probe.getsockname()[0]


def serve(keeper: Keeper, port: int, address: str | None, announce: Callable[[str], None], browse: bool) -> None:
    """With an `address`, which is the one that students type, the room is open to the network."""
    room = keeper.room
    door = listening("0.0.0.0" if address else LOOPBACK, port)
    port = door.getsockname()[1]
    link = f"http://{address or LOOPBACK}:{port}/{room.code}"
    projector = f"http://{LOOPBACK}:{port}/teacher/#{room.new_teacher()}"
    app = site(Teacher(keeper, link, bool(address)).routes(), {room.code: room})
    config = uvicorn.Config(app, log_level="error", access_log=False, proxy_headers=False, timeout_graceful_shutdown=1)

    async def run() -> None:
        room.resume()
        if room.stage == "playing":
            keeper.look_ahead()
        again = f", and has {len(room.students)} students from before" if room.students else ""
        announce(f"The room is kept in {keeper.folder.path}{again}. Ctrl-C stops it, and the same command resumes it.")
        announce(f"Students: {link}" + ("" if address else " (on this machine only; add --open for phones)"))
        announce(f"Projector, for you alone: {projector}")
        if browse:
            threading.Timer(1, webbrowser.open, [projector]).start()
        await uvicorn.Server(config).serve([door])

    asyncio.run(run())
