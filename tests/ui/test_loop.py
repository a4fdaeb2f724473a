"""The day's loop on the screen: triage, review, land and past sessions."""

import json

import pytest

from handoff_tui.shortening import unmarked
from handoff_tui.tasks import worktrees
from handoff_tui.ui.drawing import prose
from handoff_tui.ui.drawing.sheet import Sheet
from tests.support.transcripts import Transcript
from tests.support.waiting import gone, until
from tests.support.world import git
from tests.ui.driver import opened
from tests.ui.shop import history

ANSWER = "## Done\n\nPrices are **integers** in `prices.py`.\n\n- tests pass"


def order(screen):
    return [role.name for role in screen.app.desk.team.roles]


async def test_who_asks_comes_first_then_unseen_answers_and_seen_stays_seen(world):
    busy, backend, docs, deploy = map(world.session, ("busy", "backend", "docs", "deploy"))
    for session in (busy, backend, docs, deploy):
        session.prompt(f"A task for {session.name}")
    backend.stop(ANSWER)
    async with opened(world, (80, 24), frozen=False, alert="both") as screen:
        rings, written = [], []
        screen.app.bell = lambda: rings.append(1)
        screen.app._driver.write = written.append
        await screen.shows("Prices are integers in prices.py.", "• tests pass", "FINISHED")
        assert "**" not in screen.text and "##" not in screen.text
        docs.stop("The guide is written.")
        await screen.until(lambda: len(rings) == 1)
        deploy.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make it"})
        await screen.until(lambda: len(rings) == 2)
        assert "\x1b]9;handoff · my shop: docs has finished\x1b\\" in written
        await screen.press("m", "escape")
        await screen.until(lambda: not screen.app.desk.team.find("backend").unseen)
        assert order(screen) == ["busy", "backend", "docs", "deploy"]
        await screen.press("u")
        await screen.shows("? Allow Bash: make it")
    world.run("stop")
    async with opened(world, frozen=False) as screen:
        assert [role.name for role in screen.app.desk.team.calling] == ["deploy", "docs"]
        await screen.press("u", "m")
        await screen.shows("› A task for docs", "The guide is written.")
        await screen.submit("Add an index")
        assert "Add an index" in docs.wake()
        docs.stop("The index is there.")
        await screen.shows("The index is there.", "1 finished", "before that")
        await screen.command("end busy")
        await screen.shows("End busy? It is still working.")
        await screen.press("y")
        until(lambda: gone(busy.process.pid))
        await screen.shows("Ended busy")


async def test_a_diff_is_read_beside_its_reasons_commented_on_and_landed(world):
    folder = worktrees.prepare(world.project, "backend").folder
    backend = world.session("backend", folder)
    backend.prompt("Store prices as cents")
    backend.write("prices.py", "def cents(price):\n\treturn round(price * 100)  # [/x] \x1b[2J\n")
    backend.decide("Prices are cents", "floats drift")
    backend.stop(ANSWER)
    (folder / "table.py").write_text("".join(f"ROW_{n} = {n}\n" for n in range(10_000)))
    (folder / "logo.png").write_bytes(b"\0PNG")
    async with opened(world, frozen=False) as screen:
        await screen.shows("+10k -0")
        await screen.press("R")
        await screen.shows("A binary file", "› Store prices as cents", "◆ Prices are cents", "[/x]")
        assert "\x1b" not in screen.text and "No recorded edit wrote this" in screen.text
        diff = screen.page.diff
        await screen.press("right")
        line = diff.line(diff.spot.y)
        assert "def" in [line.plain[s.start : s.end] for s in line.spans if s.style == "magenta"]
        await screen.shows("because floats drift")
        await screen.press("down", "r")
        await screen.submit("Use Decimal here")
        await screen.press("up", "r")
        await screen.submit("Name it in minor units")
        await screen.shows("✉ Use Decimal here", "2 comments")
        await screen.press("q")
        await screen.shows("Comments that you have not sent are lost")
        assert not world.roles()["backend"]["queued"]
        await screen.press("n", "ctrl+s")
        await screen.hides("2 comments")
        told = backend.prompt("Go on")
        assert "prices.py:1: Name it in minor units\n- prices.py:2: Use Decimal here" in told
        await screen.press("end")
        await screen.shows("10000 + ROW_9999 = 9999")
        assert len(diff._colours) < 6

        await screen.press("L")
        await screen.shows("uncommitted work in")
        git(folder, "add", ".")
        git(folder, "commit", "-qm", "Cents")
        await screen.press("escape", "L", "escape")
        assert not (world.root / "prices.py").exists()
        await screen.press("L")
        await screen.shows("backend is still working. Merge handoff/backend (1 commit")
        await screen.press("y")
        await screen.shows("Nothing was pushed", "No changes")
        assert (world.root / "prices.py").exists()


