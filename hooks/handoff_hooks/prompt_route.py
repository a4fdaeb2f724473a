"""A prompt has two hooks, and one acts: the MCP server's, which is quicker, or else the command.

The server acts while the client's file names a living process; the plugin's shell makes the same
test. Only the command writes that file, after a prompt that the server has had and left to it.
So no prompt is left to a server that is dead, or that the client has not connected.
"""

import os

from handoff_tui import locate
from handoff_tui.protocol import wire


def is_served(client: int) -> bool:
    try:
        os.kill(int(locate.read(_file(client)).partition("\n")[0]), 0)
        return os.stat(_file(client)).st_uid == os.getuid()
    except (OSError, ValueError):
        return False


def offer(client: int, parent: int, prompt: str) -> None:
    """By the server, in the name of the shell that restarts it: a prompt waits for that."""
    server = os.getpid() if parent == client else parent
    try:
        locate.private_folder(locate.runtime_folder())
        with open(_offer(client), "w") as file:
            file.write(f"{server}\n{prompt}")
    except OSError:
        return


def accept(client: int, prompt: str) -> None:
    """By the command, once it has acted."""
    try:
        if prompt and locate.read(_offer(client)).partition("\n")[2] == prompt:
            os.replace(_offer(client), _file(client))
    except OSError:
        return


def close(client: int) -> None:
    for path in (_offer(client), _file(client)):
        try:
            os.unlink(path)
        except OSError:
            continue


def _file(client: int) -> str:
    return f"{locate.runtime_folder()}/{wire.SERVED}{client}"


def _offer(client: int) -> str:
    return f"{_file(client)}.offer"
