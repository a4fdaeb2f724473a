"""Make the pictures in docs/images, by playing the demo and photographing the screen.

python -m scripts.pictures [--all FOLDER]
"""

import argparse
import asyncio
import contextlib
import re
from pathlib import Path

import resvg_py

from handoff_tui.demo import shop
from handoff_tui.demo.story import Story
from handoff_tui.protocol import task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.settings import Settings
from handoff_tui.ui.app import HandoffApp

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SCENES = {
    "home": [],
    "log": ["2"],
    "handoffs": ["3"],
    "memory": ["4", "down", "down"],
    "graph": ["5"],
    "ask": ["6", "a", *"who learned what from whom", "enter"],
    "review": ["colon", *"review backend", "enter", "full_stop"],
    "sessions": ["8"],
}
PUBLISHED = {
    "home": (164, 44),
    "review": (150, 26),
    "memory": (150, 30),
    "handoffs": (140, 30),
    "graph": (140, 30),
    "ask": (140, 30),
}
SIZES = ((160, 48), (80, 24), (40, 12))


def to_png(svg: str) -> bytes:
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("font-size: 20px", "font-size: 20.3px")  # closes gaps between box lines
    return bytes(resvg_py.svg_to_bytes(svg_string=svg.replace("Fira Code", "DejaVu Sans Mono")))


async def photograph(project, keys, size, file, theme="dark"):
    app = HandoffApp(HubClient(project), Settings(theme=theme))
    async with app.run_test(size=size) as pilot:
        for key in [None, *keys]:
            if key:
                await pilot.press(key)
            await app.keyboard.waiting.join()
            await pilot.pause()
            while not app.desk.team.known or app.desk.link.running:
                await pilot.pause(0.02)
        if not keys and (role := app.desk.team.find("frontend")):
            app.main.home.go_to(role)  # a key would mark its answer as seen
            await pilot.pause(1)
        await pilot.pause(0.1)
        file.write_bytes(to_png(app.export_screenshot(title="handoff")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, help="put every page at three sizes in this folder")
    folder = parser.parse_args().all
    shots = {IMAGES / f"{page}.png": (page, size) for page, size in PUBLISHED.items()}
    if folder:
        shots = {folder / f"{p}-{size[0]}.png": (p, size) for p in SCENES for size in SIZES}
    with shop.temporary() as project, contextlib.closing(Story(project, print, 0.4)) as story:
        story.play()
        story.hub.run(task_calls.dismiss(role="backend"))  # it lands first, so it has no conflict
        for file, (page, size) in shots.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            asyncio.run(photograph(project, SCENES[page], size, file))


if __name__ == "__main__":
    main()