async def test_past_sessions_are_read_by_title_on_every_page(world, tmp_path):
    deep = "/".join(["a-long-folder"] * 12) + "/rounding.py"
    first = Transcript().prompt("Round the totals, please").write(deep).write(deep).say(ANSWER)
    first.rows.append({"type": "ai-title", "sessionId": first.session, "aiTitle": "Fix the zebra"})
    second = (
        Transcript(start=first.clock).prompt("ok").prompt("Ship the `parcel` labels").say("Sent.")
    )
    files = [each.save(tmp_path / "past") for each in (first, second)]
    world.run("import", *files)
    world.session("backend")
    listed = json.loads(world.run("sessions", "--json").stdout)
    assert [(s["title"], s["state"]) for s in listed] == [
        ("backend", "idle"),
        ("Ship the parcel labels", "ended"),
        ("Fix the zebra", "ended"),
    ]
    assert {"id", "role", "client", "branch", "started_at"} < listed[0].keys()
    assert "tests pass" in world.run("replay", first.session[:8]).stdout
    for printed in (world.run("log").stdout, world.run("why", deep).stdout):
        assert "“Fix the zebra”" in printed and "past-" not in printed
    assert unmarked("Sums:\n| net | tax |\n|---|---|\n| `9` | 1 |").split() == [
        *("Sums:", "net,", "tax;", "9,", "1;")
    ]
    async with opened(world, frozen=False) as screen:
        await screen.press("2")
        await screen.shows("○ Fix the zebra", "/rounding.py")
        assert "past-" not in screen.text
        await screen.command("why rounding.py")
        await screen.shows("tests pass")
        assert screen.text.count("tests pass") == 1 and "**" not in screen.text
        await screen.press("escape", "8", "slash")
        await screen.submit("integers")
        await screen.hides("parcel")
        await screen.shows("Fix the zebra", "› Round the totals, please", "• tests pass")
        await screen.press("r")
        await screen.shows("Resume “Fix the zebra”")
        await screen.press("n", "escape")
        world.run("forget", "--text", "zebra", "--yes")
        world.run("import", *files)
        assert "zebra" not in world.run("sessions").stdout
        await screen.hides("zebra")


async def test_a_saved_question_keeps_the_topic_that_is_filled_in(shop):
    shop.hub.call("decide", text="The API is on 8080", reason="the balancer", topic="ports")
    async with opened(shop) as screen:
        await screen.press("6")
        await screen.command("filter topic")
        await screen.press("enter", *"ports", "enter")
        asked = screen.app.desk.questions.current
        assert asked.question == "What was decided about ports?"
        assert [row[0] for row in asked.rows] == ["d4"]


async def test_no_two_roles_share_a_colour(world):
    with history(world) as shop:
        for number in range(20):
            shop.role(f"role-{number}")
    async with opened(world) as screen:
        assert len({screen.app.desk.team.colour(name) for name in order(screen)}) == 20


@pytest.mark.parametrize("width", [20, 80])
def test_markdown_loses_its_marks_and_none_of_its_words(width):
    sheet = Sheet(width)
    prose.markdown(
        sheet,
        "# Head\nA Vec<T> [/x] [link](http://a.b) &#8238;\n\n> quote\n\n3. one\n   - two\n\n"
        "```py\nx = '**'\n```\n\n| left | right |\n|-|-|\n| 日本語 cell | "
        + "long " * 30
        + "end |",
    )
    text = " ".join(line.plain for line in sheet.lines)
    for words in (
        "Head",
        "Vec<T>",
        "[/x]",
        "http://a.b",
        "quote",
        "3. one",
        "• two",
        "'**'",
        "end",
    ):
        assert words in text
    assert not set(text) & set("#`|\u202e") and max(x.cell_len for x in sheet.lines) <= width
