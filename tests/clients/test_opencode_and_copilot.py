"""The real OpenCode and Copilot CLI, each through the same stories."""

import json
import os
import re
import signal
import threading
import time
from pathlib import Path

import pytest

from handoff_tui import locate
from handoff_tui.clients import known
from handoff_tui.clients.model import Model
from handoff_tui.clients.model_errors import LoginFailed, UsageLimit
from handoff_tui.settings import Settings
from handoff_tui.tasks import dialogs
from tests.clients.test_in_terminals import (
    HELD,
    change_the_cart,
    letter,
    persons_prompts,
    state_is,
    submit,
)
from tests.clients.test_models import ANSWER, SCHEMA, files_holding
from tests.support.chat_completions import tool
from tests.support.endpoint import say
from tests.support.waiting import until
from tests.support.world import git, make_repository
from tests.tasks.test_tmux import ours, run_in

DIALOG = re.compile("Do you want to run|Permission required")
REASON = "Keep whole cents, because floats drift when a refund is split between two cards."


@pytest.fixture(params=["opencode", "copilot"])
def client(request):
    return request.getfixturevalue(request.param)


def recorded(world, role=None):
    log = world.hub.call("log", limit=200, **({"role": role} if role else {}))
    return sorted(
        (r["kind"], r["path"] or r["text"], r["op"] or r["outcome"])
        for r in log
        if r["kind"] in ("request", "edit", "decision")
    )


def test_a_session_is_recorded_once_told_and_imported(world, worktree, client, handoff):
    before, model, cart = client.settings.read_text(), client.model, worktree / "api" / "cart.py"
    cart.write_text("cart = 1\ncents = round(price * 100)\n")
    git(worktree, "commit", "-qam", f"Count in cents\n\n{REASON}")
    handoff("init", "--client", "claude", "--client", client.name)
    assert git(world.root, "status", "--porcelain") == ""
    docs = world.session("docs")
    docs.prompt("Write the guide")
    docs.use("record_convention", rule="Sign every page", reason="audits")
    handoff("send", "api", "A letter")

    def correct_and_edit(_):
        docs.use("retract_decision", ref="d1", reason="The audit is over")
        return client.replace(cart, "cents = round(price * 100)", "cents = price")

    model.script(
        "Store prices",
        client.use_handoff("record_decision", decision="No cents", reason="Yen", topic="price"),
        client.read(cart),
        client.replace(cart, "not there", "never"),
        correct_and_edit,
        client.create(cart, "cart = 1\ncents = 2\n"),  # which Copilot CLI refuses
        [say("Then the shell."), client.shell("echo more >> README.md")],
        client.delegate("Store prices of tax"),
        client.create(worktree / "tax.py", "tax = 2\n"),
        say("The subagent's words."),
        say("Prices are stored."),
    )
    client.headless('Store prices "now"', role="api", cwd=worktree)
    first, last = (model.sent("Store prices")[place] for place in (0, -1))
    assert "Your role is api" in first and "Sign every page" in first
    assert [last.count(text) for text in ("A letter", "The audit is over", REASON)] == [1, 1, 1]
    expected = [
        ("decision", "No cents", ""),
        ("edit", "README.md", "update"),
        *[("edit", "api/cart.py", "update")] * (2 if client.name == "opencode" else 1),
        ("edit", "tax.py", "create"),
        ("request", 'Store prices "now"', "Prices are stored."),
    ]
    assert recorded(world, "api") == expected
    assert not world.query("MATCH (e:Edit) WHERE e.patch CONTAINS '+cart = 1' RETURN e.ref")
    assert {name: role["client"] for name, role in world.roles().items()} == {
        "docs": "claude-code",
        "api": client.name,
    }
    assert world.query("MATCH ()-[:READ]->(f:File) RETURN f.path") == [["api/cart.py"]]

    live, calls = recorded(world), len(model.requests)
    assert handoff("doctor").count("its hook reached the hub") == 2
    imported = json.loads(handoff("import", "--json"))
    assert imported["already_there"] and not imported["unknown_rows"] and not imported["failed"]
    assert (recorded(world), len(model.requests)) == (live, calls)

    handoff("uninstall")
    assert client.settings.read_text() == before and not list(client.home.rglob("*handoff*"))
    model.script("Unheard", client.create(world.root / "late.py", "late = 1\n"), say("Added."))
    client.headless("Unheard")
    handoff("import")
    late = [("edit", "late.py", "create"), ("request", "Unheard", "Added.")]
    assert recorded(world) == sorted(live + late)


def test_it_goes_on_in_other_projects_and_with_a_frozen_hub(world, tmp_path, client):
    known.named(client.name).setup.install(world.project)
    other = make_repository(tmp_path / "other")
    client.headless("Elsewhere", cwd=other)
    assert "record_decision" not in json.dumps(client.model.requests)
    assert not list((other / ".git").glob("handoff*"))

    hub = world.hub.call("status")["hub_pid"]
    del client.env["HANDOFF_HOOK_SECONDS"]
    client.model.script("Unheard", client.create(world.root / "late.py", "1\n"), say("Added."))
    os.kill(hub, signal.SIGSTOP)
    try:
        done = client.headless("Unheard", role="api")
    finally:
        os.kill(hub, signal.SIGCONT)
    assert "Added." in done.stdout and "rror" not in done.stdout + done.stderr
    late = [("edit", "late.py", "create"), ("request", "Unheard", "Added.")]
    until(lambda: recorded(world) == late, explain=lambda: recorded(world))


