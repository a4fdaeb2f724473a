"""A fork's transcript repeats turns of another session, under new ids but with time and words."""

from collections.abc import Iterator

from handoff_tui import events
from handoff_tui.graph import past, sessions
from handoff_tui.graph.store import Store
from handoff_tui.redaction.intake import captured_prompt

_SAID = (events.Prompted, events.Remarked, events.Stopped)


class Copies:
    """For one transcript."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_copy = False
        self._parents: set[str] = set()

    def without(self, taken: list[events.Event]) -> Iterator[events.Event]:
        prompts = [event for event in taken if isinstance(event, events.Prompted)]
        stored = past.requests_at(self._store, [event.at for event in prompts])
        for event in taken:
            if isinstance(event, events.Prompted):
                self._in_copy = any(
                    request.text == captured_prompt(event.text)
                    and self._is_from(request.session, event)
                    for request in stored
                    if request.at == event.at and request.session != event.session
                )
            if not self._in_copy or not isinstance(event, _SAID):
                yield event

    def _is_from(self, other: str, prompt: events.Prompted) -> bool:
        """A script may give several sessions one prompt at once; only a copy has the row's id."""
        if other not in self._parents and prompt.row:
            session = sessions.find(self._store, other)
            try:
                with open(session.process.transcript if session else "", "rb") as rows:
                    if not any(prompt.row.encode() in row for row in rows):
                        return False
            except OSError:
                pass  # time and words are then all there is to go by
        self._parents.add(other)
        return True
