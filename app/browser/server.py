"""Serve the pages on loopback, so that neither the server nor a page reaches for the network."""

import os
import threading
import warnings
import webbrowser
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...analysis.errors import InputError
from ...cognition import make_mind
from ..ports import LOOPBACK, listening
from . import play
from .rooms import with_rooms

ASSETS = "/_solara/cdn/"
POLICY = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-src 'none'"
NO_KATEX = "define([], () => Object.assign(() => {}, {render() {}}));"
"""Solara loads KaTeX on every page, but its offline assets lack it. No page of ours has a formula."""


def guarded(app: Any) -> Any:
    """`app` for this machine's own pages only, with any asset that is not installed answered here and never fetched."""
    from solara.server.settings import assets
    from starlette.datastructures import Headers
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.responses import Response

    async def guard(scope: Any, receive: Any, send: Any) -> None:
        async def with_policy(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"content-security-policy", POLICY)]
            await send(message)

        path, headers = scope.get("path", ""), Headers(raw=scope.get("headers", []))
        if scope["type"] == "websocket" and headers.get("origin") not in (None, f"http://{headers.get('host')}"):
            return await send({"type": "websocket.close"})
        if path.startswith(ASSETS) and not (assets.proxy_cache_dir / path.removeprefix(ASSETS)).is_file():
            script = NO_KATEX if path.endswith(".js") else ""
            kind = "text/javascript" if script else "text/css"
            return await Response(script, 200 if "katex" in path else 404, media_type=kind)(scope, receive, send)
        await app(scope, receive, with_policy)

    return TrustedHostMiddleware(guard, [LOOPBACK, "localhost"])


def serve(port: int, minds: list[str], base_url: str, announce: Callable[[str], None], browse: bool) -> None:
    if not (find_spec("solara") and find_spec("altair")):
        raise InputError("the browser needs Solara; in Intergroup's folder, run: pip install '.[app]'")
    for spec in minds:
        mind = make_mind(spec, base_url)
        mind.ready()
        play.GUESTS[mind.name], play.STARTED[mind.name] = spec, mind
    door = listening(LOOPBACK, port)
    os.environ |= {"SOLARA_APP": f"{__package__}.pages", "SOLARA_MODE": "production", "SOLARA_ASSETS_PROXY": "true"}
    os.environ |= {"SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false", "SOLARA_THEME_SHOW_BANNER": "false"}

    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # about embedding the pages in another site
    warnings.filterwarnings("ignore", ".*mesa.visualization.*use_")  # about the order of hooks inside Mesa
    import uvicorn
    from solara.server.settings import assets
    from solara.server.starlette import app

    assets.extra_locations = [str(Path(__file__).with_name("assets"))]
    url = f"http://{LOOPBACK}:{door.getsockname()[1]}"
    announce(f"The laboratory is at {url} (Ctrl-C stops it).")
    first = {"game": "opinion", "mind": "bayes", "seed": 0}
    threading.Thread(target=play.Play.of(first).advance, daemon=True).start()  # so that no page waits for the compiler
    if browse:
        threading.Timer(1, webbrowser.open, [url]).start()
    uvicorn.Server(uvicorn.Config(guarded(with_rooms(app)), log_level="warning", timeout_graceful_shutdown=2)).run(
        [door]
    )
