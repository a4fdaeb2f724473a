"""Which process a Codex session belongs to.

A plain `codex` is only a terminal for a shared background server, whose hooks all have the
variables of whichever terminal started it. So those are ignored, and the session's own is sought.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import psutil

from handoff_tui import events
from handoff_tui.clients import surroundings
from handoff_tui.clients.codex import launching, rollouts
from handoff_tui.clients.codex.variables import NAME
from handoff_tui.clients.fields import pid_in
from handoff_tui.clients.interface import Process, Variables
from handoff_tui.clients.terminals import terminal_of

_HEADLESS = {"exec", "e", "review"}
_SERVER = "app-server"
_SHOW_NO_SESSION = {*_HEADLESS, _SERVER, "queue"}
_LOCKS = "thread-writer-locks"
_WATCHED_SECONDS = 0.25
_WATCHES = 8
_STARTING_SECONDS = 15
_TYPED_SECONDS = 10  # the system notes the time of a terminal's input every eight


def process_of(variables: Variables) -> Process:
    parent = pid_in(variables.get(surroundings.PARENT, ""))
    if _SERVER in (words := _words(parent)):
        return Process(client=NAME, shared=True)
    headless = launching.first_word(words[1:]) in _HEADLESS
    own = Process.having(variables, NAME, parent if words else 0, headless=headless)
    return replace(own, shows_one=bool(words))


def starters_variables(variables: Variables, event: events.Event | None) -> Variables:
    """As a hook would have had them if the session's terminal had run it."""
    words = _words(pid_in(variables.get(surroundings.PARENT, "")))
    if isinstance(event, events.Started) and {_SERVER, "--listen"} <= {*words}:  # not an editor's
        with contextlib.suppress(psutil.Error, OSError):
            if terminal := _showing(event):
                found = terminal.environ().items()
                own = {
                    name: text for name, text in found if name.startswith(surroundings.FOR_THE_HUB)
                }
                return own | {surroundings.CLIENT: NAME, surroundings.PARENT: str(terminal.pid)}
    return variables


def program_of(pid: int) -> str:
    """The client that the session itself runs, which the hub's PATH may lack."""
    with contextlib.suppress(psutil.Error):
        if _words(pid) and os.access(program := psutil.Process(pid).exe(), os.X_OK):
            return program
    return NAME


def _words(pid: int) -> list[str]:
    """The command line of a process of the client's; nothing for any other."""
    with contextlib.suppress(psutil.Error):
        if (
            pid
            and (words := psutil.Process(pid).cmdline())
            and Path(words[0]).name.startswith(NAME)
        ):
            return words
    return []


def _showing(event: events.Started) -> psutil.Process | None:
    """Nothing if the clues leave a doubt: a made-up role is better than another session's."""
    home = rollouts.home_of(event.transcript)
    terminals = [each for each in psutil.process_iter() if _could_show(each, event.cwd, home)]
    clues: list[Callable[[psutil.Process], bool]] = [lambda each: event.session in each.cmdline()]
    if event.source == "startup" and home and (made := rollouts.made_at(event.session) / 1000):
        # A terminal makes its first session as it starts, long before the first prompt.
        terminals = [each for each in terminals if _started(each) <= made]
        others = [rollouts.made_at(lock.stem) / 1000 for lock in (home / _LOCKS).glob("*")]
        earlier = max((at for at in others if at < made), default=0)
        clues.append(lambda each: _started(each) > earlier)
    for clue in clues:
        terminals = list(filter(clue, terminals)) or terminals
    # One that has only just started shows a spinner too, until its own session is ready.
    is_new = any(time.time() - _started(each) < _STARTING_SECONDS for each in terminals)
    for narrow in (*[_drawing] * (_WATCHES if is_new else 1), _typed_in):
        if len(terminals) > 1:
            terminals = narrow(terminals) or terminals
    return terminals[0] if len(terminals) == 1 else None


def _started(process: psutil.Process) -> float:
    """Linux gives the time of its boot in whole seconds, which would blur the order."""
    if sys.platform != "linux":
        return process.create_time()
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return process.create_time() - psutil.boot_time() + booted


def _drawing(terminals: list[psutil.Process]) -> list[psutil.Process]:
    """The one whose prompt is waiting for this hook shows a spinner. An idle one writes little."""
    if sys.platform != "linux":
        return []
    before = [each.io_counters().write_chars for each in terminals]
    time.sleep(_WATCHED_SECONDS)
    wrote = [each.io_counters().write_chars - n for each, n in zip(terminals, before, strict=True)]
    return [each for each, size in zip(terminals, wrote, strict=True) if size * 4 > max(wrote)]


def _typed_in(terminals: list[psutil.Process]) -> list[psutil.Process]:
    since = time.time() - _TYPED_SECONDS
    return [each for each in terminals if os.stat(terminal_of(each.pid)).st_atime > since]


def _could_show(process: psutil.Process, cwd: str, home: Path | None) -> bool:
    with contextlib.suppress(psutil.Error):
        if process.name() != NAME or not terminal_of(process.pid):
            return False
        words = process.cmdline()
        if "--no-daemon" in words or launching.first_word(words[1:]) in _SHOW_NO_SESSION:
            return False
        own = rollouts.home(process.environ())
        folders = {
            os.path.realpath(os.path.join(process.cwd(), word)) for word in (".", *words[1:])
        }
        return os.path.realpath(cwd) in folders and home in (own, own.resolve())
    return False
