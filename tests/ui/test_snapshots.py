"""Each page at three sizes, dark and light. To renew them: pytest tests/ui --snapshot-update."""

import os

import pytest

from handoff_tui.ui import keys
from tests.support.world import World, git, make_repository
from tests.ui import shop
from tests.ui.driver import Driver, make_app

SIZES = {"160x48": (160, 48), "80x24": (80, 24), "40x12": (40, 12)}


@pytest.fixture(scope="module")
def still_shop(tmp_path_factory):
    """Nothing here writes, so one hub serves all the pictures."""
    folder = tmp_path_factory.mktemp("snapshots")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("HANDOFF_")]:
            patch.delenv(name)
        patch.setenv("HANDOFF_HOME", str(folder / "home"))
        world = World(make_repository(folder / "shoplite"))
        (products := world.root / "api" / "products.py").parent.mkdir()
        products.write_text('PRODUCTS = [\n    {"name": "Mug"},\n]\n')
        git(world.root, "add", ".")
        git(world.root, "commit", "-qm", "Add a mug")
        products.write_text('PRODUCTS = [\n    {"name": "Mug", "price": 899},\n]\n')
        with shop.history(world) as history:
            shop.fill(history, worktree=str(world.root), branch="main")
        world.hub.call("knowledge")  # else entities would appear while pictures are taken
        world.hub.call("await_index")  # or passages
        world.hub.call("set_notes", on=False)  # the offer names this machine's model
        world.hub.call("mark_kept_seen")  # else only the first picture would mark what is new
    yield world
    world.close()


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("page", keys.PAGES)
def test_page(still_shop, snap_compare, page, size, theme):
    async def go_there(pilot):
        screen = Driver(pilot)
        await screen.settle()
        await screen.press(str(list(keys.PAGES).index(page) + 1))
        if page == "home":  # not by a key, which would mark the answer as seen
            screen.page.go_to(pilot.app.desk.team.find("backend"))
        if page == "review":
            screen.page.turn_to("backend")
        if page == "ask":
            await screen.press("enter")
            questions = pilot.app.desk.questions
            questions.current.ms = 1.0
            questions.show(questions.current)
        await screen.settle()

    assert snap_compare(
        make_app(still_shop, theme=theme), terminal_size=SIZES[size], run_before=go_there
    )
