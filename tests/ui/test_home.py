import os
import signal

from rich.cells import cell_len

from handoff_tui.protocol.shapes import Entry
from handoff_tui.ui.drawing import log_columns
from handoff_tui.ui.keys import PAGES
from tests.ui.driver import opened
from tests.ui.shop import history


async def test_an_empty_project_says_what_to_do_and_then_fills_by_itself(world):
    async with opened(world, frozen=False) as screen:
        for key, advice in {
            "2": "Nothing has happened yet",
            "3": "No session has learned from another yet",
            "4": "d adds a decision",
            "5": "The graph is empty",
            "6": "Ask the graph anything",
            "1": "claude -n backend",
        }.items():
            await screen.press(key)
            await screen.shows(advice)
        backend = world.session("backend")
        backend.prompt("Give every product a price")
        await screen.shows("^_^", "working", "› Give every product a price", "1 live")
        backend.decide("Prices are cents", "floats drift")
        frontend = world.session("frontend")
        await screen.shows("◆ d1 Prices are cents")
        assert "learned d1" not in screen.text

        rings = []
        screen.app.bell = lambda: rings.append(1)
        backend.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
        await screen.shows("ASKS", "1 needs you")
        frontend.prompt("Another change")
        await screen.shows("› Another change ↙d1")
        assert rings == [1]
        await screen.press("right", "3", "w")
        await screen.shows("backend waits in its own terminal")
        assert screen.page.subject.name == "backend"

        frontend.call("send", role="you", text="Which colour?")
        await screen.shows("1 unread")
        await screen.press("i")
        await screen.shows("Your mail", "Which colour?")
        await screen.press("escape")
        assert world.hub.call("status")["unread"] == 1
        await screen.press("i", "enter", "escape")
        await screen.hides("unread")


async def test_each_command_reaches_the_graph(shop):
    async with opened(shop) as screen:
        await screen.press("left", "m")
        await screen.submit("round tax the same way")
        await screen.command("need deploy A CDN")
        await screen.command("resolve n1 It is there")
        await screen.command("all Freeze at five")
        await screen.command("rename deploy ops")
        await screen.press("P")
        await screen.shows("wakes paused", "─ ops ─")
    sent = "MATCH (:Role {name: 'you'})-[:AUTHORED]->(m:Message {kind: 'message'})-[:TO]->(r)"
    assert sorted(shop.query(f"{sent} RETURN r.name, m.text")) == [
        ["backend", "Freeze at five"],
        ["backend", "round tax the same way"],
        ["frontend", "Freeze at five"],
        ["ops", "Freeze at five"],
    ]
    needs = shop.query("MATCH (n:Need) RETURN n.status, n.resolution ORDER BY n.seq")
    assert needs == [["resolved", "It is there"], ["open", None]]


async def test_the_line_completes_remembers_and_keeps_what_was_refused(shop):
    async with opened(shop) as screen:
        line = screen.app.main.line
        await screen.press("colon", "m", "tab", "b", "tab")
        assert line.value == "msg backend "
        await screen.press("escape")
        for typed, complaint in (
            ("msg bakend hello", "Did you mean 'backend'?"),
            ("serch cents", "Did you mean `search`?"),
            ("need backend", "need ROLE TEXT"),
            ("at teatime", "is not a time"),
        ):
            await screen.command(typed)
            await screen.shows(complaint)
            assert line.has_focus and line.value == typed
            await screen.press("escape")
        await screen.press("colon", "up", "up")
        assert line.value == "need backend"


async def test_edges_records_and_answers_open(shop):
    async with opened(shop) as screen:
        await screen.shows("━ need n1 25m ━", "─ 1 message ─", "⚑ 1 notice")
        assert "┄" not in screen.text
        await screen.press("left", "left", "down", "enter")
        await screen.shows("need n1", "Show prices on the product page")
        await screen.press("escape", "down", "enter")
        await screen.shows("message m2")
        await screen.press("escape", "v")
        await screen.shows("This session is not in tmux")
        await screen.press("escape", "g")
        await screen.shows("is not running in tmux")
        await screen.command("why api/products.py")
        await screen.shows("Why api/products.py", "Give every product a price", "floats drift")
        await screen.press("enter")
        await screen.shows("Diff", '+     {"name": "Mug", "price": 899},', '-     {"name": "Mug"},')
        await screen.press("y")
        assert "Give every product a price" in screen.app.clipboard
        await screen.press("escape", "escape")
        await screen.command("search contaner")
        await screen.shows("Search: contaner", "Put the shop in a container")
        await screen.press("colon")
        assert screen.app.focused is screen.app.main.line
        await screen.press("escape", "a")
        await screen.submit("which needs are open")
        await screen.shows("backend owes frontend n1", "MATCH", "1 row")
        await screen.press("z")
        await screen.hides("─ Log ─")
        await screen.press("escape", "question_mark")
        await screen.shows("Reply to the selected role", "─ Help ─")
        await screen.press("escape", "ctrl+p")
        await screen.type("go to memory")
        await screen.shows("Key: 4")
        await screen.press("enter")
        await screen.shows("semantic")


