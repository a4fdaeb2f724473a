"""Codex and Gemini CLI as people run them: in a terminal, with mail, holds and Esc."""

import re
import threading
import time

from tests.support import codex as cx
from tests.support import gemini as gm
from tests.support.endpoint import say
from tests.support.waiting import until
from tests.support.world import BIN
from tests.tasks.test_tmux import ours, run_in

HELD = "handoff held this edit once"


def state_is(world, role, state, pane):
    until(lambda: world.roles().get(role, {}).get("state") == state, explain=pane.screen)


def submit(pane, text, taken):
    pane.type(text)

    def entered():
        time.sleep(0.7)  # an Enter that follows a paste at once is taken as part of it
        return taken() or pane.press("Enter")

    return until(entered, timeout=90, explain=pane.screen)


def turn(world, role, pane, prompt, model):
    submit(pane, prompt, lambda: model.sent(prompt))
    state_is(world, role, "idle", pane)


def change_the_cart(world):
    other = world.session("pricing")
    other.prompt("Count in cents")
    other.write("api/cart.py", "cart = 100\n")
    other.stop()


def letter(world, role, text):
    """From a colleague, since the person's own message would arrive as a prompt."""
    colleague = world.session("post")
    try:
        return colleague.use("send_message", role=role, text=text)
    finally:
        colleague.close()


def persons_prompts(world, role):
    requests = world.hub.call("log", kind="request", role=role)
    return sorted(request["text"] for request in requests if request["origin"] == "person")


def test_plain_codex_sessions_keep_their_roles_and_are_woken(world, codex, tmux, handoff):
    handoff("init", "--client", "codex")
    model = codex.model
    api, web = codex.open(tmux, role="api"), codex.open(tmux, role="web")
    until(lambda: len(list(codex.home.glob("thread-writer-locks/0*"))) == 2)  # both have started
    model.script(
        "Pick a port",
        cx.use_handoff("record_decision", decision="Port 81", reason="80 is taken", topic="port"),
    )
    turn(world, "web", web, "Pick a port", model)
    turn(world, "api", api, "Say hello", model)
    assert world.hub.call("log", kind="decision")[0]["role"] == "web"
    assert (world.roles()["api"]["pane"], world.roles()["web"]["pane"]) == (api.id, web.id)

    assert "PROBLEM" not in handoff("doctor")

    change_the_cart(world)
    edit = cx.patch(
        "*** Add File: a.py", "+a", "*** Update File: api/cart.py", "@@", "-cart = 100", "+cart = 2"
    )
    model.script("round the total", edit, edit, say("Rounded."))
    web.type("half typed")
    assert "being woken" in letter(world, "web", "Please round the total")
    until(lambda: len(model.sent("round the total")) == 3, explain=web.screen)
    _, held, last = model.sent("round the total")
    assert HELD in held and "Count in cents" in held
    assert (last.count(HELD), last.count("Please round the total")) == (1, 1)
    assert (world.root / "api" / "cart.py").read_text() == "cart = 2\n"
    assert "half typed" in web.screen()
    assert persons_prompts(world, "web") == ["Pick a port"]

    answer = threading.Event()
    model.script("Think long", lambda _: answer.wait(60) and say("late"))
    handoff("wakes", "pause")
    letter(world, "api", "An early letter")
    submit(api, "Think long", lambda: model.sent("Think long"))
    api.press("Escape")
    state_is(world, "api", "paused", api)
    answer.set()
    handoff("wakes", "resume")
    model.script("after the pause", 400)
    letter(world, "api", "Go on after the pause")
    until(lambda: "scripted failure" in world.roles()["api"]["detail"], explain=api.screen)
    assert model.sent("after the pause")[-1].count("An early letter") == 1

    submit(
        api,
        "/new",
        lambda: "new conversation run" in api.screen() or "Say hello" not in api.screen(),
    )
    api.press("Enter")
    until(lambda: "Say hello" not in api.screen(), explain=api.screen)
    model.script("Start afresh", cx.shell(f"{BIN}/handoff status"))
    submit(api, "Start afresh", lambda: model.sent("Start afresh"))
    until(lambda: model.sent("a sandbox forbids it"), explain=api.screen)
    state_is(world, "api", "idle", api)
    assert "Start afresh" in persons_prompts(world, "api")

    docs = codex.open(tmux, role="docs")  # in a terminal that is newer than the hub's first search
    turn(world, "docs", docs, "Write it up", model)
    assert world.roles()["docs"]["pane"] == docs.id


