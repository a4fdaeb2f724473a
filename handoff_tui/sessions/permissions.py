"""No hook says that the person has answered a question, so the hub looks for signs of it."""

import contextlib
import os

import psutil

from handoff_tui.clients import known
from handoff_tui.graph.session import Session
from handoff_tui.sessions.roster import Roster

_COMPARED = 40  # letters and digits of a command; a shell's quoting changes the rest
_LEAST = 4  # `make`, but not a `git` or `sh` that the client runs for itself
_CLOCK_SLACK = 1_000  # a process's start is known only to the second


def note_answers(roster: Roster, at: int) -> bool:
    """On the lane. Returns whether a session has stopped waiting."""
    waiting = (member for member in roster.members.values() if member.session.state == "waiting")
    answered = [member for member in waiting if _is_answered(member.session)]
    for member in answered:
        member.set_state("working" if member.session.work.in_turn else "idle", at)
        member.save()
    return bool(answered)


def _is_answered(session: Session) -> bool:
    client = known.named(session.client)
    said = client.transcripts.is_answered(
        session.process.pid, session.process.transcript, session.last_at
    )
    return _runs_the_command(session) if said is None else said


def _runs_the_command(session: Session) -> bool:
    """The question reads `Allow TOOL: COMMAND`, and a process with that command has started."""
    command = session.detail.partition(": ")[2]
    children = []
    with contextlib.suppress(psutil.Error):
        children = (
            psutil.Process(session.process.pid).children(True)
            if command and session.process.pid
            else []
        )
    for child in children:
        with contextlib.suppress(psutil.Error):  # one that has just ended must not hide the rest
            is_new = child.create_time() * 1000 > session.state_at - _CLOCK_SLACK
            words = child.cmdline() if is_new else []
            is_hook = any("handoff_hooks" in word for word in words)
            if not is_hook and is_running(command, words):
                return True
    return False


def is_running(command: str, words: list[str]) -> bool:
    """A shell that reaches its last command becomes it, or the interpreter of that script."""
    if not (command := _letters(command)):
        return False
    as_typed = (
        _letters(os.path.basename(word) + "".join(words[place + 1 :]))
        for place, word in enumerate(words[:2])
    )
    return command[:_COMPARED] in _letters("".join(words)) or any(
        len(last) >= _LEAST and command.endswith(last) for last in as_typed
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
