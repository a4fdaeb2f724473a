"""Ids for prompts and tool calls to which a client's hooks give none.

An id is made of what was asked and of how often that has been done in the session. A transcript is
counted through, and a hook takes the first number that is not stored, so both arrive at one id.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from handoff_tui import events
from handoff_tui.clients.conversations import words_of
from handoff_tui.clients.interface import Completer, Stored
from handoff_tui.events import derive_id

_TRIED_AT_ONCE = 32


class Count:
    """For a transcript."""

    def __init__(self) -> None:
        self._times: Counter[tuple[str, str]] = Counter()

    def next_id(self, session: str, key: str) -> str:
        self._times[session, key] += 1
        return numbered(session, key, self._times[session, key] - 1)


def prompt_key(text: str) -> str:
    return derive_id(" ".join(words_of(text)))


def numbered(session: str, key: str, number: int) -> str:
    return derive_id(session, key, str(number))


def first_free(
    session: str, key: str, stored: Stored, record_id: Callable[[str], str] = str
) -> str:
    """For a hook."""
    for start in itertools.count(0, _TRIED_AT_ONCE):
        ids = [numbered(session, key, number) for number in range(start, start + _TRIED_AT_ONCE)]
        taken = stored([record_id(id) for id in ids])
        if free := next((id for id in ids if record_id(id) not in taken), ""):
            break
    return free


class Numbering(Completer):
    """Turns the keys in one live session's events into ids."""

    def __init__(self, delegate: str | None = None) -> None:
        """While the tool `delegate` runs, calls are its subagent's, though they come unmarked."""
        self._delegate = delegate
        self._running: dict[str, str] = {}
        self._subagents: set[str] = set()

    def complete(self, event: events.Event, turn: str, stored: Stored) -> events.Event:
        if isinstance(event, events.Prompted):
            self._running, self._subagents = {}, set()  # nothing reports the end of a refused call
            request = first_free(event.session, event.id, stored)
            return replace(event, id=request, turn=request)
        if isinstance(event, events.ToolStarting):
            key, agent = event.call, min(self._subagents, default=event.agent)
            call = self._running[key] = _call(event, event.will_edit, stored)
            if event.tool == self._delegate:
                self._subagents.add(call)
            return replace(event, call=call, turn=turn, agent=agent)
        if isinstance(event, events.ToolFinished):
            key = event.call
            call = self._running.pop(key, "")
            if event.changes or not call:
                call = _call(event, event.changes[0].path if event.changes else "", stored)
            self._subagents.discard(call)
            agent = min(self._subagents, default=event.agent)
            return replace(event, call=call, turn=turn, agent=agent)
        return replace(event, turn=turn) if isinstance(event, events.Stopped) else event


def _call(event: events.ToolEvent, path: str, stored: Stored) -> str:
    if path:
        return first_free(event.session, event.call, stored, lambda id: derive_id("edit", id, path))
    return numbered(event.session, event.call, event.at)  # it need not match a transcript's


def in_turns(found: list[events.Event]) -> Iterator[events.Event]:
    """A transcript's events with ids for their keys. Only a turn's last words are its outcome."""
    count, turn = Count(), ""
    for event, following in zip(found, [*found[1:], None], strict=False):
        if isinstance(event, events.Prompted):
            turn = count.next_id(event.session, event.id)
            event = replace(event, id=turn)
        elif isinstance(event, events.ToolEvent):
            event = replace(event, call=count.next_id(event.session, event.call))
        elif isinstance(event, events.Stopped) and not isinstance(
            following, events.Prompted | None
        ):
            event = events.Remarked(
                text=event.outcome,
                session=event.session,
                at=event.at,
                cwd=event.cwd,
                transcript=event.transcript,
            )
        yield replace(event, turn=turn)
