import os

from handoff_tui.graph import writes
from tests.support.waiting import gone, until
from tests.ui.driver import opened
from tests.ui.shop import ago, history


async def test_the_log_folds_pauses_filters_and_jumps(shop):
    async with opened(shop) as screen:
        await screen.press("2")
        await screen.shows("15m idle", "● live", "web/app/[id]/page.tsx", "corrected on d1")
        header = next(line for line in screen.lines if "│ deploy" in line)
        row = next(line for line in screen.lines if "Dockerfile" in line)
        assert row.index("✎ Dockerfile") == header.index("deploy")

        await screen.press("up")
        chosen = screen.page.subject
        shop.hub.call("send", role="deploy", text="Sent while paused")
        await screen.shows("paused · 1 new")
        assert screen.page.subject == chosen and "Sent while" not in screen.text
        await screen.press("p")
        await screen.shows("● live", "Sent while paused")

        await screen.press("slash")
        await screen.type("@back is:dec yen")
        await screen.hides("Prices are cents")
        await screen.press("enter")
        await screen.shows("Prices are minor units", "/ @back is:dec yen")
        await screen.press("escape")
        await screen.command("at 2026-03-14 14:21")
        assert screen.page.subject.text == "Put the shop in a container"
        await screen.press("left_square_bracket")
        assert screen.page.subject.key == "r1"
        await screen.press("right_square_bracket")
        assert screen.page.subject.text == "Sent while paused"


