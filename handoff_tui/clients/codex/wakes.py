"""Waking an idle Codex session through its own queue, which keeps half-typed input."""

import os
import subprocess

from handoff_tui.clients.codex import app_server, processes, rollouts
from handoff_tui.clients.interface import Sleeper
from handoff_tui.errors import HandoffError

_SECONDS = 30


def wake(sleeper: Sleeper, text: str) -> str:
    """Returns why it could not be woken. Only the prompt's hook shows that it was."""
    home = rollouts.home_of(sleeper.transcript)
    if not home:
        return "Codex cannot be woken before its first prompt"
    try:
        with app_server.in_background(home) as server:
            if sleeper.session in server.call("thread/loaded/list").get("data", ()):
                _in_background(server, sleeper, text)
                return ""
    except (OSError, HandoffError):
        pass  # there is no background server, or none that we can talk to
    if sleeper.paused:
        return "Codex's queue stands still after an interrupted turn"
    command = [processes.program_of(sleeper.pid), "queue", "--thread", sleeper.session]
    try:
        subprocess.run(
            [*command, "--message", text],
            env=os.environ | {"CODEX_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return "`codex queue` failed"
    return ""


def _in_background(server: app_server.AppServer, sleeper: Sleeper, text: str) -> None:
    message = [{"type": "text", "text": text}]
    added = server.call(
        "thread/queue/add",
        threadId=sleeper.session,
        input=message,
        clientUserMessageId=os.urandom(16).hex(),
    )
    if sleeper.paused:  # after Esc the queue stands still; what the person queued stays so
        ours = added["queuedSubmission"]["id"]
        server.call("thread/queue/start", threadId=sleeper.session, queuedSubmissionId=ours)
