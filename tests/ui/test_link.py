"""The order in which the screen's calls give way to typing."""

import queue

from textual import events

from handoff_tui.ui import keyboard
from handoff_tui.ui.link import Link


def test_a_fetch_for_a_key_does_not_wait_behind_a_refresh(world, monkeypatch):
    monkeypatch.setattr(keyboard, "_PAUSE_SECONDS", 3600)
    due, answered = queue.Queue(), []
    link = Link(world.hub, lambda *call: due.put(call), answered.append)
    link.typing.note(events.Key("j", "j"))

    link._handle(lambda: link.fetch("pane", "status", lambda _: answered.append("refresh")), True)
    link.fetch("pane", "status", lambda _: answered.append("key"))
    for _ in range(2):
        function, *arguments = due.get(timeout=30)
        link.typing.note(events.Key("k", "k"))
        function(*arguments)

    assert answered == ["refresh", "key"]
