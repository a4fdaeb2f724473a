"""Claude Code waits for hooks, but not for MCP servers. So a hook waits for the server.

Otherwise a session that is started with a prompt would lack the tools in its first request.
"""

import os
import time

from handoff_tui import locate

PATIENCE_SECONDS = 8
"""From the server's start, for all hooks together."""
_TAKING_SECONDS = 0.1  # for the client to take in the list


def hold(client: int) -> None:
    try:
        locate.private_folder(locate.runtime_folder())
        os.close(os.open(_marker(client), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
    except OSError:
        return


def release(client: int) -> None:
    try:
        os.unlink(_marker(client))
    except OSError:
        return


def wait(client: int) -> None:
    if _is_held(client):
        while _is_held(client):
            time.sleep(0.01)
        time.sleep(_TAKING_SECONDS)


def _is_held(client: int) -> bool:
    try:
        status = os.stat(_marker(client))
    except OSError:
        return False
    return status.st_uid == os.getuid() and abs(time.time() - status.st_mtime) < PATIENCE_SECONDS


def _marker(client: int) -> str:
    return f"{locate.runtime_folder()}/starting-{client}"
