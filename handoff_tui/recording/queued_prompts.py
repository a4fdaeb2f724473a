"""A prompt typed mid-turn joins it after a tool call, or else opens the next with no hook."""

from handoff_tui import events
from handoff_tui.graph import past
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store


class QueuedPrompts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[str, list[str]] = {}

    def follow(self, session: Session, event: events.Event) -> None:
        if event.agent or not event.turn:
            return
        if isinstance(event, events.Prompted) and event.origin == "command":
            return  # it may have been ahead of them in the queue
        if event.turn != session.work.turn:
            waiting = self._waiting.pop(session.id, None)
            if waiting and isinstance(event, events.ToolEvent | events.Stopped):
                past.move_to_turn(self._store, waiting, event.turn)
                session.work.turn, session.work.request = event.turn, waiting[-1]
        elif isinstance(event, events.Prompted) and event.origin == "person":
            self._waiting.setdefault(session.id, []).append(event.id)
        elif isinstance(event, events.ToolFinished):
            self._waiting.pop(session.id, None)
