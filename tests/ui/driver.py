"""Driving the app as a person would, and reading its screen as text."""

import asyncio
import contextlib
import time

from textual import events
from textual.keys import key_to_character

from handoff_tui.protocol.client import HubClient
from handoff_tui.settings import Settings
from handoff_tui.ui.app import HandoffApp
from tests.ui.shop import NOW


def make_app(world, *, frozen=True, **settings):
    clock = {"now": lambda: NOW} if frozen else {}
    return HandoffApp(HubClient(world.project), Settings(**settings), **clock)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def page(self):
        return self.app.main.page

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def until(self, condition, timeout=40):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"timed out waiting\n{self.text}"
            await asyncio.sleep(0.03)

    async def settle(self):
        desk = self.app.desk
        await self.app.keyboard.waiting.join()
        for _ in range(2):  # an answer may lead to another call
            await self.until(lambda: desk.team.known and not desk.link.running)
            await self.pilot.pause(0)

    async def shows(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def hides(self, text):
        await self.until(lambda: text not in self.text)

    async def press(self, *keys):
        for key in keys:
            # Not pilot.press, which waits for the process to look idle.
            await self.app.on_event(events.Key(key, key_to_character(key)))
            await self.settle()

    async def type(self, text):
        """Into whatever has the focus, at once: a key at a time is slow under the pilot."""
        field = self.app.focused
        (field.insert_text_at_cursor if hasattr(field, "value") else field.insert)(text)
        await self.settle()

    async def submit(self, text):
        await self.type(text)
        await self.press("enter")

    async def command(self, line):
        await self.press("colon")
        await self.submit(line)


@contextlib.asynccontextmanager
async def opened(world, size=(160, 48), **options):
    async with make_app(world, **options).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