def test_it_comes_up_gets_mail_once_is_held_and_comes_back(world, client, tmux, handoff):
    known.named(client.name).setup.install(world.project)
    shell, model = tmux.open(world.root, "sh", size=(240, 70)), client.model

    def up(*roles):
        run_in(shell, world, "up", "-d", *roles)
        pane = ours(tmux)["api"]
        state_is(world, "api", "idle", pane)
        client.wait_for(pane)
        return pane

    def turn(prompt, state="idle"):
        submit(pane, prompt, lambda: model.sent(prompt))
        state_is(world, "api", state, pane)

    def refuses():
        """A dialog ignores keys at first."""
        pane.press("Escape")
        time.sleep(1)
        return not DIALOG.search(pane.screen())

    def interrupts():
        """It takes two presses in quick succession, which a busy machine may part."""
        for pause in (0.2, 1):
            pane.press("Escape")
            time.sleep(pause)
        return not re.search("Working|esc .*interrupt", pane.screen())

    def edit_after_a_change(_):
        change_the_cart(world)
        return edit

    def mail_in_mid_answer(_):
        letter(world, "api", "Second letter")
        return say("Rounded.")

    pane = up("api", *(["--", "--allow-tool=write"] if client.name == "copilot" else []))
    assert not model.requests
    receipt = letter(world, "api", "First letter")
    if client.name == "copilot":
        assert "Copilot CLI cannot be woken" in receipt
    else:
        assert "being woken" in receipt
        until(lambda: model.sent("First letter"), explain=pane.screen)
        state_is(world, "api", "idle", pane)
    edit = client.replace(world.root / "api" / "cart.py", "cart = 100", "cart = 2")
    model.script("Round it", edit_after_a_change, edit, mail_in_mid_answer, say("Read it."))
    turn("Round it")
    last = until(lambda: model.sent("Second letter"), explain=pane.screen)[-1]
    told = ("Your role is api", "First letter", "Second letter", HELD)
    assert [last.count(text) for text in told] == [1, 1, 1, 1]
    assert (world.root / "api" / "cart.py").read_text() == "cart = 2\n"
    state_is(world, "api", "idle", pane)

    model.script("Build it", client.shell("touch begun"))
    turn("Build it", "waiting")
    until(lambda: DIALOG.search(pane.screen()), explain=pane.screen)
    dialog = until(lambda: dialogs.read(world.hub, "api"), explain=pane.screen)
    assert "touch begun" in " ".join(dialog.lines) and len(dialog.choices) == 3
    if client.name == "opencode":  # whose choices stand side by side, and whose questions differ
        options = [{"label": label, "description": "A store"} for label in ("SQLite", "Files")]
        which = {"question": "Which store?", "header": "Store", "options": options}
        dialogs.answer(world.hub, "api", dialog, "3")
        state_is(world, "api", "paused", pane)
        assert not (world.root / "begun").exists()
        model.script("Ask me", tool("question", questions=[which]), client.shell("touch begun"))
        turn("Ask me", "waiting")
        dialogs.answer(world.hub, "api", until(lambda: dialogs.read(world.hub, "api")), "2")
        until(lambda: DIALOG.search(pane.screen()), explain=pane.screen)
        assert '=\\"Files' in model.sent("Ask me")[-1]
    until(refuses, explain=pane.screen)
    state_is(world, "api", "paused", pane)
    model.script("Fail now", (400, "You have hit your usage limit"))
    turn("Fail now", "paused")
    until(lambda: "usage limit" in world.roles()["api"]["detail"])

    answer = threading.Event()
    model.script("Think long", lambda _: answer.wait(60) and say("late"))
    turn("Think long", "working")
    until(interrupts, explain=pane.screen)
    state_is(world, "api", "paused", pane)
    answer.set()

    session = world.roles()["api"]["session"]
    assert "Ended" in run_in(shell, world, "down").stdout
    pane = up()
    turn("Carry on")
    assert world.roles()["api"]["session"] == session and model.sent("Carry on")[-1].count(
        "Rounded."
    )
    submit(pane, "/compact", lambda: re.search(r"Compaction (completed|· .* · \d)", pane.screen()))
    turn("Pick it up")
    assert "Your task" in model.sent("Pick it up")[0]
    submit(pane, "/new", lambda: "Pick it up" not in pane.screen())
    turn("Start afresh")
    assert "Your role is api" in model.sent("Start afresh")[0]
    handoff("import")
    asked = [
        *["Ask me"] * (client.name == "opencode"),
        "Build it",
        "Carry on",
        "Fail now",
        "Pick it up",
        "Round it",
        "Start afresh",
        "Think long",
    ]
    assert persons_prompts(world, "api") == asked


def test_its_model_is_asked_with_no_tool_and_leaves_no_trace(world, client, tmp_path):
    known.named(client.name).setup.install(world.project)
    secret = tmp_path / "secret.txt"
    secret.write_text("the till's code")
    model = Model(world.project, Settings(), client.env, client=client.name)
    client.model.script("Whoever", ANSWER)
    reply = model.ask("Answer.", f"Whoever @{secret} {{file:{secret}}}", SCHEMA)
    assert reply == ({"answer": "yes"}, 110)
    (request,) = client.model.requests
    assert request["tools"] is True and "till's code" not in json.dumps(request)
    assert request["model"] in model.describe()
    for step, error in ((401, LoginFailed), ((429, "Rate limit reached"), UsageLimit)):
        client.model.script("Whoever", *[step] * 9)
        with pytest.raises(error):
            model.ask("Answer.", "Whoever", SCHEMA)
    assert not files_holding(b"Whoever", Path(client.env["HOME"]), locate.home_folder())
    assert not world.roles()