async def test_scrolling_passes_every_record_once_and_holds_only_a_window(world):
    with history(world) as shop:
        shop.role("backend")
        # Seven records share each millisecond, so that pages end in the middle of one.
        drafts = [shop.draft(500 - n // 7, "backend", "request", f"step {n}") for n in range(900)]
        writes.add(shop.store, drafts)
    async with opened(world, (80, 100)) as screen:
        await screen.press("2")
        view = screen.page.main
        for key, last in (("pageup", "r1"), ("pagedown", "r900")):
            seen = set()
            for _ in range(20):
                numbers = [int(entry.key[1:]) for entry in view.entries]
                assert numbers == list(range(numbers[0], numbers[-1] + 1)) and len(numbers) <= 600
                seen.update(numbers)
                if view.subject.key == last:
                    break
                await screen.press(key)
            assert view.subject.key == last and len(seen) == 900
        await screen.press("home")
        assert view.subject.key == "r1"


async def test_handoffs_show_lessons_needs_mail_and_briefings(shop):
    shop.hub.call("send", role="deploy", text="Hold the push")
    async with opened(shop) as screen:
        await screen.press("3")
        await screen.shows("frontend learned d1 from backend", "because floats drift")
        await screen.shows("frontend was corrected on d1", "What stands now")
        await screen.press("right", "r")
        await screen.shows("open 25m")
        await screen.submit("Done in cart.py")
        await screen.shows("Closed", "resolved Done in cart.py")
        await screen.press("right")
        await screen.shows("backend and frontend", "delivered", "Hold the push", "queued")
        await screen.command("filter currency")
        await screen.hides("Hold the push")
        await screen.press("escape", "right")
        size, text = shop.query("MATCH (b:Briefing) RETURN b.size, b.text ORDER BY b.at DESC")[0]
        await screen.shows(f"{size} characters", *text.split("\n"))


async def test_memory_goes_back_in_time_and_changes_decisions(shop):
    def listed():
        return [spot.subject.ref for spot in screen.page.main.sheet.spots if spot.key[0] == "d"]

    async with opened(shop) as screen:
        await screen.press("4")
        assert listed() == ["d2", "d3"]
        await screen.press("comma")
        await screen.shows("as of 14:06", "(replaced since)")
        assert listed() == ["d2", "d1"]
        await screen.press("full_stop")
        assert listed() == ["d2", "d3"]
        await screen.command(f"at {ago(60)}")
        await screen.shows("Nothing at that time")
        await screen.command("at")

        await screen.press("d")
        await screen.submit("Images are WebP")
        await screen.press("enter", "enter")
        await screen.shows("reason is empty", "Images are WebP")
        await screen.press("up")
        await screen.submit("they are smaller")
        await screen.press("enter")
        await screen.until(lambda: listed() == ["d2", "d4", "d3"])
        await screen.press("home", "down", "e")
        await screen.submit(" or AVIF")
        await screen.submit("browsers have caught up")
        await screen.until(lambda: listed() == ["d2", "d5", "d3"])
        await screen.press("home", "down", "down", "x")
        await screen.submit("it was a guess")
        await screen.until(lambda: listed() == ["d2", "d5"])
        await screen.press("C")
        await screen.submit("No force pushes")
        await screen.press("enter")
        await screen.submit("deploy")
        await screen.until(lambda: listed() == ["d6", "d2"])
        for shown in ("told 1×", "retracted by you", "is on", "was asked", "owes"):
            await screen.press("right")
            await screen.shows(shown)
    closed = "MATCH (d:Decision) WHERE d.seq > 11 RETURN d.text, d.closed_how ORDER BY d.seq"
    assert shop.query(closed) == [
        ["Prices are minor units", "retracted"],
        ["Images are WebP", "replaced"],
        ["Images are WebP or AVIF", None],
        ["No force pushes", None],
    ]


async def test_the_graph_is_walked_by_keyboard(shop):
    async with opened(shop) as screen:
        await screen.press("5")
        await screen.shows("━ Decision ━", "SUPERSEDES ─", "AUTHORED", "api/products.py")
        await screen.press("slash")
        await screen.submit("affects")
        await screen.press("right", "enter")
        await screen.shows("━ File ━", "TOUCHED")
        await screen.press("space")
        await screen.shows("Why api/products.py")
        await screen.press("escape", "backspace")
        await screen.shows("━ Decision ━")
        await screen.press("1", "o")
        await screen.shows("━ Role ━", "session of deploy")
        await screen.press("right_square_bracket")
        await screen.shows("Named most", "◇ prices")
        await screen.press("slash")
        await screen.submit("topic")
        await screen.press("enter")
        await screen.shows("━ Entity ━", "ABOUT")
        await screen.press("left_square_bracket")
        await screen.shows("frontend waits on backend")


async def test_cypher_is_typed_edited_planned_and_copied(shop):
    async with opened(shop) as screen:
        await screen.press("6", "enter")
        await screen.shows("backend owes frontend n1", "saved question", "ref  owner")
        await screen.press("enter")
        await screen.shows("need n1", "─ n1 ─")
        await screen.press("escape", "a")
        await screen.submit("match (d:Decision) return d.ref AS ref, d.text AS text")
        await screen.shows("3 rows")
        await screen.press("e")
        await screen.type(" LIMIT oops(")
        await screen.press("ctrl+r")
        assert screen.app.desk.questions.current.error and screen.page.editor.has_focus
        await screen.press(*["backspace"] * 5, "2", "ctrl+r")
        await screen.shows("2 rows")
        await screen.press("Y", "p")
        assert screen.app.clipboard.endswith("AS text LIMIT 2")
        await screen.shows("Node By Label Scan")
        await screen.press("escape")
        await screen.command("ask CREATE (:Role)")
        await screen.shows("read-only", "Asked", "› Which needs are open?")


async def test_the_cypher_behind_each_page_runs(shop):
    async with opened(shop) as screen:
        for key in "12345":
            await screen.press(key, "c")
            queries = [spot.subject.cypher for spot in screen.app.screen.board.sheet.spots]
            assert sum(len(shop.hub.call("cypher", query=query)["rows"]) for query in queries)
            await screen.press("enter")
            assert screen.page.id == "ask"
            assert screen.page.editor.text == queries[0]


async def test_cancelling_a_slow_answer_ends_the_models_process(shop, tmp_path, monkeypatch):
    hanging, noted = tmp_path / "bin" / "claude", tmp_path / "pid"
    hanging.parent.mkdir()
    hanging.write_text(f"#!/bin/sh\necho $$ > '{noted}'\nexec sleep 600\n")
    hanging.chmod(0o755)
    monkeypatch.setenv("PATH", f"{hanging.parent}:{os.environ['PATH']}")
    async with opened(shop) as screen:
        await screen.press("6", "a")
        await screen.type("Is the shop any good?")
        await screen.pilot.press("enter")
        await screen.shows("Writing Cypher…")
        await screen.until(lambda: noted.exists() and noted.read_text())
        await screen.press("escape")
        await screen.shows("Cancelled.")
        until(lambda: gone(int(noted.read_text())))
