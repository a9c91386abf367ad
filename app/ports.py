"""Where the laboratory and the classroom listen."""

import socket

from ..analysis.errors import InputError

LOOPBACK = "127.0.0.1"


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), backlog=2048)
    except (OSError, OverflowError):
        raise InputError(f"port {port} is not free; choose another with --port") from None
