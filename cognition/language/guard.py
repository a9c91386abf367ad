"""`python guard.py COMMAND...` runs a command until standard input closes, then ends it with all its children.

The system closes that input when the parent dies, even by kill -9, so an engine is never left behind.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

GRACE = 20


def main() -> int:
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, start_new_session=True)

    def send(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)

    def stop(*_: object) -> None:
        send(signal.SIGTERM)
        (deadline := threading.Timer(GRACE, send, [signal.SIGKILL])).daemon = True
        deadline.start()

    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=lambda: stop(os.read(0, 1)), daemon=True).start()
    status = child.wait()
    send(signal.SIGKILL)
    return status


if __name__ == "__main__":
    sys.exit(main())
