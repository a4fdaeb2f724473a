"""The calls that the screen makes, and the order in which they give way to typing."""

import queue

from textual import events

from handoff_tui.protocol import topics
from handoff_tui.protocol.reading_calls import status
from handoff_tui.ui import keyboard
from handoff_tui.ui.link import Link
from tests.ui.driver import opened


def test_a_fetch_for_a_key_does_not_wait_behind_a_refresh(world, monkeypatch):
    monkeypatch.setattr(keyboard, "_PAUSE_SECONDS", 3600)
    due, answered = queue.Queue(), []
    link = Link(world.hub, lambda *call: due.put(call), answered.append)
    link.typing.note(events.Key("j", "j"), is_writing=False)

    link._handle(lambda: link.get("pane", status(), lambda _: answered.append("refresh")), True)
    link.get("pane", status(), lambda _: answered.append("key"))
    for _ in range(2):
        function, *arguments = due.get(timeout=30)
        link.typing.note(events.Key("k", "k"), is_writing=False)
        function(*arguments)

    assert answered == ["refresh", "key"]


async def test_a_change_is_followed_only_by_calls_for_what_it_touched(world, monkeypatch):
    session = world.session("backend")
    session.decide("Prices are cents", "floats drift")
    async with opened(world, frozen=False) as screen:
        await screen.press("4")
        await screen.shows("Prices are cents")
        link, called = screen.app.desk.link, []
        call = link.client.call

        def noted(method, **given):
            called.append(method)
            return call(method, **given)

        async def calls_after(topic, change):
            """Meanwhile entities may be found in the background, which the page does show."""
            called.clear()
            before, known = link.touched(topic), link.touched(topics.KNOWLEDGE)
            change()
            await screen.until(lambda: link.touched(topic) > before and called)
            await screen.settle()
            return set(called) - (
                {"memory_page"} if link.touched(topics.KNOWLEDGE) > known else set()
            )

        monkeypatch.setattr(link.client, "call", noted)
        await calls_after("request", lambda: session.prompt("Build the cart"))
        assert await calls_after("edit", lambda: session.write("cart.py", "x\n")) == {"overview"}
        session.decide("Tax per order", "it rounds")
        await screen.until(lambda: {"memory_page", "turning_points"} <= set(called))
