from tests.support.commits import commit
from tests.support.world import git
from tests.ui.driver import opened


async def test_the_screen_shows_lines_commits_and_the_description(world):
    (world.root / "cart.py").write_text("def total(items):\n    assert len(items) <= 50\n")
    old = commit(world.root, "Cap the cart [bold]", "The gateway refuses more than 50 items.")
    git(world.root, "checkout", "-qb", "totals")
    session = world.session("backend")
    session.prompt("Add up the cart")
    session.write("cart.py", (world.root / "cart.py").read_text() + "    return sum(items)\n")
    session.decide("Totals are integer cents", "Floats lost a cent")
    commit(world.root, "Add totals")
    async with opened(world, size=(100, 32), frozen=False) as screen:
        await screen.command("why cart.py:total")
        await screen.shows("wrote line 3", "Add up the cart", "Floats lost a cent", "Add totals")
        await screen.shows(old[:7], "lines 1-2", "Cap the cart [bold]", "The gateway refuses")
        await screen.press("escape")
        await screen.command("pr")
        await screen.shows("totals → main", "What changed", "cents: Floats lost a cent")
        await screen.press("y")
        assert screen.app.clipboard.strip() == world.run("pr").stdout.strip()