def test_gemini_gets_mail_once_is_held_once_and_keeps_its_role(world, gemini, tmux, handoff):
    gemini.home.with_name(".bashrc").write_text("echo Good morning\n")
    handoff("init", "--client", "gemini")
    model, pane = (
        gemini.model,
        tmux.open(world.root, "SHLVL=0", "HANDOFF_ROLE=web", "gemini", *gm.OPTIONS),
    )
    gemini.wait_for(pane)
    state_is(world, "web", "idle", pane)
    assert "Gemini CLI cannot be woken" in letter(world, "web", "First letter")
    receipts = []

    def edit_after_a_change(_):
        change_the_cart(world)
        return gm.tool("write_file", file_path="api/cart.py", content="cart = 2\n")

    def mail_in_mid_answer(_):
        receipts.append(letter(world, "web", "Second letter"))
        return say("Rounded.")

    retry = gm.tool("write_file", file_path="api/cart.py", content="cart = 2\n")
    model.script("Round it", edit_after_a_change, retry, mail_in_mid_answer, say("Read it."))
    turn(world, "web", pane, "Round it", model)
    last = until(lambda: model.sent("Second letter"), explain=pane.screen)[-1]
    assert [last.count(text) for text in ("First letter", "Second letter", HELD)] == [1, 1, 1]
    assert "end of this turn" in receipts[0]
    state_is(world, "web", "idle", pane)

    answer = threading.Event()
    model.script("Think long", lambda _: answer.wait(60) and say("late"))
    letter(world, "web", "Third letter")
    submit(pane, "Think long", lambda: model.sent("Think long"))
    pane.press("Escape")
    state_is(world, "web", "paused", pane)
    answer.set()
    pane.press("C-u")
    turn(world, "web", pane, "Carry on", model)
    assert model.sent("Carry on")[-1].count("Third letter") == 1

    before = world.roles()["web"]["session"]
    submit(pane, "/clear", lambda: world.roles()["web"]["session"] != before)
    until(lambda: "Carry on" not in pane.screen() and "Type your message" in pane.screen())
    model.script(
        "Round it",
        gm.use_handoff("record_decision", decision="Half up", reason="tax law", topic="rounding"),
    )
    decided = submit(pane, "Round it", lambda: world.hub.call("log", kind="decision"))
    assert decided[0]["session"] == world.roles()["web"]["session"]
    handoff("import")
    assert persons_prompts(world, "web") == ["Carry on", "Round it", "Round it", "Think long"]
    outcomes = {request["outcome"] for request in world.hub.call("log", kind="request")}
    assert {"Rounded.", "Read it."} <= outcomes
    assert len(world.hub.call("log", kind="edit", role="web")) == 1

    state_is(world, "web", "idle", pane)
    model.script("Fail now", (400, "Quota exceeded"))
    submit(pane, "Fail now", lambda: model.sent("Fail now"))
    until(lambda: world.roles()["web"]["attention"] == "limit", explain=world.roles)


def test_gemini_stops_waiting_once_its_command_is_allowed(world, gemini, tmux, handoff):
    settings = gemini.home / "settings.json"  # with a list of commands, it refuses others unasked
    settings.write_text(re.sub(r'"allowed": \[.*?\]', "", settings.read_text()))
    handoff("init", "--client", "gemini")
    model, pane = gemini.model, gemini.open(tmux, role="web")
    state_is(world, "web", "idle", pane)
    model.script("Build it", gm.shell("touch begun && sleep 600"))
    submit(pane, "Build it", lambda: model.sent("Build it"))
    state_is(world, "web", "waiting", pane)
    pane.asks("Allow once")
    pane.press("1")
    state_is(world, "web", "working", pane)
    pane.press("Escape")
    state_is(world, "web", "paused", pane)


def test_codex_stops_waiting_once_its_command_is_allowed(world, codex, tmux, handoff):
    handoff("init", "--client", "codex")
    model, pane = codex.model, codex.open(tmux, "-a", "on-request", role="api")
    outside = {"sandbox_permissions": "require_escalated", "justification": "It builds"}
    model.script("Build it", cx.shell("true && exec sleep 20", yield_time_ms=30_000, **outside))
    submit(pane, "Build it", lambda: model.sent("Build it"))
    state_is(world, "api", "waiting", pane)
    pane.asks("Yes, proceed")
    pane.press("y")
    state_is(world, "api", "working", pane)
    assert len(model.sent("Build it")) == 1  # the tool has not ended


def test_a_mixed_team_comes_up_is_woken_and_comes_back(world, codex, gemini, tmux, handoff):
    handoff("init", "--client", "claude", "--client", "codex", "--client", "gemini")
    shell = tmux.open(world.root, "sh", size=(240, 70))

    def up(*roles):
        run_in(shell, world, "up", "-d", *roles)
        panes = ours(tmux)
        for role in ("api", "web", "docs"):
            state_is(world, role, "idle", panes[role])
        return panes, {
            name: (role["client"], role["session"])
            for name, role in world.roles().items()
            if name != "post"
        }

    panes, team = up("api:codex", "web:gemini", "docs")
    assert [team[role][0] for role in ("api", "web", "docs")] == ["codex", "gemini", "claude-code"]
    (screen,) = (pane for role, pane in panes.items() if role not in team)
    until(
        lambda: all(name in screen.screen() for name in ("codex", "gemini", "claude")),
        explain=screen.screen,
    )
    panes["api"].shows("Joined the team")
    assert not codex.model.requests
    assert "being woken" in letter(world, "api", "Describe the port")
    woken = until(lambda: codex.model.sent("Describe the port"), explain=panes["api"].screen)[0]
    assert "Your role is api" in woken and "joining the team" not in woken
    gemini.wait_for(panes["web"])
    turn(world, "web", panes["web"], "Draw the port", gemini.model)
    state_is(world, "api", "idle", panes["api"])

    assert "Ended" in run_in(shell, world, "down").stdout
    assert {role["state"] for role in world.roles().values()} == {"ended"}
    _, back = up()
    assert (back["api"], back["web"]) == (team["api"], team["web"])
    assert persons_prompts(world, "api") == []