async def test_a_dead_hub_is_shown_and_replaced_and_nothing_on_screen_is_lost(shop):
    async with opened(shop) as screen:
        await screen.press("3", "down", "colon")
        await screen.type("msg backend half a sen")
        chosen = screen.page.main.spot.key
        told = []
        say = screen.app.main.say
        screen.app.main.say = lambda text, **how: (told.append(text), say(text, **how))
        os.kill(shop.hub.call("status")["hub_pid"], signal.SIGKILL)
        await screen.until(lambda: "Connected again." in told)
        assert "The hub has stopped. Reconnecting…" in told
        shop.hub.call("need", role="deploy", text="A CDN")
        await screen.shows("2 open needs")
        assert screen.app.focused.value == "msg backend half a sen"
        assert screen.page.main.spot.key == chosen


async def test_stored_text_stays_text_and_columns_stay_aligned(world):
    nasty = "[/x] [bold]b \x1b]0;t\x07\x1b[2J 日本語🙂\tend\n" + "long " * 60
    with history(world) as shop:
        for name in ("前端", "backend"):
            shop.role(name, "waiting", detail=nasty, doing=nasty)
            shop.add(4, name, "request", nasty)
            shop.add(3, name, "edit", nasty, patch=f"+{nasty}")
            shop.add(2, name, "need", nasty, to="backend")
            shop.tell(
                len(name) / 10,
                "前端",
                shop.add(1, name, "decision", nasty, reason=nasty, topic="[red]"),
            )
    async with opened(world) as screen:
        await screen.command("ask MATCH (n:Request) RETURN n.text AS `[/y]`")
        for key in "123456":
            await screen.press(key)
            await screen.shows("[/x] [bold]b")
            assert not set(screen.text) & set("\x1b\x07\t")
            assert {cell_len(line) for line in screen.lines} == {160}
        await screen.press("2")
        rows = [line for line in screen.lines if line.count("│") == 4]
        assert len({cell_len(line.rsplit("│", 2)[0]) for line in rows}) == 1
    async with opened(world, (80, 24), ascii=True) as screen:
        for keys in (*"123456", "?"):
            await screen.press(keys)
            assert screen.text.isascii(), screen.text
            assert {len(line) for line in screen.lines} == {80}


async def test_twenty_roles_are_all_on_screen_and_the_stuck_one_is_selected(world):
    names = [f"role-{letter}" for letter in "abcdefghijklmnopqrst"]
    with history(world) as shop:
        for name in names:
            shop.role(name, "waiting" if name == "role-t" else "working", doing=f"Task of {name}")
            shop.add(3, name, "request", f"Task of {name}")
    async with opened(world) as screen:
        await screen.shows(*(f"] {name}" for name in names))
        assert "[O_O] role-t" in screen.text and screen.page.subject.name == "role-t"
        await screen.pilot.resize_terminal(40, 12)
        await screen.until(lambda: len(screen.lines) == 12 and "role-t" in screen.lines[1])
        await screen.press("end", "up", "m")
        assert screen.app.focused.value == "msg role-s "


async def test_every_theme_shows_every_page_and_the_selection(shop, monkeypatch):
    def look_of_selection():
        board = screen.page.main
        return next(iter(board.render_line(board.spot.y))).style

    async with opened(shop, (80, 24)) as screen:
        for theme in ("light", "terminal", "dark"):
            await screen.press("T", *"124563")
            assert screen.app.theme == theme
            style = look_of_selection()
            assert style.reverse or style.bgcolor != screen.page.main.rich_style.bgcolor
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(shop, (80, 24)) as screen:
        for number, title in enumerate(PAGES.values(), 1):
            await screen.press(str(number))
            await screen.shows(title)
            segments = [s for strip in screen.app.screen._compositor.render_strips() for s in strip]
            assert not [
                s for s in segments if s.style and s.style.color and not s.style.color.is_default
            ]
        await screen.press("3")
        assert look_of_selection().reverse


async def test_the_end_of_a_long_line_stays_in_view_when_the_terminal_narrows(world):
    async with opened(world) as screen:
        await screen.press("colon")
        await screen.type(f"msg backend {'word ' * 40}the end")
        await screen.shows("the end")
        await screen.pilot.resize_terminal(50, 20)
        await screen.until(lambda: max(map(len, screen.lines)) == 50)
        await screen.shows("the end")


def test_a_reply_that_has_become_a_prompt_is_in_the_log_once():
    entries = [
        Entry("m1", 1, 1, "message", "you", "Per **app**", "api", "message"),
        Entry("m2", 2, 2, "message", "you", "Per app", "web", "message"),
        Entry("r1", 3, 3, "request", "api", "Per app", "", "person"),
        Entry("m3", 4, 4, "message", "you", "Per app", "api", "message"),
    ]
    assert [entry.key for entry in log_columns.folded(entries)] == ["m2", "r1", "m3"]
